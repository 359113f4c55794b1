/* Gives each command an event, and collects its timing once it has ended. Nothing here waits. */
#pragma once

#include "layer/capture/invocation.h"

/* Around the driver's call of any command: `invocation->event` is usable from the second to the third. */
void command_events_before(struct invocation *invocation);
void command_events_enqueued(struct invocation *invocation);
void command_events_after(struct invocation *invocation);

/* Before the driver's call: adds an event of ours to the command's wait list, and takes the reference over.
 */
void command_events_wait_for(struct invocation *invocation, cl_event event);

/* Sends the timings of the commands that have ended, and releases their events. */
void command_events_collect(void);

/* The same, for the queues that have not been looked at for a while. Before a wait, asking costs some drivers
 * far more than after it. */
void command_events_collect_old(int64_t now);

/* The same for the last time, from outside the layer: the driver may be about to go. */
void command_events_collect_last(void);

/* Whether any command has not been seen to end. Under no_device_timing that is known only with keep_last. */
bool command_events_any(void);

/* Flushes the queues that have such commands. No other thread may be inside a call. */
void command_events_flush(void);

/* A reference of the layer's own to an event, which the program's queries do not count. */
void command_events_hold(cl_event event);
void command_events_let_go(cl_event event);

void command_events_forget(void);
