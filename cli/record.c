/* cltape record: runs a program with the layer in it, and ends as the program did. */
#include "cli/commands.h"
#include "cli/record_run.h"
#include "core/api/api.h"
#include "core/base/install.h"
#include "core/base/message.h"
#include "core/base/output.h"
#include "core/base/scratch.h"
#include "core/recording/name_pattern.h"
#include "core/recording/options.h"

#include <argp.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_WORD_KEY = 1000, MOST_WORDS = 32 };

struct request {
    const char *output;
    char **program;
    struct buffer words; /* for CLTAPE */
};

/* Absolute, since the program may change its folder. */
static void add_sources(struct buffer *words, const char *folder) {
    char *absolute = realpath(folder, NULL);
    if (!absolute)
        exit(message_fail("--sources %s: %s", folder, strerror(errno)));
    buffer_puts(words, ",sources=");
    for (const char *at = absolute; *at; at++)
        buffer_printf(words, strchr("%, \t\r\n", *at) ? "%%%02x" : "%c", *at);
    free(absolute);
}

static error_t parse(int key, char *value, struct argp_state *state) {
    struct request *request = state->input;
    if (key == 'o') {
        request->output = value;
    } else if (key == ARGP_KEY_ARG) {
        request->program = &state->argv[state->next - 1];
        state->next = state->argc;
    } else if (key == ARGP_KEY_NO_ARGS) {
        exit(message_fail("record needs a program to run; see `cltape record --help`"));
    } else if (key >= FIRST_WORD_KEY && key < FIRST_WORD_KEY + MOST_WORDS &&
               option_words[key - FIRST_WORD_KEY].flags == OPTION_SOURCES) {
        add_sources(&request->words, value);
    } else if (key >= FIRST_WORD_KEY && key < FIRST_WORD_KEY + MOST_WORDS) {
        size_t start = request->words.size + 1;
        buffer_printf(&request->words, ",%s%s%s", option_words[key - FIRST_WORD_KEY].word, value ? "=" : "",
                      value ? value : "");
        if (!options_apply(&(struct options){0}, request->words.data + start, request->words.size - start))
            exit(message_fail(option_words[key - FIRST_WORD_KEY].flags == OPTION_KEEP_LAST
                                  ? "--keep-last needs a size of 4M or more, such as 500M or 2G, not '%s'"
                                  : "--max-size needs a size such as 500M or 2G, not '%s'",
                              value));
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void parse_arguments(int argc, char **argv, struct request *request) {
    struct argp_option flags[MOST_WORDS + 2] = {
        {"output", 'o', "TRACE", 0,
         "the trace (default PROGRAM.cltape); %p, %h and %r stand for process id, host and MPI rank", 0}};
    char names[MOST_WORDS][32];
    for (int i = 0; option_words[i].word; i++) {
        snprintf(names[i], sizeof names[i], "%s", option_words[i].word);
        for (char *at = names[i]; (at = strchr(at, '_'));)
            *at = '-';
        flags[i + 1] = (struct argp_option){names[i], FIRST_WORD_KEY + i,   option_words[i].value,
                                            0,        option_words[i].help, 1};
    }
    struct argp argp = {
        .options = flags,
        .parser = parse,
        .args_doc = "[--] PROGRAM [ARG...]",
        .doc = "Run a program, unchanged, and record its OpenCL calls, data and timings in one file."};
    buffer_puts(&request->words, getenv("CLTAPE") ? getenv("CLTAPE") : "");
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, request);
}

static void append_escaped(struct buffer *pattern, const char *text) {
    for (; *text; text++)
        buffer_append(pattern, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

/* Absolute, since the program may change its folder before it starts others. */
static void make_pattern(const struct request *request, struct buffer *pattern) {
    const char *output = request->output ? request->output : getenv("CLTAPE_OUTPUT");
    char *folder = getcwd(NULL, 0);
    if (folder && !(output && output[0] == '/')) {
        append_escaped(pattern, folder);
        buffer_puts(pattern, "/");
    }
    if (output) {
        buffer_puts(pattern, output);
    } else {
        const char *slash = strrchr(request->program[0], '/');
        append_escaped(pattern, slash ? slash + 1 : request->program[0]);
        buffer_puts(pattern, ".cltape");
    }
    free(folder);
}

static bool check_output(const char *pattern, bool force, struct error *error) {
    struct buffer path = {0};
    struct output output;
    name_pattern_expand(&path, pattern, getpid());
    if (output_begin(&output, buffer_text(&path), OUTPUT_TRACE, force, NULL, error))
        output_drop(&output);
    buffer_free(&path);
    return !error_is_set(error);
}

/* Its name may have to stand in a list of libraries, which has no way to quote it. */
static const char *make_run_folder(struct error *error) {
    const char *temporary = getenv("TMPDIR");
    const char *folder = temporary && !strpbrk(temporary, " :") ? scratch_folder_in(temporary) : NULL;
    if (!folder && !(folder = scratch_folder_in(P_tmpdir)))
        error_set(error, "cannot make a folder in " P_tmpdir ": %s", strerror(errno));
    return folder;
}

/* Ours goes last: a sanitizer's library wants to be first, and ocl-icd keeps only the first layer for
 * children. */
static void add_to_list(const char *name, const char *item) {
    struct buffer list = {0};
    const char *old = getenv(name);
    buffer_printf(&list, "%s%s%s", old ? old : "", old && *old ? ":" : "", item);
    setenv(name, buffer_text(&list), 1);
    buffer_free(&list);
}

static bool set_environment(const struct request *request, const char *pattern, const char *folder,
                            struct error *error) {
    char library[PATH_MAX], link[PATH_MAX];
    if (!install_find("/proc/self/exe", CLTAPE_LIB_FROM_BIN, "libcltape.so", library))
        return error_set(error, "libcltape.so is not installed with this cltape");

    snprintf(link, sizeof link, "%s/libcltape.so", folder);
    bool linked = strpbrk(library, " :") && symlink(library, link) == 0;
    add_to_list("LD_PRELOAD", linked ? link : library);
    add_to_list("OPENCL_LAYERS", linked ? link : library);
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
    setenv("CLTAPE", buffer_text(&request->words), 1);
    setenv("CLTAPE_OUTPUT", pattern, 1);
    setenv("CLTAPE_RUN", folder, 1);
    return true;
}

/* Signals that are sent to us alone are passed on; a terminal sends its own to the program too. */
static int wait_for(pid_t child, const sigset_t *handled, const char *folder) {
    int status = 0;
    for (siginfo_t info; waitpid(child, &status, WNOHANG) == 0;) {
        if (sigwaitinfo(handled, &info) <= 0 || info.si_signo == SIGCHLD)
            continue;
        record_run_note_signal(folder, info.si_signo);
        if (info.si_code <= 0 && info.si_pid != child)
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int run(char **program, const char *folder) {
    static const int SIGNALS[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM, SIGHUP,
                                  SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM};
    sigset_t handled, before;
    sigemptyset(&handled);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        sigaddset(&handled, SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &handled, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child < 0)
        return message_fail("cannot run %s: %s", program[0], strerror(errno));
    if (child == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(program[0], program);
        message_note("cannot run %s: %s", program[0], strerror(errno));
        scratch_remove(folder);
        _exit(EXIT_TROUBLE);
    }
    int status = wait_for(child, &handled, folder);
    record_run_report(folder, child, status, &handled);
    return status;
}

int command_record(int argc, char **argv) {
    struct request request = {0};
    struct options options = {0};
    struct buffer pattern = {0};
    struct error error = {0};
    const char *folder = NULL;
    parse_arguments(argc, argv, &request);
    options_parse(&options, buffer_text(&request.words), NULL);
    make_pattern(&request, &pattern);
    bool ready = check_output(buffer_text(&pattern), options.flags & OPTION_FORCE, &error) &&
                 (folder = make_run_folder(&error)) &&
                 set_environment(&request, pattern.data, folder, &error);
    int status = ready ? run(request.program, folder) : message_fail("%s", error.text);

    buffer_free(&pattern);
    buffer_free(&request.words);
    return status;
}
