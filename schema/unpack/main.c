/* cltape-unpack ARCHIVE TRACE: writes the one trace that an archive or a compressed file holds, or says why
 * not. No name from the archive is used. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A trace's data is compressed already, so it shrinks far less than this. */
enum { MOST_GROWTH = 100, SPARE_MIB = 256, BLOCK = 1 << 16, HEADER = 100, APPLICATION_ID_AT = 68 };
#define MOST_MEMORY ((rlim_t)512 << 20)

static long long room;

__attribute__((format(printf, 1, 2))) _Noreturn static void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

_Noreturn static void fail_to_read(struct archive *archive) {
    const char *why = archive_error_string(archive);
    fail("it is truncated or damaged (%s); copy or download it again", why ? why : "it ends early");
}

/* Fills the block, but at the member's end. */
static size_t read_block(struct archive *archive, char *block) {
    size_t size = 0;
    for (la_ssize_t more; size < BLOCK && (more = archive_read_data(archive, block + size, BLOCK - size));
         size += more)
        if (more < 0)
            fail_to_read(archive);
    if ((room -= (long long)size + HEADER) < 0)
        fail("it unpacks to more than the limit of %d times its size and %d MiB", MOST_GROWTH, SPARE_MIB);
    return size;
}

/* Returns whether the member is a trace. */
static bool take_member(struct archive *archive, int out, bool is_first) {
    static char block[BLOCK];
    size_t size = read_block(archive, block);
    bool is_trace =
        size >= HEADER && !strcmp(block, "SQLite format 3") && !memcmp(block + APPLICATION_ID_AT, "CLTP", 4);
    if (is_trace && !is_first)
        fail("it holds several traces; unpack it, and name one");
    for (; size; size = read_block(archive, block))
        if (is_trace && write(out, block, size) != (ssize_t)size)
            fail("%s", strerror(errno ? errno : ENOSPC));
    return is_trace;
}

int main(int argc, char **argv) {
    struct stat file;
    if (argc != 3 || stat(argv[1], &file) != 0)
        fail("cltape-unpack is started by cltape\n");
    if (!file.st_size)
        fail("it is empty");
    room = MOST_GROWTH * file.st_size + ((long long)SPARE_MIB << 20);
    setrlimit(RLIMIT_DATA, &(struct rlimit){MOST_MEMORY, MOST_MEMORY});

    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_raw(archive);
    int out = open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0600), status;
    if (out < 0)
        fail("%s", strerror(errno));
    if (archive_read_open_filename(archive, argv[1], BLOCK) != ARCHIVE_OK)
        fail_to_read(archive);
    bool found = false;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN)
        found |= take_member(archive, out, !found);
    if (status != ARCHIVE_EOF)
        fail_to_read(archive);
    if (!found)
        fail("it holds no cltape trace");
    archive_read_free(archive);
    return EXIT_SUCCESS;
}
