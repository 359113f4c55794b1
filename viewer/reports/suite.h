/* The report on many traces: a line for each and a total, JSON, or JUnit's XML. */
#pragma once

#include "analysis/remarks.h"
#include "core/base/message.h"

struct suite_entry {
    char *path, *output;
    struct suite_outcome {
        enum exit_status status;
        int rank; /* of the verdict, among those that are not waived */
        char verdict[16], line[400];
        uint64_t waived;
    } outcome;
    double seconds;
    struct buffer text, json; /* the trace's own reports; `json` is an object */
};

#define EACH_ENTRY(item, entries) BUFFER_EACH (struct suite_entry, item, entries)

void suite_line(struct buffer *out, const struct suite_entry *entry);
void suite_total(struct buffer *out, const struct buffer *entries, const struct remarks *notes);
void suite_json(struct buffer *text, const struct buffer *entries, const struct remarks *notes);
void suite_junit(struct buffer *out, const struct buffer *entries);
