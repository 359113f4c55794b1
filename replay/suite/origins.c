#include "replay/suite/origins.h"

#include "analysis/compare/data_flow.h"
#include "schema/lookup.h"

#include <stdlib.h>

/* Each costs a walk through the trace. Later ones are taken to be like the last of their kernel. */
enum { MOST_TRACED = 64 };

/* With the reference's inputs, only a launch that is itself at fault still differs. */
static bool isolate(struct checked_replay_request request, struct trace *trace, struct buffer *listed) {
    struct checked_replay again;
    struct table faulty = {0};
    request.isolate = request.skips_fills = request.settings.quiet = true;
    request.repeat = 0;
    bool ran =
        checked_replay_run(&request, trace, &again) && judgement_verdict(again.judgement) <= VERDICT_DIFFER;
    BUFFER_EACH (const struct listed_difference, each, &again.judgement->outcome.listed)
        table_put(&faulty, each->launch, &faulty);
    BUFFER_EACH (struct listed_difference, each, listed)
        each->is_inherited = ran && each->launch && !table_get(&faulty, each->launch);
    table_free(&faulty, NULL);
    checked_replay_free(&again);
    return ran;
}

static const char *kernel_of(const struct listed_difference *listed) {
    return listed->kernel ? listed->kernel : "";
}

/* With nothing but the recording's results, one is inherited if it is made from the output of an earlier
 * launch that is known to be wrong. */
static void follow_data(struct trace *trace, struct buffer *listed) {
    static struct finding wrong;
    struct table earlier = {0};
    size_t traced = 0;
    struct listed_difference *first = BUFFER_ITEMS(listed, struct listed_difference);
    BUFFER_EACH (struct listed_difference, each, listed) {
        const struct listed_difference *like = each;
        table_remove(&earlier, each->launch);
        while (traced >= MOST_TRACED && like > first &&
               (like == each || strcmp(kernel_of(like), kernel_of(each)) != 0))
            like--;
        each->is_inherited = traced++ < MOST_TRACED
                                 ? earlier.count && data_flow_suspect(trace, &earlier, &each->result)
                                 : like->is_inherited;
        table_put(&earlier, each->launch, &wrong);
    }
    table_free(&earlier, NULL);
}

static int by_kernel(const void *first, const void *second) {
    const struct listed_difference *a = first, *b = second;
    int order = strcmp(kernel_of(a), kernel_of(b));
    return order ? order : (a->result.call > b->result.call) - (a->result.call < b->result.call);
}

void origins_find(const struct checked_replay_request *request, struct trace *trace,
                  struct judgement *judgement) {
    struct buffer *listed = &judgement->outcome.listed;
    if (!listed->size)
        return;
    bool can_isolate = request->against || lookup_has_payloads(trace, DATA_SNAPSHOT);
    if (!request->isolate && !(can_isolate && isolate(*request, trace, listed)))
        follow_data(trace, listed);
    qsort(listed->data, BUFFER_COUNT(listed, struct listed_difference), sizeof(struct listed_difference),
          by_kernel);
}
