/* The order in which work-items run, and how they are grouped. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include "replay/run/driver_choice.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

enum { REPEATS = 3 };

static int by_word(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint32_t));
}

/* As when each work-item takes its place in the output from a counter. */
static bool is_permutation(const struct inquiry *inquiry) {
    const struct difference *first =
        inquiry->is_lone ? judgement_first_difference(inquiry->baseline.judgement) : inquiry->difference;
    const struct pass *reference = trial_baseline(inquiry, REFERENCE);
    struct trace *runs[] = {reference ? reference->results : inquiry->trace,
                            trial_baseline(inquiry, TESTED)->results};
    struct buffer words[SIDES] = {0};
    struct payload payload = {0};
    for (int side = 0; side < SIDES && first->deviation.count; side++)
        if (trace_payload(runs[side], first->result.call, first->result.role, first->result.index,
                          &payload) &&
            trace_load(runs[side], &payload, &words[side]) && words[side].size)
            qsort(words[side].data, BUFFER_COUNT(&words[side], uint32_t), sizeof(uint32_t), by_word);
    bool same = words[0].size && words[0].size == words[1].size &&
                !memcmp(words[0].data, words[1].data, words[0].size);
    payload_free(&payload);
    buffer_free(&words[REFERENCE]);
    buffer_free(&words[TESTED]);
    return same;
}

bool by_variation(struct inquiry *inquiry) {
    if (inquiry_has_failure(inquiry))
        return false;
    bool varies = false, has_atomics = inquiry->facts && (inquiry->facts->uses & USES_ATOMICS);
    enum experiment_outcome outcome = EXPERIMENT_NOT_RUN;
    for (int i = 0; i < (has_atomics ? REPEATS : 1) && !varies; i++) {
        struct trial trial;
        trial_start(&trial, inquiry);
        trial_run(&trial, inquiry);
        varies = trial.has_changed[REFERENCE] || trial.has_changed[TESTED];
        outcome = trial.outcome;
        trial_end(&trial, inquiry, NULL, NULL);
    }
    varies |= inquiry->difference->cause == CAUSE_VARIES;
    trial_list(inquiry, "repeat", "run it again, with no change", outcome,
               varies ? "the result varies from run to run" : NULL);
    bool is_reordered = has_atomics && is_permutation(inquiry);
    if (has_atomics)
        trial_list(inquiry, "any_order", "compare the output's values in any order",
                   is_reordered ? EXPERIMENT_REMOVES : EXPERIMENT_REMAINS, NULL);
    if (has_atomics &&
        (is_reordered || (varies && table_get(&inquiry->sanitizer.clean, inquiry->explanation.launch))))
        return inquiry_conclude(inquiry, "order_of_atomics", BLAME_NOBODY,
                                "Do not rely on that order: sort the output, or add up in a fixed order.",
                                "The result depends on the order in which work-items reach an atomic "
                                "operation, which OpenCL leaves open.");
    /* Any experiment could seem to remove such a difference, by chance. */
    return varies && inquiry_conclude(inquiry, "unknown", BLAME_UNKNOWN,
                                      "Look for a race: `cltape sanitize --calls` checks other launches, and "
                                      "`cltape replay --repeat` names the kernels that vary.",
                                      "The result varies from run to run on one device, and no check found a "
                                      "race or an unwritten value that reaches it.");
}

/* The largest power of two up to `most` that divides a size. */
static uint64_t divisor(uint64_t size, uint64_t most) {
    while (size % most)
        most /= 2;
    return most;
}

static void run_with_size(struct trial *trial, struct inquiry *inquiry, const char *rule,
                          const char *device) {
    trial_start(trial, inquiry);
    trial->devices[TESTED] = device;
    for (int side = 0; side < SIDES; side++)
        buffer_append(&trial->changes[side].local_sizes, &rule, sizeof rule);
    trial_run(trial, inquiry);
}

/* A size that only cures one compiler shows nothing against the program. So the reference's result has to
 * change with it too, or for a recording Oclgrind's. */
static bool depends_on_size(struct inquiry *inquiry, char rules[][256]) {
    struct trial trials[2];
    int side = inquiry->against ? REFERENCE : TESTED;
    for (int i = 0; i < 2; i++)
        run_with_size(&trials[i], inquiry, rules[i], inquiry->against ? NULL : driver_choice_oclgrind());
    const struct pass *a = checked_replay_pass(&trials[0].replay, side),
                      *b = checked_replay_pass(&trials[1].replay, side);
    bool depends =
        a && b && a->results && b->results && (!pass_same_results(a, b) || trials[0].has_changed[REFERENCE]);
    for (int i = 0; i < 2; i++)
        trial_end(&trials[i], inquiry, NULL, NULL);
    return depends;
}

bool by_work_groups(struct inquiry *inquiry) {
    static const uint64_t SIZES[] = {16, 1, 64, 256, 32, 128, 8, 512, 1024, 2048, 4096};
    static char rules[COUNT_OF(SIZES)][256];
    struct database *database = &inquiry->trace->database;
    sqlite3_stmt *row = DATABASE_SQL(
        database, "SELECT kernel, global_size ->> 0, local_size ISNULL FROM launches WHERE call_id = ?",
        value_number(inquiry->explanation.launch));
    if (inquiry->failed_build || !database_step(database, row))
        return false;
    bool is_free = sqlite3_column_int(row, 2) || inquiry->request.settings.changes.local_sizes.size,
         uses_groups = inquiry_kernel_uses(inquiry, USES_WORK_GROUP);
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        snprintf(rules[i], sizeof rules[i], "%s=%" PRIu64, sqlite3_column_text(row, 0),
                 divisor(sqlite3_column_int64(row, 1), SIZES[i]));
    if (!is_free || !uses_groups) {
        trial_list(inquiry, "work_group_size", "another work-group size", EXPERIMENT_NOT_RUN,
                   uses_groups ? "the program fixes it" : "the kernel cannot tell its size");
        return false;
    }
    /* Against a recording, only the size that its device chose can agree. */
    for (size_t i = 0, count = inquiry->against ? 2 : COUNT_OF(SIZES); i < count; i++) {
        struct trial trial;
        char change[sizeof rules[i] + 32];
        snprintf(change, sizeof change, "--local-size %.255s", rules[i]);
        run_with_size(&trial, inquiry, rules[i], NULL);
        if (trial_end(&trial, inquiry,
                      trial.outcome == EXPERIMENT_REMOVES || i + 1 == count ? "work_group_size" : NULL,
                      change))
            return depends_on_size(inquiry, rules) &&
                   inquiry_conclude(inquiry, "work_group_size", BLAME_PROGRAM,
                                    "Pass a local size to the launch, and state it with "
                                    "reqd_work_group_size; or let the kernel work with any.",
                                    "The kernel's result depends on the size of its work-groups, which the "
                                    "two sides choose differently.");
    }
    return false;
}
