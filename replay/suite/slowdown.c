#include "replay/suite/slowdown.h"

#include "analysis/compare/kernel_times.h"
#include "core/base/text.h"

/* Less than this is the noise of starting a launch. */
#define LEAST_GROWTH_NS 50000.0

void slowdown_check(struct checked_replay *replay, struct trace *trace, double factor) {
    struct buffer runs = {0}, text = {0};
    struct outcome reference = {0};
    BUFFER_EACH (const struct pass, pass, &replay->reference)
        buffer_append(&runs, &pass->results, sizeof(struct trace *));
    if (!runs.size)
        buffer_append(&runs, &trace, sizeof(struct trace *));
    kernel_times_measure_spread(
        &reference, trace,
        &(struct side){BUFFER_ITEMS(&runs, struct trace *), .count = BUFFER_COUNT(&runs, struct trace *)});

    const struct buffer *spreads = &replay->judgement->outcome.spreads;
    for (size_t i = 0; i < BUFFER_COUNT(spreads, struct spread) && spreads->size == reference.spreads.size;
         i++) {
        const struct spread *now = BUFFER_ITEMS(spreads, struct spread) + i,
                            *then = BUFFER_ITEMS(&reference.spreads, struct spread) + i;
        buffer_clear(&text);
        if (then->median_ns <= 0 || now->median_ns <= 0) {
            buffer_printf(&text, "a side has no device times for %s, so --max-slowdown cannot judge it",
                          now->kernel);
            judgement_add_reason(replay->judgement, buffer_text(&text));
        } else if (now->median_ns > factor * then->median_ns &&
                   now->least_ns - then->most_ns > LEAST_GROWTH_NS) {
            uint64_t launch =
                database_integer(&trace->database,
                                 DATABASE_SQL(&trace->database,
                                              "SELECT call_id FROM launches WHERE kernel = ? AND program = ?",
                                              value_text(now->kernel), value_number(now->program)),
                                 0);
            buffer_printf(&text, "%s takes %s, which is %.2f times the reference's %s", now->kernel,
                          text_duration(now->median_ns).text, now->median_ns / then->median_ns,
                          text_duration(then->median_ns).text);
            judgement_add_failure(replay->judgement, CAUSE_SLOWER, launch, launch, now->kernel,
                                  buffer_text(&text));
        }
    }
    outcome_clear(&reference);
    buffer_free(&runs);
    buffer_free(&text);
}
