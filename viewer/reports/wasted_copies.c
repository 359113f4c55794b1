#include "viewer/reports/wasted_copies.h"

#include "schema/lookup.h"
#include "viewer/reports/report.h"

static const struct report_column TOTALS[] = {{"copies", "Copies", UNIT_COUNT},
                                              {"copied_bytes", "Copied", UNIT_BYTES},
                                              {"wasted_bytes", "Wasted", UNIT_BYTES},
                                              {"wasted_ns", "Wasted time", UNIT_TIME},
                                              {"elided_bytes", "Left out", UNIT_BYTES},
                                              {"note", "Note", UNIT_TEXT},
                                              {0}};

static const struct report_table BY_SITE = {"by_site",
                                            "Waste by call site, costliest first",
                                            false,
                                            10,
                                            {{"wasted_bytes", "wasted", UNIT_BYTES},
                                             {"wasted_ns", "time", UNIT_TIME},
                                             {"count", "copies", UNIT_COUNT},
                                             {"verdict", "verdict", UNIT_TEXT},
                                             {"direction", "direction", UNIT_TEXT},
                                             {"objects", "objects", UNIT_COUNT},
                                             {"site", "at", UNIT_TEXT},
                                             {"first_call", NULL, UNIT_COUNT},
                                             {"file", NULL, UNIT_TEXT},
                                             {"line", NULL, UNIT_COUNT}}};

static const struct report_table FINDINGS = {"findings",
                                             "Waste by object",
                                             false,
                                             8,
                                             {{"wasted_bytes", "wasted", UNIT_BYTES},
                                              {"wasted_ns", "time", UNIT_TIME},
                                              {"count", "copies", UNIT_COUNT},
                                              {"verdict", "verdict", UNIT_TEXT},
                                              {"direction", "direction", UNIT_TEXT},
                                              {"memory", NULL, UNIT_COUNT},
                                              {"object", "object", UNIT_TEXT},
                                              {"mark", "mark", UNIT_TEXT},
                                              {"first_call", "first call", UNIT_COUNT},
                                              {"module", NULL, UNIT_TEXT},
                                              {"function", NULL, UNIT_TEXT},
                                              {"file", NULL, UNIT_TEXT},
                                              {"line", NULL, UNIT_COUNT},
                                              {"site", "      at:  ", UNIT_NOTE},
                                              {"reason", "      why: ", UNIT_NOTE},
                                              {"advice", "      fix: ", UNIT_NOTE}}};

static const struct report_table SHARED_SITES = {"shared_sites",
                                                 NULL,
                                                 false,
                                                 10,
                                                 {{"wasted_bytes", "wasted", UNIT_BYTES},
                                                  {"wasted_ns", "time", UNIT_TIME},
                                                  {"count", "copies", UNIT_COUNT},
                                                  {"verdict", "verdict", UNIT_TEXT},
                                                  {"direction", "direction", UNIT_TEXT},
                                                  {"objects", "objects", UNIT_COUNT},
                                                  {"site", "at", UNIT_TEXT}}};

static const struct report_table VERDICTS = {"verdicts",
                                             "All copies",
                                             false,
                                             0,
                                             {{"direction", "direction", UNIT_TEXT},
                                              {"verdict", "verdict", UNIT_TEXT},
                                              {"count", "copies", UNIT_COUNT},
                                              {"bytes", "bytes", UNIT_BYTES},
                                              {"wasted_bytes", "wasted", UNIT_BYTES},
                                              {"total_ns", "time", UNIT_TIME}}};

static const struct report_table SKIPPED = {"skipped",
                                            "Copies that did not happen",
                                            false,
                                            10,
                                            {{"kind", "kind", UNIT_TEXT},
                                             {"memory", NULL, UNIT_COUNT},
                                             {"object", "object", UNIT_TEXT},
                                             {"count", "times", UNIT_COUNT},
                                             {"bytes", "bytes", UNIT_BYTES},
                                             {"first_call", "first call", UNIT_COUNT},
                                             {"reason", NULL, UNIT_TEXT},
                                             {"known", "known", UNIT_TEXT}}};

bool wasted_copies_print(struct trace *trace, FILE *out, bool json, struct error *error) {
    static const struct report_table *const TABLES[] = {&BY_SITE, &FINDINGS, &SHARED_SITES, &VERDICTS,
                                                        &SKIPPED};
    struct database *database = &trace->database;
    struct report report;
    report_start(&report, out, json);
    sqlite3_stmt *rows = lookup_waste(trace, "totals");
    report_query_facts(&report, TOTALS, database, rows);
    sqlite3_finalize(rows);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        if (!json && !TABLES[i]->title)
            continue;
        rows = lookup_waste(trace, TABLES[i]->key);
        report_query_table(&report, TABLES[i], database, rows);
        sqlite3_finalize(rows);
    }
    trace_ok(trace, error);
    return report_finish(&report, error);
}
