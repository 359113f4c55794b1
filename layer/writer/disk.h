/* How much of a disk a recording may take. The rest is the program's. */
#pragma once

#include <stdint.h>
#include <sys/param.h>
#include <sys/statvfs.h>

/* With less than this free, even an empty trace would take over half of it. */
enum { DISK_LEAST_TO_START = 896 << 10 };

/* INT64_MAX where the file system does not say. */
static inline int64_t disk_free(const char *path) {
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks ? (int64_t)(disk.f_bavail * disk.f_frsize) : INT64_MAX;
}

/* What a recording leaves free, given what was free at its start. */
static inline int64_t disk_reserve(int64_t free_at_start) {
    return MIN(free_at_start / 2, (int64_t)1 << 30);
}
