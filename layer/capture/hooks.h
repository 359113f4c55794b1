/* Which hooks each function has. */
#pragma once

#include "layer/capture/invocation.h"

/* `before` runs after the entry is recorded, and `after` before the exit is, whether or not the call
 * succeeded. Either may be NULL. */
struct hooks {
    hook *before, *after; /* the driver's call */
    hook *ahead,
        *returned; /* before the call's entry is recorded, and after its exit: for calls that it implies */
};

const struct hooks *hooks_of(const struct api_function *function);

/* In a forked child: drops what was seen of the parent, and any lock that another thread held. */
void hooks_forget(void);
