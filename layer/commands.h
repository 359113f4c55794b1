/* Gives each command an event, and collects its timing once it has ended. Nothing here waits. */
#pragma once

#include "layer/intercept.h"

/* Around the driver's call of any command: `invocation->event` is usable from the second to the third. */
void commands_before(struct invocation *invocation);
void commands_enqueued(struct invocation *invocation);
void commands_after(struct invocation *invocation);

/* Before the driver's call: adds an event of ours to the command's wait list, and takes the reference over.
 */
void commands_wait_for(struct invocation *invocation, cl_event event);

/* Sends the timings of the commands that have ended, and releases their events. */
void commands_collect(void);

/* The same, for the queues that have not been looked at for a while. Before a wait, asking costs some drivers
 * far more than after it. */
void commands_collect_old(int64_t now);

/* A reference of the layer's own to an event, which the program's queries do not count. */
void commands_hold(cl_event event);
void commands_let_go(cl_event event);

void commands_forget(void);
