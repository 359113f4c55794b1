/* Hooks that count user events, and hide the layer's references and profiling from queries of events. */
#pragma once

#include "layer/capture/invocation.h"

hook events_user_created, events_before_set, events_set, events_before_query, events_queried,
    events_before_profiling, events_profiled;

/* The program has released its last reference to an event. */
void events_released(struct object *event);
