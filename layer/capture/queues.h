/* Hooks that turn profiling on in every queue, and hide that from the program. */
#pragma once

#include "layer/capture/invocation.h"

hook queues_before_create, queues_created, queues_property_set, queues_before_query, queues_queried;
