#include "cli/running_writer.h"

#include "core/base/buffer.h"
#include "core/device/timing.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define PATIENCE_NS 30000000000LL
enum { NAP_MS = 5 };

static int parent_of(int pid) {
    char path[64];
    struct buffer stat = {0};
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    buffer_read_file(&stat, path);
    const char *name_end = strrchr(buffer_text(&stat), ')');
    int parent =
        name_end && strlen(name_end) > strlen(") S ") ? (int)strtol(name_end + strlen(") S "), NULL, 10) : 0;
    buffer_free(&stat);
    return parent;
}

static bool descends(int pid, int ancestor) {
    while (pid > 0 && pid != ancestor)
        pid = parent_of(pid);
    return pid == ancestor;
}

/* Only a writer keeps the ring open. */
static struct ring *ring_behind(const char *descriptor) {
    char target[64] = "";
    bool is_ring = readlink(descriptor, target, sizeof target - 1) > 0 &&
                   !strcmp(target, "/memfd:" RING_NAME " (deleted)");
    int fd = is_ring ? open(descriptor, O_RDWR | O_CLOEXEC) : -1;
    struct ring *ring = fd >= 0 && lseek(fd, 0, SEEK_END) > (off_t)RING_CONTROL_SIZE ? ring_map(fd) : NULL;
    if (fd >= 0)
        close(fd);
    return ring && ring->state != RING_STARTING && ring->state != RING_COMPLETE ? ring : NULL;
}

struct ring *running_writer_find(int pid, struct error *error) {
    struct buffer others = {0};
    struct ring *own = NULL, *descendant = NULL;
    size_t descendants = 0;
    char pattern[32];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "/proc/[0-9]*/fd/%d", RING_MEMORY_FD);
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct ring *ring = ring_behind(found.gl_pathv[i]);
        if (ring && ring->pid == pid) {
            own = ring;
        } else if (ring && descends(ring->pid, pid)) {
            buffer_printf(&others, "%s%d", descendants++ ? ", " : "", ring->pid);
            descendant = ring;
        }
    }
    if (!own && descendants > 1)
        error_set(error, "process %d has started several that are recorded: name one of %s", pid,
                  buffer_text(&others));
    else if (!own && !descendant)
        error_set(error,
                  kill(pid, 0) == 0 ? "process %d is not being recorded, or has made no OpenCL call yet"
                                    : "there is no process %d of yours",
                  pid);
    globfree(&found);
    buffer_free(&others);
    return error_is_set(error) ? NULL : own ? own : descendant;
}

static bool has_passed(const struct ring *ring, uint32_t position) {
    return ((ring->tail - position) & RING_POSITION_MASK) <= RING_POSITION_MASK / 2;
}

bool running_writer_catch_up(struct ring *ring, struct error *error) {
    int64_t deadline = timing_now() + PATIENCE_NS;
    uint32_t end = ring_position(ring->head);
    bool asked = false;
    while (ring->state == RING_RECORDING && !(asked && !ring->saving)) {
        if (timing_now() > deadline)
            return error_set(error, "the writer of %s does not answer", ring->path);
        if (!asked && (asked = has_passed(ring, end)))
            ring->saving = 1;
        ring_wait(&ring->saving, ring->saving, NAP_MS);
    }
    return true;
}
