#include "writer/naming.h"

#include "schema/trace.h"
#include "tool/pattern.h"
#include "writer/process.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".cltape"

static bool is_of_run(const char *path, const char *run) {
    struct error ignored = {0};
    struct trace *trace = trace_open(path, &ignored);
    char *theirs = trace ? trace_text(trace, "run") : NULL;
    bool same = theirs && !strcmp(theirs, run);
    free(theirs);
    trace_close(trace);
    return same;
}

/* A log that an earlier file left behind would be taken for this one's. */
static void remove_logs(const char *path) {
    struct buffer name = {0};
    for (int i = 0; i < 3; i++) {
        buffer_clear(&name);
        buffer_printf(&name, "%s%s", path, (const char *[]){"-wal", "-shm", "-journal"}[i]);
        unlink(buffer_text(&name));
    }
    buffer_free(&name);
}

static int claim(const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    close(fd);
    remove_logs(path);
    return 0;
}

/* A process that calls exec keeps its id, so that name may be taken too. */
static int claim_beside(struct buffer *path, int pid) {
    size_t stem = path->size;
    if (stem > strlen(SUFFIX) && !strcmp(path->data + stem - strlen(SUFFIX), SUFFIX))
        stem -= strlen(SUFFIX);
    int result = EEXIST;
    for (int attempt = 1; result == EEXIST; attempt++) {
        path->size = stem;
        buffer_printf(path, attempt == 1 ? ".%d" SUFFIX : ".%d-%d" SUFFIX, pid, attempt);
        result = claim(path->data);
    }
    return result;
}

static int choose(const struct naming *naming, struct buffer *path, struct error *warning) {
    struct stat old;
    int result = claim(path->data);
    if (result != EEXIST)
        return result;
    if (stat(path->data, &old) == 0 && !S_ISREG(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : EINVAL;
    bool ours = is_of_run(path->data, naming->run);
    if (!ours && naming->force)
        return unlink(path->data) == 0 ? claim(path->data) : errno;
    char *wanted = strdup(path->data);
    result = claim_beside(path, naming->pid);
    if (!ours)
        error_set(warning, "%s exists, so this trace goes to %s; the option 'force' overwrites", wanted,
                  path->data);
    free(wanted);
    return result;
}

struct store *naming_create(const struct naming *naming, struct buffer *path, struct error *warning,
                            struct error *error) {
    bool given = naming->pattern && *naming->pattern;
    if (!given || naming->pattern[0] != '/')
        buffer_printf(path, "%s/", naming->folder);
    if (given) {
        pattern_expand(path, naming->pattern, naming->pid);
    } else {
        process_name(naming->pid, path);
        buffer_puts(path, SUFFIX);
    }
    /* Processes of one run take turns, so that each finds the other's file with its run written in it. */
    char *copy = strdup(buffer_text(path));
    int folder = copy ? open(dirname(copy), O_RDONLY | O_CLOEXEC) : -1;
    free(copy);
    for (int tries = 0; tries < 2000 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++)
        usleep(5000);
    int result = choose(naming, path, warning);
    struct store *store = result ? NULL : store_create(path->data, error);
    if (store) {
        store_set(store, "run", value_text(naming->run));
        store_commit(store);
    } else if (result) {
        error_set(error, "cannot write %s: %s", path->data, strerror(result));
    } else {
        unlink(path->data);
        remove_logs(path->data);
    }
    close(folder);
    return store;
}
