#include "viewer/reports/summary.h"

#include "analysis/lint/lint.h"
#include "schema/conclusions.h"
#include "schema/lookup.h"
#include "viewer/reports/imbalance.h"

#include <pthread.h>
#include <stdlib.h>

static const struct report_column FACTS[] = {{"trace", "Trace", UNIT_TEXT},
                                             {"command", "Command", UNIT_TEXT},
                                             {"host", "Host", UNIT_TEXT},
                                             {"pid", NULL, UNIT_COUNT},
                                             {"rank", "Rank", UNIT_COUNT},
                                             {"options", "Options", UNIT_TEXT},
                                             {"derived", "Made by", UNIT_TEXT},
                                             {"device", "Device", UNIT_TEXT},
                                             {"ended", NULL, UNIT_TEXT},
                                             {"exit_status", NULL, UNIT_COUNT},
                                             {"ending", "Ended", UNIT_TEXT},
                                             {"checkpoint", "Starts at the checkpoint of call", UNIT_COUNT},
                                             {0}};

/* A trace has no end time while its writer runs, nor if that was killed. */
static const char FACTS_SQL[] =
    "SELECT ?1, command, host, pid, rank, nullif(options, ''), derived,"
    " (SELECT group_concat(name, '; ') FROM (SELECT DISTINCT name FROM devices"
    "                                        WHERE id IN (SELECT device FROM queues))),"
    " ended, exit_status,"
    " CASE WHEN ended = 'exit' THEN 'orderly exit'"
    "      WHEN end_ns IS NULL THEN 'not seen: still running, or the recording stopped first'"
    "      ELSE 'abruptly' END || ifnull(', status ' || exit_status, ''), checkpoint FROM session";

static const struct report_column TOTALS[] = {
    {"calls", "Calls", UNIT_COUNT},         {"wall_ns", "First to last call", UNIT_TIME},
    {"host_ns", "Inside calls", UNIT_TIME}, {"launches", "Launches", UNIT_COUNT},
    {"kernel_ns", "In kernels", UNIT_TIME}, {"copy_ns", "In copies", UNIT_TIME},
    {"copied_bytes", "Copied", UNIT_BYTES}, {"wasted_bytes", "Wasted", UNIT_BYTES},
    {"in_flight_count", NULL, UNIT_COUNT},  {0}};

static const struct report_table GAPS = {"gaps",
                                         "Not recorded",
                                         true,
                                         10,
                                         {{"first_call", "first call", UNIT_COUNT},
                                          {"count", "count", UNIT_COUNT},
                                          {"reason", "reason", UNIT_TEXT}}};

static const struct report_table NEVER_RETURNED = {"never_returned",
                                                   "Calls that never returned",
                                                   true,
                                                   0,
                                                   {{"call", "call", UNIT_COUNT},
                                                    {"thread", "thread", UNIT_COUNT},
                                                    {"queue", NULL, UNIT_COUNT},
                                                    {"function", NULL, UNIT_TEXT},
                                                    {"text", "function", UNIT_TEXT}}};

static const struct report_table IN_FLIGHT = {"in_flight",
                                              "Commands still in flight",
                                              true,
                                              10,
                                              {{"call", "call", UNIT_COUNT},
                                               {"thread", "thread", UNIT_COUNT},
                                               {"queue", "queue", UNIT_COUNT},
                                               {"function", "function", UNIT_TEXT},
                                               {"kernel", "kernel", UNIT_TEXT}}};

static const struct report_table ERRORS = {"errors",
                                           "Errors",
                                           true,
                                           20,
                                           {{"first_call", "first call", UNIT_COUNT},
                                            {"count", "count", UNIT_COUNT},
                                            {"function", "function", UNIT_TEXT},
                                            {"status", "status", UNIT_TEXT}}};

static const struct report_table MISTAKES = {"lint_errors",
                                             "Errors in the host program, which `cltape lint` explains",
                                             true,
                                             10,
                                             {{"first_call", "first call", UNIT_COUNT},
                                              {"count", "count", UNIT_COUNT},
                                              {"rule", "rule", UNIT_TEXT},
                                              {"file", "file", UNIT_TEXT},
                                              {"line", "line", UNIT_COUNT}}};

static const struct report_table LEAKS = {"leaks",
                                          "Never released",
                                          false,
                                          0,
                                          {{"kind", "kind", UNIT_TEXT},
                                           {"count", "count", UNIT_COUNT},
                                           {"bytes", "bytes", UNIT_BYTES},
                                           {"first_call", "first made by call", UNIT_COUNT}}};

static const struct report_table KERNELS = {"kernels",
                                            "Kernels",
                                            false,
                                            40,
                                            {{"kernel", "kernel", UNIT_TEXT},
                                             {"program", "program", UNIT_COUNT},
                                             {"count", "count", UNIT_COUNT},
                                             {"total_ns", "total", UNIT_TIME},
                                             {"median_ns", "median", UNIT_TIME},
                                             {"p99_ns", "p99", UNIT_TIME}}};

static const struct report_table ACCOUNT = {"time_account",
                                            "Where the time went",
                                            false,
                                            0,
                                            {{"use", NULL, UNIT_TEXT},
                                             {"text", "spent in", UNIT_TEXT},
                                             {"ns", "time", UNIT_TIME},
                                             {"percent", "share", UNIT_PERCENT}}};

static const struct report_table IDLE = {"idle",
                                         "The longest stretches with no command on any device",
                                         false,
                                         0,
                                         {{"start_ns", "from", UNIT_TIME},
                                          {"ns", "idle", UNIT_TIME},
                                          {"cause", NULL, UNIT_TEXT},
                                          {"cause_ns", "of that", UNIT_TIME},
                                          {"text", "cause", UNIT_TEXT},
                                          {"call", "call", UNIT_COUNT},
                                          {"function", "function", UNIT_TEXT},
                                          {"site", "at", UNIT_TEXT}}};

static const struct report_table TRANSFERS = {"transfers",
                                              "Copies",
                                              false,
                                              0,
                                              {{"direction", "direction", UNIT_TEXT},
                                               {"count", "count", UNIT_COUNT},
                                               {"bytes", "bytes", UNIT_BYTES},
                                               {"total_ns", "time", UNIT_TIME},
                                               {"bytes_per_second", "rate", UNIT_RATE},
                                               {"wasted_bytes", "wasted", UNIT_BYTES}}};

static const struct report_table REGIONS = {"regions",
                                            "Named regions",
                                            false,
                                            40,
                                            {{"mark", "mark", UNIT_TEXT},
                                             {"wall_ns", "time", UNIT_TIME},
                                             {"calls", "calls", UNIT_COUNT},
                                             {"launches", "launches", UNIT_COUNT},
                                             {"kernel_ns", "in kernels", UNIT_TIME},
                                             {"copy_ns", "in copies", UNIT_TIME},
                                             {"copied_bytes", "copied", UNIT_BYTES},
                                             {"wasted_bytes", "wasted", UNIT_BYTES}}};

/* A sum of times is unknown, not 0, where nothing was timed. */
static struct value measured(uint64_t nanoseconds) {
    return value_id(nanoseconds);
}

/* Without contents there are no verdicts, and so the waste is unknown. */
static struct value wasted(const struct group *group) {
    return group->judged || !group->copies ? value_number(group->wasted_bytes) : VALUE_OF_NULL;
}

static void error_row(struct report *report, const struct group *error) {
    report_row(report, (struct value[]){value_number(error->first_call), value_number(error->calls),
                                        value_text(error->name), value_text(error->detail)});
}

static void leak_row(struct report *report, const struct group *leak) {
    report_row(report, (struct value[]){value_text(leak->name), value_number(leak->calls),
                                        value_id(leak->bytes), value_number(leak->first_call)});
}

static void kernel_row(struct report *report, const struct group *kernel) {
    report_row(report, (struct value[]){value_text(kernel->name), value_number(kernel->program),
                                        value_number(kernel->launches), measured(kernel->kernel_ns),
                                        totals_percentile(kernel, 50), totals_percentile(kernel, 99)});
}

static void transfer_row(struct report *report, const struct group *direction) {
    double rate = direction->copy_ns ? 1e9 * (double)direction->timed_bytes / (double)direction->copy_ns : 0;
    report_row(report, (struct value[]){value_text(direction->name), value_number(direction->copies),
                                        value_number(direction->bytes), measured(direction->copy_ns),
                                        value_id(rate < 1e18 ? (uint64_t)rate : 0), wasted(direction)});
}

static void region_row(struct report *report, const struct group *region) {
    report_row(report, (struct value[]){value_text(region->name), value_number(region->wall_ns),
                                        value_number(region->calls), value_number(region->launches),
                                        measured(region->kernel_ns), measured(region->copy_ns),
                                        value_number(region->bytes), wasted(region)});
}

static void report_groups(struct report *report, const struct report_table *table, const struct table *groups,
                          void (*add_row)(struct report *, const struct group *)) {
    struct group **sorted = totals_sorted(groups, table == &KERNELS);
    report_begin_table(report, table);
    for (size_t i = 0; sorted[i]; i++)
        add_row(report, sorted[i]);
    report_end_table(report);
    free(sorted);
}

static void report_unfinished(struct report *report, const struct report_table *table,
                              const struct buffer *list) {
    report_begin_table(report, table);
    for (size_t i = 0; i < BUFFER_COUNT(list, struct unfinished); i++) {
        const struct unfinished *entry = &BUFFER_ITEMS(list, struct unfinished)[i];
        report_row(report, (struct value[]){value_number(entry->call), value_number(entry->thread),
                                            value_id(entry->queue), value_text(entry->function),
                                            value_text(entry->detail)});
    }
    report_end_table(report);
}

static void report_mistakes(struct report *report, const struct findings *findings) {
    report_begin_table(report, &MISTAKES);
    EACH_FINDING (item, findings) {
        const struct finding *f = *item;
        if (f->severity == SEVERITY_ERROR)
            report_row(report, (struct value[]){value_number(f->call), value_number(f->count),
                                                value_text(finding_rule_name(f->rule)),
                                                value_text(f->place.file), value_id(f->place.line)});
    }
    report_end_table(report);
}

static void report_account(struct report *report, struct trace *trace, const struct totals *totals) {
    const struct time_account *account = &totals->account;
    report_begin_table(report, &ACCOUNT);
    for (enum time_use use = 0; totals->total.wall_ns && use < TIME_USES; use++)
        report_row(report, (struct value[]){value_text(time_use_name(use)), value_text(time_use_text(use)),
                                            value_number(account->ns[use]),
                                            value_number((uint64_t)(100.0 * (double)account->ns[use] /
                                                                        (double)totals->total.wall_ns +
                                                                    0.5))});
    report_end_table(report);

    /* A wait in which no command runs is the driver's time: many compile a kernel at its first launch. */
    static const char *const CAUSES[] = {"builds", "the driver, during a wait", "other calls",
                                         "the program, before"};
    report_begin_table(report, &IDLE);
    for (const struct idle_stretch *idle = account->idle; idle < account->idle + account->idle_count;
         idle++) {
        enum time_use cause = idle_stretch_cause(idle);
        char *site = lookup_site_text(trace, idle->uses[cause].site);
        report_row(report,
                   (struct value[]){value_number(idle->start - account->start),
                                    value_number(idle->end - idle->start), value_text(time_use_name(cause)),
                                    value_number(idle->uses[cause].total), value_text(CAUSES[cause]),
                                    value_number(idle->uses[cause].call),
                                    value_text(idle->uses[cause].function), value_text(site)});
        free(site);
    }
    report_end_table(report);
}

/* `findings` may be NULL. */
static void report_trace(struct report *report, struct trace *trace, const char *name,
                         const struct totals *totals, const struct findings *findings) {
    struct database *database = &trace->database;
    const struct group *total = &totals->total;
    report_query_facts(report, FACTS, database, DATABASE_SQL(database, FACTS_SQL, value_text(name)));
    report_facts(report, TOTALS,
                 (struct value[]){
                     value_number(total->calls), value_number(total->wall_ns), value_number(total->host_ns),
                     value_number(total->launches), measured(total->kernel_ns), measured(total->copy_ns),
                     value_number(total->bytes), wasted(total), value_number(totals->in_flight_count)});
    report_query_table(
        report, &GAPS, database,
        DATABASE_QUERY(database,
                       "SELECT min(call_id), count(*), reason FROM gaps GROUP BY reason ORDER BY 1"));
    report_unfinished(report, &NEVER_RETURNED, &totals->never_returned);
    report_unfinished(report, &IN_FLIGHT, &totals->in_flight);
    report_groups(report, &ERRORS, &totals->errors, error_row);
    if (findings)
        report_mistakes(report, findings);
    report_groups(report, &LEAKS, &totals->leaks, leak_row);
    report_account(report, trace, totals);
    report_groups(report, &KERNELS, &totals->kernels, kernel_row);
    report_groups(report, &TRANSFERS, &totals->directions, transfer_row);
    report_groups(report, &REGIONS, &totals->regions, region_row);
}

struct side_job {
    const char *path;
    struct findings findings;
};

/* On a thread and a connection of its own, since it takes as long as the totals. Those meet any damage too.
 */
static void *find_mistakes(void *context) {
    struct side_job *job = context;
    struct trace *trace = trace_open(job->path, &(struct error){0});
    if (trace)
        lint_trace(&job->findings, trace, &(struct lint_request){0});
    trace_close(trace);
    return NULL;
}

static bool summarise(struct report *report, const char *path, struct imbalance *job, struct error *error) {
    struct trace *trace = conclusions_open(path, error);
    if (!trace)
        return false;
    struct totals totals;
    struct side_job lint = {.path = path};
    pthread_t thread;
    bool is_apart = pthread_create(&thread, NULL, find_mistakes, &lint) == 0;
    totals_trace(&totals, trace);
    if (is_apart)
        pthread_join(thread, NULL);
    else
        find_mistakes(&lint);
    report_trace(report, trace, path, &totals, &lint.findings);
    findings_free(&lint.findings);
    if (job)
        imbalance_add(job, path, trace, &totals);
    totals_free(&totals);
    bool sound = trace_ok(trace, error);
    trace_close(trace);
    return sound;
}

static void summarise_job(struct report *report, char *const *paths, size_t count, struct error *error) {
    struct imbalance job = {0};
    report_open(report, "traces", '[');
    for (size_t i = 0; i < count && !error_is_set(error); i++) {
        report_open(report, NULL, '{');
        summarise(report, paths[i], &job, error);
        report_close(report, '}');
    }
    report_close(report, ']');
    imbalance_report(&job, report);
    imbalance_free(&job);
}

bool summary_print(char *const *paths, size_t count, FILE *out, bool json, struct error *error) {
    struct report report;
    report_start(&report, out, json);
    if (count == 1)
        summarise(&report, paths[0], NULL, error);
    else
        summarise_job(&report, paths, count, error);
    return report_finish(&report, error);
}

void summary_print_json(struct trace *trace, const char *name, FILE *out) {
    struct report report;
    struct totals totals;
    report_start(&report, out, true);
    totals_trace(&totals, trace);
    report_trace(&report, trace, name, &totals, NULL);
    totals_free(&totals);
    report_finish(&report, &trace->database.error);
}
