/* Event callbacks that the layer sets for itself. NVIDIA's driver can deadlock if an event has no reference
 * left when its callback returns, so each event is held until well after that. Any thread may call. */
#pragma once

#include "layer/state.h"

/* Calls `function`, inside the layer, once the event has ended. False if it never will. */
bool own_callbacks_set(cl_event event, void (*function)(void *data), void *data);

/* Lets go of the events whose callbacks have returned, since they keep their queues and contexts alive. */
void own_callbacks_release_events(void);

void own_callbacks_forget(void);
