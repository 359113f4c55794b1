/* Prints findings, for one trace after another. */
#pragma once

#include "analysis/finding.h"
#include "core/base/json.h"

/* The findings of one trace. */
struct traced_findings {
    const char *path;
    struct findings findings;
};

void findings_text(struct buffer *out, const struct traced_findings *traces, size_t count);

/* The members `findings` and `unchecked` of an open object. */
void findings_json(struct json out, const struct traced_findings *traces, size_t count);

/* For a report that is to be sent: leaves out every folder. */
void findings_make_anonymous(struct traced_findings *traced);

/* A whole SARIF 2.1.0 log. */
void findings_sarif(struct buffer *text, const struct traced_findings *traces, size_t count);

/* Prints them in one of those three forms. */
void findings_print(const struct traced_findings *traces, size_t count, bool json, bool sarif);

/* The keys of a finding, and their values, which point into it. */
enum { FINDING_KEYS = 20 };
extern const char *const finding_keys[FINDING_KEYS];
void finding_values(const struct finding *finding, struct value values[FINDING_KEYS]);

/* Gives a reader the view `findings`, with its rows only if `sql` names it. Errors are the trace's. */
void findings_define_view(struct trace *trace, const char *sql);
