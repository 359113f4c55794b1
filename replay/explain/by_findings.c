/* The program's own mistakes, by lint and the sanitizer. One is the cause only if it reaches the result that
 * differs. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include "analysis/compare/data_flow.h"
#include "analysis/lint/lint.h"
#include "core/device/timing.h"
#include "schema/lookup.h"

#include <stdlib.h>
#include <sys/param.h>

/* Past this, Oclgrind gets no more launches. */
enum { SIMULATION_SECONDS = 35 };

static void sanitize(struct inquiry *inquiry) {
    struct sanitizer *sanitizer = &inquiry->sanitizer;
    struct findings *findings = &inquiry->explanation.traced.findings;
    struct error error = {0};
    uint64_t launch = inquiry->explanation.launch;
    struct pass_settings reference = pass_reference_settings(&inquiry->request.settings, inquiry->against);
    *sanitizer = (struct sanitizer){inquiry->trace, inquiry->request.settings,
                                    .launches.calls = {0, UINT64_MAX}, .findings = findings};
    sanitizer->deadline = MIN(inquiry->deadline, 1e-9 * (double)timing_now() + SIMULATION_SECONDS);
    sanitizer->simulates_only_suspects = inquiry->is_launch_exact;
    sanitizer->inputs = inquiry->against ? &reference : NULL;
    if (inquiry->against && (inquiry->failed_build || inquiry->explanation.verdict == VERDICT_HUNG))
        sanitizer->settings = reference;
    if (launch)
        buffer_append(&sanitizer->suspects, &launch, sizeof launch);
    trial_show_progress("checking the kernels");
    if (trial_time_left(inquiry) <= 0)
        remarks_printf(&findings->unchecked, "the kernels, for lack of time");
    else if (!sanitizer_run(sanitizer, &error))
        remarks_printf(&findings->unchecked, "the kernels: %.*s", (int)strcspn(error.text, "\n"), error.text);
    sanitizer->inputs = NULL;
    sanitizer->settings = inquiry->request.settings;
    buffer_free(&reference.devices);
}

static bool is_of_sanitizer(const struct finding *finding) {
    return finding->rule >= FINDING_OUT_OF_BOUNDS && finding->severity == SEVERITY_ERROR;
}

/* The sanitizer sees one launch of a kernel, and the others have the same mistake. */
static const struct finding *find_upstream(struct inquiry *inquiry) {
    struct database *database = &inquiry->trace->database;
    struct table involved = {0};
    EACH_FINDING (item, &inquiry->explanation.traced.findings) {
        sqlite3_stmt *row = is_of_sanitizer(*item)
                                ? DATABASE_SQL(database, "SELECT call_id FROM launches WHERE kernel = ?",
                                               value_text((*item)->kernel))
                                : NULL;
        while (database_step(database, row))
            if (!table_get(&involved, sqlite3_column_int64(row, 0)))
                table_put(&involved, sqlite3_column_int64(row, 0), *item);
    }
    const struct finding *found =
        involved.count ? data_flow_suspect(inquiry->trace, &involved, &inquiry->difference->result) : NULL;
    table_free(&involved, NULL);
    return found;
}

/* A stray write can reach any object, and can end the run at any later time. */
static const struct finding *find_stray_write(struct inquiry *inquiry) {
    const struct finding *write = NULL;
    EACH_FINDING (item, &inquiry->explanation.traced.findings)
        if (!write && (*item)->rule == FINDING_OUT_OF_BOUNDS && (*item)->memory &&
            (*item)->call <= inquiry->difference->call)
            write = *item;
    if (!write)
        return NULL;
    struct trial trial;
    struct pass_settings *settings = &inquiry->request.settings;
    settings->checks = (struct launch_checks){&inquiry->sanitizer.launches, .guard = FILL_FIRST};
    trial_start(&trial, inquiry);
    trial_run(&trial, inquiry);
    settings->checks = (struct launch_checks){0};
    return trial_end(&trial, inquiry, "guard_zones", "put guard zones around every buffer") ? write : NULL;
}

static const struct finding *find_cause(struct inquiry *inquiry) {
    const struct difference *first = inquiry->difference;
    char *kernel = lookup_kernel_name(inquiry->trace, inquiry->explanation.launch);
    const struct finding *of_host = NULL, *of_kernel = NULL, *gravest = NULL;
    EACH_FINDING (item, &inquiry->explanation.traced.findings) {
        const struct finding *f = *item;
        bool is_shown = f->severity == SEVERITY_ERROR ||
                        (first && (first->cause == CAUSE_UNORDERED ||
                                   (f->rule == FINDING_UNORDERED_ACCESS && first->cause == CAUSE_VARIES)));
        if (!gravest && f->severity == SEVERITY_ERROR)
            gravest = f;
        if (!of_host && first && first->rule && is_shown && f->call == first->rule_call &&
            !strcmp(first->rule, finding_rule_name(f->rule)))
            of_host = f;
        if (!of_kernel && kernel && is_of_sanitizer(f) && f->kernel && !strcmp(f->kernel, kernel))
            of_kernel = f;
        if (!of_host && first && first->cause == CAUSE_DEPENDS_ON_UNWRITTEN &&
            f->rule == FINDING_NEVER_WRITTEN && f->memory == first->unwritten_memory &&
            f->severity == SEVERITY_ERROR)
            of_host = f;
    }
    free(kernel);
    if (!first)
        return inquiry->failed_build ? NULL : gravest;
    if (of_host || (of_kernel && inquiry->is_launch_exact))
        return of_host ? of_host : of_kernel;
    const struct finding *upstream =
        first->deviation.count && (!inquiry->is_launch_exact || first->cause != CAUSE_VALUE)
            ? find_upstream(inquiry)
            : NULL;
    return upstream ? upstream : of_kernel && !first->deviation.count ? of_kernel : find_stray_write(inquiry);
}

bool by_findings(struct inquiry *inquiry) {
    struct explanation *explanation = &inquiry->explanation;
    trial_show_progress("checking the host program");
    lint_trace(&explanation->traced.findings, inquiry->trace, &(struct lint_request){0});
    sanitize(inquiry);
    waivers_apply((struct waivers){inquiry->request.tolerance.file, explanation->traced.path,
                                   inquiry->sanitizer.device},
                  inquiry->trace, &explanation->traced.findings);

    const struct difference *first = inquiry->difference;
    const struct finding *finding = find_cause(inquiry);
    if (!finding && first && first->cause == CAUSE_DEPENDS_ON_UNWRITTEN) {
        explanation->launch = first->unwritten_launch ? first->unwritten_launch : explanation->launch;
        trial_list(inquiry, "fill", "put other bytes in new memory", EXPERIMENT_REMAINS,
                   "the result changes with them");
        return inquiry_conclude(inquiry, finding_rule_name(FINDING_UNINITIALISED), BLAME_PROGRAM,
                                "Write or fill all of the object before it is read.",
                                "The result changes with the bytes that new memory happens to hold.");
    }
    if (!finding)
        return false;
    explanation->launch = lookup_kernel_id(inquiry->trace, finding->call) ? finding->call : 0;
    explanation->line = (struct source_line){finding->source_line, .file = finding->source_file};
    snprintf(explanation->line.text, sizeof explanation->line.text, "%s",
             finding->source_text ? finding->source_text : "");
    return inquiry_conclude(inquiry, finding_rule_name(finding->rule), BLAME_PROGRAM,
                            buffer_text(&finding->fix), "%s%s", buffer_text(&finding->message),
                            first ? "" : " It does not show in the results on this device.");
}
