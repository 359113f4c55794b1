/* Recording options. One table serves the words of CLTAPE and the flags of `cltape record`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum option_flag {
    OPTION_TRACE_CALLS = 1 << 0,
    OPTION_TRACE_ENQUEUES = 1 << 1,
    OPTION_TRACE_COPIES = 1 << 2,
    OPTION_TRACE_SKIPPED_COPIES = 1 << 3,
    OPTION_TRACE = (1 << 4) - 1,
    OPTION_INFO = 1 << 4,
    OPTION_SHOW_CODE = 1 << 5,
    OPTION_PROFILE = 1 << 6,
    OPTION_MINIMIZE_COPIES = 1 << 7,
    OPTION_SNAPSHOTS = 1 << 8,
    OPTION_FORCE_SOURCE = 1 << 9,
    OPTION_FILL_NEW_MEMORY = 1 << 10,
    OPTION_MAX_SIZE = 1 << 11,
    OPTION_NO_DATA = 1 << 12,
    OPTION_NO_DEVICE_TIMING = 1 << 13,
    OPTION_FORCE = 1 << 14,
    OPTION_WATCH_HOST_MEMORY = 1 << 15,
    OPTION_STACKS = 1 << 16,
    OPTION_SOURCES = 1 << 17,
    OPTION_KEEP_LAST = 1 << 18
};

#define KEEP_LAST_LEAST ((uint64_t)4 << 20)

struct options {
    unsigned flags;
    uint64_t max_size, keep_last; /* bytes, or 0 */
    char sources[1024]; /* a folder. In the word, %XX stands for any byte, such as a blank or a comma. */
};

struct option_word {
    const char *word;
    unsigned flags;
    const char *value; /* what follows "=", for help, or NULL */
    const char *help;
};

extern const struct option_word option_words[]; /* ends with a NULL word */

/* Applies one word, such as "Trace-Copies" or "max_size=2G". False if it is unknown or its value is bad. */
bool options_apply(struct options *options, const char *word, size_t length);

/* Applies words separated by commas or white space, and hands each one that it cannot to `reject`. */
void options_parse(struct options *options, const char *words,
                   void (*reject)(const char *word, size_t length));
