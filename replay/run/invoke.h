/* Gives a prepared call to the driver. */
#pragma once

#include "replay/run/driver_call.h"

/* A command gets its event, and a new object its place among the live ones. */
handler invoke_call;

/* The same, and then status_check(). */
bool invoke_checked(struct player *player, struct driver_call *current);
