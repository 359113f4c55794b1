#include "core/recording/ring.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct ring *ring_map(int fd) {
    size_t size = lseek(fd, 0, SEEK_END) - RING_CONTROL_SIZE, total = RING_CONTROL_SIZE + 2 * size;
    char *base = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (base == MAP_FAILED)
        return NULL;
    if (mmap(base + RING_CONTROL_SIZE + size, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
             RING_CONTROL_SIZE) == MAP_FAILED) {
        munmap(base, total);
        return NULL;
    }
    /* A forked child must not keep the memory alive: its release tells the writer that the program is gone.
     */
    madvise(base, total, MADV_DONTFORK);
    madvise(base, total, MADV_DONTDUMP);
    struct ring *ring = (struct ring *)(void *)base;
    ring->size = size;
    return ring;
}

void ring_wait(_Atomic uint32_t *word, uint32_t value, int milliseconds) {
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &limit, NULL, 0);
}

void ring_wake(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
