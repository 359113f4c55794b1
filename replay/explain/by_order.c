/* The order in which work-items run. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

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
