/* Vector clocks. Commands are strung on chains, each of which ends in the order of its steps. A set of
 * commands that have ended is then one step for each chain. The host has one such set, and a command's clock
 * holds only what the host's lacks. A chain that the host has seen end is used again. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"

/* A command's place on its chain. A zeroed one stands for the start of the program. */
struct moment {
    uint64_t step, chain;
};

/* Never changes, and is shared by count. NULL is the empty one. */
struct clock;

/* A zeroed struct is at the start. */
struct clocks {
    struct buffer chains, idle, merged;
    uint64_t steps;
    size_t busy; /* chains that the host has not seen end */
    bool failed; /* memory ran out */
};

/* Whether the host, or the clock, has the command as ended. */
bool clocks_ended(const struct clocks *clocks, const struct clock *clock, struct moment moment);

/* Adds to the next clock that clocks_finish_merge() gives. That one keeps only its newest 1024 chains, which
 * can lose order but never invents any. */
void clocks_merge(struct clocks *clocks, const struct clock *clock, struct moment moment);
struct clock *clocks_finish_merge(struct clocks *clocks);

/* Whether the moment is the last on a chain of this queue. */
bool clocks_can_follow(const struct clocks *clocks, struct moment moment, uint64_t queue);

/* The next moment on the chain of one that can be followed. */
struct moment clocks_follow(struct clocks *clocks, struct moment moment);

/* The moment of a command of this queue that comes after all of `clock`, on a chain that it finds for it. */
struct moment clocks_place(struct clocks *clocks, struct clock *clock, uint64_t queue);

/* The host has learned that the command has ended, and so has all of its clock. */
void clocks_tell_host(struct clocks *clocks, struct clock *clock, struct moment moment);

struct clock *clocks_share(struct clock *clock);
void clocks_drop(struct clock *clock);
void clocks_free(struct clocks *clocks);
