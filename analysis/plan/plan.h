/* A trace as steps for one thread: the recorded calls in the order in which the driver got them, with the
 * waits and checks that a replay adds. `replay` runs the steps and `export --format c` prints them. A plan
 * needs no device: adapting it to one is the job of whoever runs it.
 *
 * A call that blocked while other calls went on is made without blocking. Its command is tracked, and waited
 * for at the place where the call returned. Errors are the trace's. */
#pragma once

#include "analysis/plan/changes.h"
#include "schema/call_payloads.h"
#include "schema/walk.h"

enum step_kind {
    STEP_CALL,           /* make `call` */
    STEP_FAILED_CALL,    /* `call` changed nothing: it failed, or never returned what it was to make */
    STEP_IMPOSSIBLE,     /* the current call cannot be made again; `text` goes on from its name */
    STEP_TRACK_EVENT,    /* track event `id` under the current call's id */
    STEP_WAIT,           /* for what is tracked under call `id`, or for all that is tracked if that is 0 */
    STEP_WAIT_FOR_EVENT, /* for event `id`, which may end in an error */
    STEP_FINISH,         /* queue `id` */
    STEP_STORE,          /* the host writes `payload` to `region` of a fine-grained allocation */
    STEP_CHECK,          /* the host finds `payload` there */
    STEP_RESTORE         /* an object gets all its contents from `payload`, as a checkpoint found them */
};

struct step {
    enum step_kind kind;
    bool is_tracked;  /* the command of `call`, under that call's id */
    bool never_ended; /* the recording does not show that this wait ends */
    uint64_t id;
    const char *text; /* the --local-size of a launch, or the --set-arg behind an argument; or NULL */
    const struct payload *payload;
    struct region region;     /* within the allocation, which is its `memory` */
    struct transfer transfer; /* of a copy or a map */
    struct call call;
};

/* A place at which a plan ends early. A zeroed struct is none. */
struct plan_cut {
    uint64_t before; /* what the host stored before this call is the last step */
    struct table
        omitted; /* by call: commands that a user event holds past the cut; markers take their place */
};

struct plan {
    struct walk walk;              /* at the current call, as it was recorded */
    struct call_payloads payloads; /* of that call */
    struct order order;
    struct buffer steps;
    bool is_at_call; /* the steps are those of the current call, not those that come before it */
    bool is_at_gap;  /* the plan has ended at a call that could not be recorded */

    /* If set, told when the program has no use left for a memory object or an allocation. */
    void (*on_destroy)(void *context, uint64_t memory);
    void *context;

    /* A plan has the commands of a command buffer as ordinary ones, unless this is set. It may be cleared at
     * any time. */
    bool keeps_command_buffers;

    struct table omitted_programs; /* by id: see plan_omit_unused_programs() */

    /* The rest is private. */
    const struct changes *changes;
    const struct plan_cut *cut;
    struct effects effects;
    struct buffer waits, kept_queues, argument_bytes, events;
    uint64_t gap, checkpoint, fine_grained;
    uint64_t numbers[DESC_COUNT];
    bool has_ended;
};

#define EACH_STEP(item, plan) BUFFER_EACH (const struct step, item, &(plan)->steps)

/* `changes` and `cut` may be NULL, and must outlive the plan. The struct must stay where it is. */
void plan_start(struct plan *plan, struct trace *trace, const struct changes *changes,
                const struct plan_cut *cut);

/* Leaves out the programs of which no kernel is launched, with all calls on them and on their kernels. A plan
 * does so by itself for a trace that lacks their sources. */
void plan_omit_unused_programs(struct plan *plan);

/* Replaces `steps` with the next few. False when no call is left. */
bool plan_next(struct plan *plan);

/* At any time: replaces `steps` with the last ones, which let all that was enqueued end as far as it can.
 * With a cut, they first set the user events that are unset. */
void plan_finish(struct plan *plan);

/* Those of the current call. */
const struct effects *plan_effects(struct plan *plan);

/* Whether a command may be waiting for a later call, so that no one may wait for it. */
static inline bool plan_may_hold_commands(const struct plan *plan) {
    return plan->order.unset_user_events;
}

/* Whether other calls were entered before the current one returned, if it ever did. */
static inline bool plan_overlaps(const struct plan *plan) {
    return !plan->walk.call.returned || plan->walk.overlap;
}

void plan_free(struct plan *plan);
