#include "replay/run/printed_lines.h"

#include "core/base/message.h"
#include "core/model/rounding.h"
#include "replay/run/printed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

struct line {
    uint64_t launch;
    char *text;
};

static int in_order(const void *a, const void *b) {
    const struct line *x = a, *y = b;
    return x->launch != y->launch ? (x->launch > y->launch) - (x->launch < y->launch)
                                  : strcmp(x->text, y->text);
}

static void load(const struct pass *pass, uint64_t after, uint64_t last, struct buffer *lines) {
    struct buffer path = {0}, all = {0};
    uint64_t head[2];
    buffer_printf(&path, "%s" PRINTED_SUFFIX, pass->path);
    buffer_read_file(&all, buffer_text(&path));
    for (size_t at = 0; at + sizeof head <= all.size; at += head[1]) {
        memcpy(head, all.data + at, sizeof head);
        if (head[1] > all.size - (at += sizeof head))
            break;
        for (const char *next = all.data + at, *end = next + head[1], *stop;
             next < end && head[0] > after && head[0] <= last; next = stop + 1) {
            stop = memchr(next, '\n', end - next);
            stop = stop ? stop : end;
            buffer_append(
                lines, &(struct line){head[0], memcpy(message_allocate(stop - next + 1), next, stop - next)},
                sizeof(struct line));
        }
    }
    if (lines->size)
        qsort(lines->data, BUFFER_COUNT(lines, struct line), sizeof(struct line), in_order);
    buffer_free(&path);
    buffer_free(&all);
}

/* Two numbers with a point may be one apart in their last digit. */
static bool is_alike(const char *a, const char *b, bool is_exact) {
    while (*a && *b) {
        char *ends[] = {(char *)a, (char *)b};
        const char *point = a + strspn(a, "-0123456789");
        bool is_real = !is_exact && *point == '.' && isdigit((unsigned char)point[1]);
        double x = is_real ? strtod(a, &ends[0]) : 0, y = is_real ? strtod(b, &ends[1]) : 0;
        size_t digits = is_real ? strspn(point + 1, "0123456789") : 0;
        double last_digit = is_real && point + 1 + digits == ends[0] ? pow(10, -(double)digits) : 0;
        if (ends[1] > b && fabs(x - y) <= 1.5 * last_digit + rounding_relative(sizeof(cl_float)) * fabs(x))
            a = ends[0], b = ends[1];
        else if (*a++ != *b++)
            return false;
    }
    return *a == *b;
}

static uint64_t last_complete(const struct pass *pass) {
    return pass->report->ending != PASS_DONE ? pass->report->launch - !!pass->report->launch
           : pass->report->last_call         ? pass->report->last_call
                                             : UINT64_MAX;
}

uint64_t printed_lines_compare(const struct pass *reference, const struct pass *tested, bool is_exact,
                               uint64_t after, struct buffer *text) {
    struct buffer lines[2] = {0};
    uint64_t last = last_complete(reference) < last_complete(tested) ? last_complete(reference)
                                                                     : last_complete(tested),
             launch = 0;
    load(reference, after, last, &lines[0]);
    load(tested, after, last, &lines[1]);
    for (size_t i = 0; !launch; i++) {
        const struct line *a =
            i < BUFFER_COUNT(&lines[0], struct line) ? BUFFER_ITEMS(&lines[0], struct line) + i : NULL;
        const struct line *b =
            i < BUFFER_COUNT(&lines[1], struct line) ? BUFFER_ITEMS(&lines[1], struct line) + i : NULL;
        if (!a && !b)
            break;
        if (a && b && a->launch == b->launch && is_alike(a->text, b->text, is_exact))
            continue;
        launch = !b || (a && a->launch < b->launch) ? a->launch : b->launch;
        for (int side = 0; side < 2; side++) {
            const struct line *line = side ? b : a;
            buffer_printf(text,
                          line && line->launch == launch ? "%s prints \"%.120s\"" : "%s prints no such line",
                          side ? ", and the tested run" : "the reference", line ? line->text : "");
        }
    }
    for (int side = 0; side < 2; side++) {
        BUFFER_EACH (struct line, line, &lines[side])
            free(line->text);
        buffer_free(&lines[side]);
    }
    return launch;
}
