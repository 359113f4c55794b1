/* Other forms of a call that mean the same, for drivers that lack the recorded one. */
#pragma once

#include "core/api/call.h"

/* Changes the call to the form that every driver of OpenCL 1.2 or later has. False if it has no such other
 * form. */
bool equivalents_make_portable(struct call *call);
