/* --html FILE, of the commands that find something in a trace. */
#pragma once

#include "core/base/output.h"

#include <argp.h>

struct html_option {
    const char *path; /* or NULL */
    bool force;
    struct output output;
};

/* Its input is a struct html_option. It has --force too. */
extern const struct argp html_argp;

/* Before the work, so that a file that cannot be written is refused at once. */
bool html_option_begin(struct html_option *html, const char *trace, struct error *error);

/* `answer` is the command's JSON. */
bool html_option_write(struct html_option *html, const char *trace, const char *answer, struct error *error);
