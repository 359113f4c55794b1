#include "core/recording/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct option_word option_words[] = {
    {"trace_calls", OPTION_TRACE_CALLS, NULL, "log every call on standard error"},
    {"trace_enqueues", OPTION_TRACE_ENQUEUES, NULL, "log every enqueued command"},
    {"trace_copies", OPTION_TRACE_COPIES, NULL, "log every copy, with its verdict"},
    {"trace_skipped_copies", OPTION_TRACE_SKIPPED_COPIES, NULL, "log the copies that did not happen"},
    {"trace", OPTION_TRACE, NULL, "all four logs"},
    {"info", OPTION_INFO, NULL, "print the devices"},
    {"show_code", OPTION_SHOW_CODE, NULL, "print each program's source"},
    {"profile", OPTION_PROFILE, NULL, "print the summary at exit"},
    {"minimize_copies", OPTION_MINIMIZE_COPIES, NULL, "leave out uploads that provably change nothing"},
    {"snapshots", OPTION_SNAPSHOTS, NULL, "store what each launch left in the memory it could write"},
    {"force_source", OPTION_FORCE_SOURCE, NULL,
     "refuse cached binaries, so that the program builds from source"},
    {"fill_new_memory", OPTION_FILL_NEW_MEMORY, NULL,
     "fill new objects, to tell which bytes were never written"},
    {"watch_host_memory", OPTION_WATCH_HOST_MEMORY, NULL,
     "check all host memory behind each object at every launch, for lint"},
    {"stacks", OPTION_STACKS, NULL, "store whole call stacks, with Python's and Java's frames"},
    {"sources", OPTION_SOURCES, "DIR",
     "build the kernels from the folder that `export --format sources` wrote"},
    {"max_size", OPTION_MAX_SIZE, "N", "stop recording at this size, such as 2G"},
    {"keep_last", OPTION_KEEP_LAST, "N", "keep only the end of the run, in this size: 4M or more"},
    {"no_data", OPTION_NO_DATA, NULL, "calls and timings only, so no replay"},
    {"no_device_timing", OPTION_NO_DEVICE_TIMING, NULL, "add no events or profiling flags"},
    {"force", OPTION_FORCE, NULL, "overwrite an existing trace"},
    {NULL, 0, NULL, NULL},
};

/* Digits, perhaps a fraction, then perhaps K, M, G or T (powers of 1024) and "B" or "iB". 0 if it is not. */
static uint64_t parse_size(const char *at, const char *end) {
    static const char UNITS[] = "kmgt";
    double size = 0, place = 1;
    for (; at < end && isdigit((unsigned char)*at); at++)
        size = size * 10 + (*at - '0');
    if (at < end && *at == '.')
        for (at++; at < end && isdigit((unsigned char)*at); at++)
            size += (*at - '0') * (place /= 10);
    const char *unit = at < end ? strchr(UNITS, *at | 0x20) : NULL;
    if (unit) {
        size *= (double)(1ull << 10 * (unit - UNITS + 1));
        at += 1 + (end - at == 3 && at[1] == 'i');
    }
    at += at < end && (*at | 0x20) == 'b';
    return at == end && size < 0x1p62 ? (uint64_t)size : 0;
}

static bool parse_path(char *out, size_t room, const char *at, const char *end) {
    size_t length = 0;
    for (; at < end && length + 1 < room; length++) {
        bool is_escaped =
            *at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        out[length] = (char)(is_escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escaped ? 3 : 1;
    }
    out[length] = 0;
    return length && at == end;
}

/* Not tolower(): the recorded program may have set a locale in which I is not the capital of i. */
static bool spells(const char *word, size_t length, const char *name) {
    for (size_t i = 0; i < length; i++) {
        int letter = word[i] == '-' ? '_' : word[i] >= 'A' && word[i] <= 'Z' ? word[i] | 0x20 : word[i];
        if (!name[i] || letter != name[i])
            return false;
    }
    return !name[length];
}

bool options_apply(struct options *options, const char *word, size_t length) {
    const char *equals = memchr(word, '=', length);
    for (const struct option_word *known = option_words; known->word; known++) {
        if (!spells(word, equals ? (size_t)(equals - word) : length, known->word) || !equals != !known->value)
            continue;
        if (equals && known->flags == OPTION_SOURCES) {
            if (!parse_path(options->sources, sizeof options->sources, equals + 1, word + length))
                return false;
        } else if (equals) {
            uint64_t size = parse_size(equals + 1, word + length);
            if (size < (known->flags == OPTION_KEEP_LAST ? KEEP_LAST_LEAST : 1))
                return false;
            *(known->flags == OPTION_KEEP_LAST ? &options->keep_last : &options->max_size) = size;
        }
        options->flags |= known->flags;
        return true;
    }
    return false;
}

void options_parse(struct options *options, const char *words,
                   void (*reject)(const char *word, size_t length)) {
    static const char SEPARATORS[] = ", \t\r\n";
    while (words && *(words += strspn(words, SEPARATORS))) {
        size_t length = strcspn(words, SEPARATORS);
        if (!options_apply(options, words, length) && reject)
            reject(words, length);
        words += length;
    }
}
