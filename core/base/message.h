/* Messages of the command-line programs, on standard error. Text from a trace stays text in them. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum exit_status { EXIT_MATCH, EXIT_DIFFER, EXIT_TROUBLE, EXIT_INCOMPLETE };

/* The status of several jobs together. */
static inline enum exit_status message_worse(enum exit_status a, enum exit_status b) {
    static const int RANKS[] = {
        [EXIT_MATCH] = 0, [EXIT_INCOMPLETE] = 1, [EXIT_DIFFER] = 2, [EXIT_TROUBLE] = 3};
    return RANKS[a] > RANKS[b] ? a : b;
}

/* Prints "cltape: " and the message. */
void message_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, and returns EXIT_TROUBLE. */
int message_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says so, and exits with EXIT_TROUBLE. */
_Noreturn void message_out_of_memory(void);

/* Zeroed memory, and a copy of a text or of NULL. Both exit in that way when there is no memory. */
void *message_allocate(size_t size);
char *message_copy(const char *text);

/* The value of an option as a whole number of at least `lowest`. Exits with a message if it is not. */
uint64_t message_require_number(const char *option, const char *text, uint64_t lowest);

/* The same for a number of seconds above 0. */
double message_require_seconds(const char *option, const char *text);

struct call_range {
    uint64_t first, last;
};

/* The value of an option as "A..B", either of which may be left out, or as one call. Exits with a message if
 * it is neither. */
struct call_range message_require_range(const char *option, const char *text);
