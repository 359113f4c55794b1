/* What `cltape explain` concludes, and how it is printed. */
#pragma once

#include "analysis/compare/judgement.h"
#include "viewer/reports/findings.h"
#include "viewer/reports/watched.h"

enum blame { BLAME_NONE, BLAME_PROGRAM, BLAME_DRIVER, BLAME_NOBODY, BLAME_UNKNOWN };

enum experiment_outcome { EXPERIMENT_REMOVES, EXPERIMENT_REMAINS, EXPERIMENT_NOT_RUN };

struct experiment {
    const char *name;
    char *change;
    enum experiment_outcome outcome;
    const char *note; /* such as why it was not run, or NULL */
};

struct explanation {
    enum verdict verdict;
    const struct judgement *judgement; /* of the replay, or NULL if there was none */
    const char *cause;                 /* NULL where nothing is wrong */
    enum blame blame;
    uint64_t launch;
    char *kernel;
    struct source_line line;
    const struct watched *watched; /* if it found where the values part */
    struct buffer message, fix;
    struct buffer experiments;
    struct traced_findings traced;
};

void explanation_text(struct buffer *out, const struct explanation *explanation);
void explanation_json(struct buffer *text, const struct explanation *explanation);
void explanation_free(struct explanation *explanation);
