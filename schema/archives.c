#include "schema/archives.h"

#include "core/base/buffer.h"
#include "core/base/install.h"
#include "core/base/message.h"
#include "core/base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct unpacked {
    char *archive, *trace;
};

/* By its name: to open and close a trace for a look inside would drop the locks that SQLite holds on it. */
static bool is_archive(const char *path) {
    return !fnmatch("*" ARCHIVE_ENDINGS, path, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* What it prints is the reason why it failed. */
static bool run_helper(const char *archive, const char *trace, struct error *error) {
    char helper[PATH_MAX];
    int ends[2], status = 0;
    struct buffer reason = {0};
    if (!install_find("/proc/self/exe", CLTAPE_LIBEXEC_FROM_BIN, "cltape-unpack", helper))
        return error_set(error, "cannot unpack %s: cltape was built without libarchive-dev", archive);
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? scratch_fork() : -1;
    if (child < 0)
        return error_set(error, "cannot unpack %s: %s", archive, strerror(errno));
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        execl(helper, helper, archive, trace, NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    buffer_read(&reason, ends[0], sizeof error->text);
    close(ends[0]);
    waitpid(child, &status, 0);
    scratch_child_ended();
    if (status)
        error_set(error, "cannot unpack %s: %.*s", archive,
                  (int)(reason.size ? strcspn(reason.data, "\n") : INT16_MAX),
                  reason.size ? reason.data : "it is damaged, or needs too much memory");
    buffer_free(&reason);
    return !status;
}

const char *archives_find_trace(const char *path, struct error *error) {
    static struct buffer known;
    if (!is_archive(path))
        return path;
    BUFFER_EACH (const struct unpacked, each, &known)
        if (!strcmp(each->archive, path))
            return each->trace;
    char *folder = scratch_subfolder(error);
    struct buffer trace = {0};
    buffer_printf(&trace, "%s/trace", folder ? folder : "");
    bool is_there = folder && run_helper(path, buffer_text(&trace), error);
    free(folder);
    if (is_there)
        buffer_append(&known, &(struct unpacked){message_copy(path), trace.data}, sizeof(struct unpacked));
    else
        buffer_free(&trace);
    return trace.data;
}
