/* What the layer adds to a call, a build option or a queue's flag, must not change how it ends. So such a
 * call is tried out: the program's callbacks are held back, and if the addition spoils it, it is made again
 * without. */
#pragma once

#include "layer/capture/invocation.h"

struct addition {
    enum api_role role;
    uint64_t original; /* the program's own argument */
    bool (*is_spoiled)(struct invocation *invocation);

    /* A callback that the driver made meanwhile. */
    void(CL_CALLBACK *held)(cl_program program, void *data);
    cl_program held_program;
    void *held_data;
};

/* For a `before` hook: gives the driver `word` in place of an argument. */
void additions_try(struct invocation *invocation, enum api_role role, uint64_t word,
                   bool (*is_spoiled)(struct invocation *invocation));

/* After the driver's call with an addition. Returns whether to make it again, as the program did. */
bool additions_withdraw(struct invocation *invocation);
