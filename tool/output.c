#include "tool/output.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool may_replace(const char *path, bool folder, bool force, const char *const *inputs,
                        struct error *error) {
    struct stat old, input;
    if (stat(path, &old) != 0)
        return true;
    for (; inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && input.st_dev == old.st_dev && input.st_ino == old.st_ino)
            return error_set(error, "cannot write %s: it is the trace being read", path);
    if (folder ? !S_ISDIR(old.st_mode) : !S_ISREG(old.st_mode))
        return error_set(error, "cannot write %s: it exists and is not a %s", path,
                         folder ? "folder" : "file");
    /* Renaming onto a folder works only if that is empty, which loses nothing. */
    return folder || force || error_set(error, "%s exists; use --force to overwrite it", path);
}

bool output_begin(struct output *output, const char *path, bool folder, bool force, const char *const *inputs,
                  struct error *error) {
    *output = (struct output){.path = path};
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    char *draft;
    if (!may_replace(path, folder, force, inputs, error) || asprintf(&draft, "%.*s.XXXXXX", length, path) < 0)
        return error_set(error, "out of memory");
    int fd = folder ? -1 : mkstemp(draft);
    if (folder ? !mkdtemp(draft) : fd < 0) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        free(draft);
        return false;
    }
    if (fd >= 0)
        close(fd);
    output->draft = draft;
    return true;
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

bool output_finish(struct output *output, struct error *error) {
    if (output->draft && !error_is_set(error) && rename(output->draft, output->path) != 0)
        error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    if (output->draft && error_is_set(error))
        output_remove(output->draft);
    free(output->draft);
    output->draft = NULL;
    return !error_is_set(error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void output_remove(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
