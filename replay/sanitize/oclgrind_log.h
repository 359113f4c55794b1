/* Reads the reports in Oclgrind's log. */
#pragma once

#include "analysis/finding.h"

struct oclgrind_report {
    enum finding_rule rule;            /* FINDING_RULE_COUNT for one that is about Oclgrind itself */
    const char *heading, *instruction; /* within the log */
    uint64_t item[3], other_item[3];
    bool has_item, has_other;
    uint64_t build, file, line, other_line; /* `build` is 0 for the launch's own source */
};

/* Takes the next report off `*log`, whose line ends it overwrites. False at the end. */
bool oclgrind_log_next(char **log, struct oclgrind_report *report);
