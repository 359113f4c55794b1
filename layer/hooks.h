/* What irregular functions need beyond their arguments and results. `before` hooks run after the entry is
 * recorded, and `after` hooks before the exit is, whether or not the call succeeded. */
#pragma once

#include "layer/intercept.h"

typedef void hook(struct invocation *invocation);

/* devices.c */
hook devices_platforms_found, devices_found, devices_context_created;

/* queues.c */
hook queues_before_create, queues_created, queues_property_set, queues_before_query, queues_queried;

/* events.c */
hook events_user_created, events_before_set, events_set, events_before_query, events_queried,
    events_before_profiling, events_profiled;

/* programs.c */
hook programs_source_created, programs_before_binary, programs_binary_created, programs_il_created,
    programs_queried;

/* builds.c */
hook builds_before, builds_after, builds_before_query, builds_before_argument_query;

/* kernels.c */
hook kernels_created, kernels_argument_set, kernels_exec_info_set, kernels_before_launch, kernels_launched;

/* memories.c */
hook memories_created, memories_before_free;

/* transfers.c */
hook transfers_before, transfers_after, transfers_before_unmap, transfers_unmapped;

/* callbacks.c: puts a trampoline in place of the program's callback. */
hook callbacks_wrap;

/* Stores the log of a build that has ended, and makes the program known if a link is still returning it. */
struct build;
void builds_ended(struct build *build, cl_program program);

/* The program has released its last reference to an event. */
void events_released(struct object *event);

/* In a forked child: forget what was seen, and any lock that another thread held. */
void programs_forget(void);
void builds_forget(void);
void devices_forget(void);
