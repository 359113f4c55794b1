#include "core/base/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* One byte, far from those that SQLite locks. */
static const struct flock CLAIM = {.l_type = F_WRLCK, .l_start = (off_t)1 << 46, .l_len = 1};

int claim_take(const char *path) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    /* On a file system with no locks, the claim is only that nobody is seen to have it. */
    if (fd < 0 || fcntl(fd, F_OFD_SETLK, &CLAIM) == 0 || errno != EAGAIN)
        return fd;
    close(fd);
    errno = EAGAIN;
    return -1;
}

bool claim_is_held(const char *path) {
    struct flock found = CLAIM;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool held = fd >= 0 && fcntl(fd, F_OFD_GETLK, &found) == 0 && found.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return held;
}
