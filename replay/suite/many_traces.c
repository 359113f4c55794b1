#include "replay/suite/many_traces.h"

#include "core/device/timing.h"
#include "schema/archives.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACE_NAMES "*.cltape?(?(.tar)" ARCHIVE_ENDINGS ")"

struct job {
    pid_t pid;
    int answer; /* the entry's outcome, then its text and its JSON, each with a NUL */
    int64_t start;
    bool is_done;
};

static bool is_folder(const char *path, bool follows_link) {
    struct stat status;
    return (follows_link ? stat : lstat)(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool list_folder(struct buffer *entries, const char *path, const char *output, struct error *error) {
    struct dirent **names;
    int count = scandir(path, &names, NULL, alphasort);
    if (count < 0)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    for (int i = 0; i < count; free(names[i++])) {
        const char *name = names[i]->d_name;
        struct buffer inner = {0}, inner_output = {0};
        buffer_printf(&inner, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", name);
        buffer_printf(&inner_output, "%s/%s", output ? output : "", name);
        if (*name != '.' && is_folder(buffer_text(&inner), false))
            list_folder(entries, buffer_text(&inner), output ? buffer_text(&inner_output) : NULL, error);
        else if (*name != '.' && !fnmatch(TRACE_NAMES, name, FNM_CASEFOLD | FNM_EXTMATCH))
            many_traces_list(entries, buffer_text(&inner), output, error);
        buffer_free(&inner);
        buffer_free(&inner_output);
    }
    free(names);
    return !error_is_set(error);
}

bool many_traces_list(struct buffer *entries, const char *path, const char *output_folder,
                      struct error *error) {
    size_t before = entries->size;
    if (is_folder(path, true))
        return list_folder(entries, path, output_folder, error) &&
               (entries->size > before ||
                error_set(error, "%s holds no trace: no file there is named *.cltape", path));
    struct buffer output = {0};
    if (output_folder)
        buffer_printf(&output, "%s/%s", output_folder, basename(path));
    EACH_ENTRY (other, entries)
        if (output_folder && !strcmp(other->output, buffer_text(&output)))
            error_set(error, "-o would write both %s and %s to %s", other->path, path, other->output);
    buffer_append(entries, &(struct suite_entry){message_copy(path), .output = output.data},
                  sizeof(struct suite_entry));
    return !error_is_set(error);
}

static void make_folders_for(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
}

static void run_child(struct replay_request request, struct suite_entry *entry, int answer) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if ((request.output = entry->output))
        make_folders_for(entry->output);
    one_trace_replay(request, entry);
    FILE *out = fdopen(answer, "w");
    if (out && fwrite(&entry->outcome, sizeof entry->outcome, 1, out))
        fprintf(out, "%s%c%s%c", buffer_text(&entry->text), 0, buffer_text(&entry->json), 0);
    exit(EXIT_MATCH);
}

static void start(const struct replay_request *request, struct suite_entry *entry, struct job *job) {
    fflush(NULL);
    *job = (struct job){.answer = memfd_create("report", MFD_CLOEXEC), .start = timing_now()};
    if (job->answer >= 0 && (job->pid = fork()) == 0)
        run_child(*request, entry, job->answer);
    if (job->pid <= 0)
        exit(message_fail("cannot start a process: %s", strerror(errno)));
}

static void finish(struct suite_entry *entry, struct job *job, int status) {
    struct buffer answer = {0};
    entry->seconds = 1e-9 * (double)(timing_now() - job->start);
    job->is_done = true;
    if (!status && lseek(job->answer, 0, SEEK_SET) == 0 && buffer_read(&answer, job->answer, SIZE_MAX) &&
        answer.size >= sizeof entry->outcome + 2) {
        memcpy(&entry->outcome, answer.data, sizeof entry->outcome);
        buffer_puts(&entry->text, answer.data + sizeof entry->outcome);
        buffer_puts(&entry->json, answer.data + sizeof entry->outcome + entry->text.size + 1);
    } else {
        one_trace_refuse(entry, WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                                    : "see the message on standard error");
    }
    close(job->answer);
    buffer_free(&answer);
}

void many_traces_replay(const struct replay_request *request, struct buffer *entries, size_t jobs,
                        bool prints) {
    struct suite_entry *all = BUFFER_ITEMS(entries, struct suite_entry);
    size_t count = BUFFER_COUNT(entries, struct suite_entry), started = 0, running = 0;
    struct job *each = message_allocate(count * sizeof *each);
    struct buffer line = {0};
    for (size_t printed = 0; printed < count;) {
        for (; started < count && running < jobs; started++, running++)
            start(request, &all[started], &each[started]);
        int status;
        pid_t ended = wait(&status);
        for (size_t i = printed; i < started; i++)
            if (each[i].pid == ended && !each[i].is_done)
                finish(&all[i], &each[i], status), running--;
        for (; printed < count && each[printed].is_done; printed++)
            suite_line(&line, &all[printed]);
        fputs(prints ? buffer_text(&line) : "", stdout);
        fflush(stdout);
        buffer_clear(&line);
    }
    buffer_free(&line);
    free(each);
}
