/* Writes one call of the plan as C. */
#pragma once

#include "viewer/export/c/main_file.h"

/* Those who write it may change the call, and give the text of any argument by its role. */
struct statement {
    const struct step *step;
    struct call call;
    const char *given[ROLE_COUNT];
    bool frees_host;  /* if the command is tracked, `host` is freed when it has ended */
    const char *note; /* for a comment */
};

typedef void statement_writer(struct main_file *file, struct statement *statement);

/* The call with its status checked, and with a variable for the object or event that it makes. */
statement_writer statement_write;
