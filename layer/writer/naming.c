#include "layer/writer/naming.h"

#include "core/base/claim.h"
#include "core/base/output.h"
#include "core/base/scratch.h"
#include "core/base/trace_files.h"
#include "core/recording/name_pattern.h"
#include "layer/writer/disk.h"
#include "layer/writer/process.h"
#include "schema/trace.h"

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

static bool is_closed(const char *path) {
    struct trace *trace = trace_open(path, &(struct error){0});
    bool closed = trace && trace_integer(trace, "end_ns", 0);
    trace_close(trace);
    return closed;
}

/* Makes an empty file, if the name is free. */
static int reserve(const char *path, bool force) {
    if (!trace_files_check(path, force, &(struct error){0}))
        return EEXIST;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    close(fd);
    trace_files_remove_logs(path);
    return 0;
}

/* A process that calls exec keeps its id, so that name may be taken too. */
static int reserve_beside(struct buffer *path, int pid) {
    size_t stem = path->size;
    if (stem > strlen(SUFFIX) && !strcmp(path->data + stem - strlen(SUFFIX), SUFFIX))
        stem -= strlen(SUFFIX);
    int result = EEXIST;
    for (int attempt = 1; result == EEXIST; attempt++) {
        path->size = stem;
        buffer_printf(path, attempt == 1 ? ".%d" SUFFIX : ".%d-%d" SUFFIX, pid, attempt);
        result = reserve(path->data, false);
    }
    return result;
}

static int choose(const struct naming *naming, struct trace_name *name, struct error *warning) {
    const char *wanted = strdupa(buffer_text(&name->path));
    struct error obstacle = {0};
    struct stat old;
    int result = reserve(wanted, naming->force);
    if (result != EEXIST)
        return result;
    if (stat(wanted, &old) == 0 && !S_ISREG(old.st_mode))
        return S_ISDIR(old.st_mode) ? EISDIR : EINVAL;
    /* An old trace that is claimed is one that another process is to replace. */
    bool ours =
        is_of_run(wanted, naming->run) || (naming->force && claim_is_held(wanted) && is_closed(wanted));
    if (!ours && trace_files_check(wanted, true, &obstacle) && naming->force) {
        claim_take(wanted);
        buffer_puts(&name->replaces, wanted);
    }
    result = reserve_beside(&name->path, naming->pid);
    if (error_is_set(&obstacle))
        error_set(warning, "%s. This trace goes to %s", obstacle.text, name->path.data);
    else if (!ours && !naming->force)
        error_set(warning, "%s exists, so this trace goes to %s; the option 'force' overwrites", wanted,
                  name->path.data);
    return result;
}

/* Processes of one run take turns, so that each finds the other's file with its run written in it. */
static bool move_into_place(const struct naming *naming, const char *folder, const char *draft,
                            struct trace_name *name, struct error *warning, struct error *error) {
    int turn = open(folder, O_RDONLY | O_CLOEXEC);
    for (int tries = 0; tries < 2000 && flock(turn, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++)
        usleep(5000);
    claim_take(draft); /* for as long as this process lives */
    int result = choose(naming, name, warning);
    if (!result && (result = output_replace(draft, name->path.data)))
        unlink(name->path.data);
    close(turn);
    return !result || error_set(error, "cannot write %s: %s", name->path.data, strerror(result));
}

struct store *naming_create(const struct naming *naming, void (*describe)(struct store *store, void *context),
                            void *context, struct trace_name *name, struct error *warning,
                            struct error *error) {
    struct buffer *path = &name->path, draft = {0};
    bool given = naming->pattern && *naming->pattern;
    if (!given || naming->pattern[0] != '/')
        buffer_printf(path, "%s/", naming->folder);
    if (given) {
        name_pattern_expand(path, naming->pattern, naming->pid);
    } else {
        process_name(naming->pid, path);
        buffer_puts(path, SUFFIX);
    }
    const char *folder = dirname(strdupa(buffer_text(path))), *scratch = NULL;
    if (disk_free(folder) < DISK_LEAST_TO_START)
        error_set(error, "cannot write %s: the disk is nearly full", path->data);
    else if (!(scratch = scratch_folder_in(folder)))
        error_set(error, "cannot write %s: %s", path->data, strerror(errno));
    if (!scratch)
        return NULL;
    buffer_printf(&draft, "%s/draft", scratch);
    struct store *store = store_create(buffer_text(&draft), error);
    if (store) {
        store_set(store, "run", value_text(naming->run));
        describe(store, context);
    }
    bool made = store && store_close(store, error) &&
                move_into_place(naming, folder, draft.data, name, warning, error);
    scratch_remove(scratch);
    buffer_free(&draft);
    return made ? store_open(path->data, error) : NULL;
}

bool naming_replace(struct trace_name *name, struct error *error) {
    if (trace_files_has_log(name->path.data))
        return error_set(error, "another program has it open");
    trace_files_remove_logs(name->replaces.data);
    int result = output_replace(name->path.data, name->replaces.data);
    if (result)
        return error_set(error, "%s", strerror(result));
    buffer_clear(&name->path);
    buffer_puts(&name->path, name->replaces.data);
    return true;
}
