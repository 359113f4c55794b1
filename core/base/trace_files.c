#include "core/base/trace_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/claim.h"

/* Each with the bytes that it starts with, once it has any. */
static const struct {
    const char *suffix, *magic;
} LOGS[] = {{"-wal", "\x37\x7f\x06"}, {"-shm", "\x18\xe2\x2d"}, {"-journal", "\xd9\xd5\x05"}};

struct name {
    char text[PATH_MAX + 16];
};

static struct name name_of(const char *path, size_t log) {
    struct name name;
    snprintf(name.text, sizeof name.text, "%s%s", path, LOGS[log].suffix);
    return name;
}

static bool is_sqlites(const char *name, size_t log) {
    enum { MAGIC_SIZE = 3 };
    struct buffer start = {0};
    struct stat status;
    int fd = lstat(name, &status) == 0 && S_ISREG(status.st_mode) ? open(name, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    bool is = buffer_read(&start, fd, MAGIC_SIZE) && buffer_extend(&start, MAGIC_SIZE) &&
              (!memcmp(start.data, LOGS[log].magic, MAGIC_SIZE) || !memcmp(start.data, "\0\0", MAGIC_SIZE));
    close(fd);
    buffer_free(&start);
    return is;
}

bool trace_files_check(const char *path, bool force, struct error *error) {
    if (claim_is_held(path))
        return error_set(error, "cannot write %s: a recording is still using it", path);
    for (size_t log = 0; log < COUNT_OF(LOGS); log++) {
        struct name name = name_of(path, log);
        struct stat status;
        if (lstat(name.text, &status) != 0)
            continue;
        if (!is_sqlites(name.text, log))
            return error_set(error,
                             "cannot write %s: SQLite would overwrite %s; move that, or choose another name",
                             path, name.text);
        if (!force && status.st_size)
            return error_set(error, "%s exists; use --force to overwrite it", name.text);
    }
    return true;
}

void trace_files_remove_logs(const char *path) {
    for (size_t log = 0; log < COUNT_OF(LOGS); log++)
        unlink(name_of(path, log).text);
}

bool trace_files_has_log(const char *path) {
    return access(name_of(path, 0).text, F_OK) == 0;
}
