#include "replay/sanitize/sanitizer.h"

#include "analysis/lint/image_uses.h"
#include "core/base/hash.h"
#include "core/recording/options.h"
#include "schema/lookup.h"

#include <stdlib.h>

struct finding *sanitizer_report(struct sanitizer *sanitizer, enum finding_rule rule, enum severity severity,
                                 uint64_t launch, uint64_t kind) {
    struct database *database = &sanitizer->trace->database;
    char *kernel = lookup_kernel_name(sanitizer->trace, launch);
    uint64_t key = hash_bytes((uint64_t[]){rule, kind, kernel ? hash_bytes(kernel, strlen(kernel)).low : 0},
                              3 * sizeof(uint64_t))
                       .low;
    uint64_t site = database_integer(
        database, DATABASE_SQL(database, "SELECT site FROM calls WHERE id = ?", value_number(launch)), 0);
    struct finding *earlier = findings_get(sanitizer->findings, key);
    struct finding *added =
        earlier
            ? NULL
            : findings_add(sanitizer->findings, key,
                           &(struct finding){rule, severity, launch, .place.site = site, .kernel = kernel});
    if (!added)
        free(kernel);
    return added;
}

bool sanitizer_run(struct sanitizer *sanitizer, struct error *error) {
    if (trace_options(sanitizer->trace) & OPTION_NO_DATA)
        return error_set(error, "%s was recorded with no_data, so its kernels cannot be run",
                         sanitizer->settings.trace);
    sanitizer->settings.quiet = true;
    sanitizer->lines = (struct source_lines){sanitizer->trace, .changes = &sanitizer->settings.changes};
    image_uses_check(sanitizer->findings, &sanitizer->lines, &sanitizer->launches);
    bool ran = device_checks_run(sanitizer, error);
    if (ran)
        simulated_checks_run(sanitizer);
    findings_finish(sanitizer->findings, sanitizer->trace);
    return ran && trace_ok(sanitizer->trace, error);
}

void sanitizer_free(struct sanitizer *sanitizer) {
    buffer_free(&sanitizer->suspects);
    free(sanitizer->device);
    table_free(&sanitizer->clean, NULL);
    table_free(&sanitizer->tried, NULL);
    source_lines_free(&sanitizer->lines);
}
