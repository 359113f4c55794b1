#include "replay/sanitize/oclgrind_log.h"

#include <ctype.h>
#include <stdlib.h>

static enum finding_rule rule_of(const char *heading) {
    static const struct {
        const char *words;
        enum finding_rule rule;
    } RULES[] = {{"FATAL", FINDING_RULE_COUNT},
                 {"not aligned", FINDING_MISALIGNED},
                 {"Unaligned", FINDING_MISALIGNED},
                 {"read from write-only", FINDING_ACCESS_FLAG},
                 {"write to read-only", FINDING_ACCESS_FLAG},
                 {"mapped", FINDING_USED_WHILE_MAPPED},
                 {"Invalid read", FINDING_OUT_OF_BOUNDS},
                 {"Invalid write", FINDING_OUT_OF_BOUNDS},
                 {"exceeds static array size", FINDING_OUT_OF_BOUNDS},
                 {"data race", FINDING_DATA_RACE},
                 {"ninitialized", FINDING_UNINITIALISED},
                 {"divergence", FINDING_BARRIER_DIVERGENCE}};
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (strstr(heading, RULES[i].words))
            return RULES[i].rule;
    return FINDING_RULE_COUNT;
}

/* "At line 5 (column 12) of input.cl:", or "of ./program1_2_name.h:" */
static void take_place(struct oclgrind_report *report, const char *text) {
    const char *included = strstr(text, "program");
    char *end;
    *(report->line ? &report->other_line : &report->line) = strtoull(text, NULL, 10);
    if (included && !report->other_line) {
        report->build = strtoull(included + strlen("program"), &end, 10);
        report->file = *end == '_' ? strtoull(end + 1, NULL, 10) : 0;
    }
}

static void take_detail(struct oclgrind_report *report, char *line) {
    char *id = strstr(line, "ntity:") ? strstr(line, "Global(") : NULL;
    if (id) {
        report->has_other = report->has_item;
        report->has_item = true;
        id = strchr(id, '(');
        for (int i = 0; i < 3 && *id; i++)
            (report->has_other ? report->other_item : report->item)[i] = strtoull(id + 1, &id, 10);
    } else if (!strncmp(line, "\tAt line ", strlen("\tAt line "))) {
        take_place(report, line + strlen("\tAt line "));
    } else if (!*report->instruction && !strncmp(line, "\t  ", 3)) {
        report->instruction = line;
    }
}

bool oclgrind_log_next(char **log, struct oclgrind_report *report) {
    char *heading;
    while ((heading = strsep(log, "\n")) &&
           (!isalpha((unsigned char)*heading) || strstr(heading, "suppressing further errors")))
        continue;
    if (!heading)
        return false;
    *report = (struct oclgrind_report){rule_of(heading), heading, .instruction = ""};
    if (strstr(heading, "FATAL") && *log) /* the reason follows */
        report->heading = strsep(log, "\n");
    while (*log && **log == '\t')
        take_detail(report, strsep(log, "\n"));
    if (report->other_line && !report->build &&
        !strncmp(report->heading, "Read-write", strlen("Read-write")) &&
        strstr(report->instruction, " store ")) {
        struct oclgrind_report first = *report; /* a race is given at its read */
        report->line = first.other_line;
        report->other_line = first.line;
        memcpy(report->item, first.other_item, sizeof first.item);
        memcpy(report->other_item, first.item, sizeof first.item);
    }
    return true;
}
