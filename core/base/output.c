#include "core/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/scratch.h"
#include "core/base/trace_files.h"

static bool may_replace(const struct output *output, const char *const *inputs, struct error *error) {
    const char *path = output->path;
    bool folder = output->kind == OUTPUT_FOLDER;
    struct stat old, input;
    bool exists = stat(path, &old) == 0;
    for (; exists && inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == old.st_dev && input.st_ino == old.st_ino)
            return error_set(error, "cannot write %s: it is the trace being read", path);
    if (exists && (folder ? !S_ISDIR(old.st_mode) : !S_ISREG(old.st_mode)))
        return error_set(error, "cannot write %s: it exists and is not a %s", path,
                         folder ? "folder" : "file");
    /* Renaming onto a folder works only if that is empty, which loses nothing. */
    if (exists && !folder && !output->force)
        return error_set(error, "%s exists; use --force to overwrite it", path);
    return folder || (!exists && output->kind != OUTPUT_TRACE) ||
           trace_files_check(path, output->force, error);
}

static bool make_draft(struct output *output) {
    if (!(output->folder = scratch_folder_in(dirname(strdupa(output->path)))))
        return false;
    if (asprintf(&output->draft, "%s/draft", output->folder) < 0) {
        output->draft = NULL;
        return false;
    }
    if (output->kind == OUTPUT_FOLDER)
        return mkdir(output->draft, 0700) == 0;
    int fd = open(output->draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return fd >= 0 && close(fd) == 0;
}

bool output_begin(struct output *output, const char *path, enum output_kind kind, bool force,
                  const char *const *inputs, struct error *error) {
    *output = (struct output){.path = path, .kind = kind, .force = force};
    if (!may_replace(output, inputs, error))
        return false;
    if (make_draft(output))
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    output_drop(output);
    return false;
}

FILE *output_open(const struct output *output, struct error *error) {
    FILE *stream = fopen(output->draft, "we");
    if (!stream)
        error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    return stream;
}

void output_close(const struct output *output, FILE *stream, struct error *error) {
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed)
        error_set(error, "cannot write %s: %s", output->path, strerror(errno));
}

/* Some file systems cannot sync. */
static int sync_path(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC),
        result = fd >= 0 && fsync(fd) != 0 && errno != EINVAL ? errno : 0;
    if (fd >= 0)
        close(fd);
    return result;
}

int output_replace(const char *draft, const char *path) {
    int result = sync_path(draft);
    if (result || rename(draft, path) != 0)
        return result ? result : errno;
    sync_path(dirname(strdupa(path)));
    return 0;
}

bool output_finish(struct output *output, struct error *error) {
    /* Another may have taken the name meanwhile. */
    if (output->draft && !error_is_set(error) && may_replace(output, NULL, error)) {
        int result = output_replace(output->draft, output->path);
        if (result)
            error_set(error, "cannot write %s: %s", output->path, strerror(result));
        else if (output->kind == OUTPUT_TRACE)
            trace_files_remove_logs(output->path);
    }
    output_drop(output);
    return !error_is_set(error);
}

void output_drop(struct output *output) {
    if (output->folder)
        scratch_remove(output->folder);
    free(output->draft);
    output->folder = output->draft = NULL;
}
