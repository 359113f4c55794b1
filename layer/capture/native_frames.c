#include "layer/capture/native_frames.h"

#include "layer/state.h"

#include <stdlib.h>
#include <unwind.h>

/* Unwinding takes a microsecond for each frame. So a thread remembers where the return addresses of its
 * recent stacks lie: if the same addresses are in the same places, it is the same stack. */
enum { SETS = 32, WAYS = 4 };

struct unwound {
    uint64_t site, frame;
    size_t count;
    struct slot {
        const volatile uint64_t *place;
        uint64_t address;
    } slots[MOST_FRAMES];
};

struct recent {
    struct unwound stacks[SETS][WAYS];
    unsigned next;
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data) {
    struct unwound *stack = data;
    uint64_t address = _Unwind_GetIP(context);
    if (address && (stack->count || address == stack->site))
        stack->slots[stack->count++] = (struct slot){(const uint64_t *)_Unwind_GetCFA(context) - 1, address};
    return stack->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Where a processor keeps return addresses elsewhere, no stack ever is. */
__attribute__((no_sanitize("address"))) static bool is_current(const struct unwound *stack, uint64_t site) {
    bool same = stack->site == site && stack->frame == thread.caller_frame && stack->count;
    for (size_t i = 0; same && i < stack->count; i++)
        same = *stack->slots[i].place == stack->slots[i].address;
    return same;
}

void native_frames_take(struct frames *frames, uint64_t site) {
    struct recent *recent =
        thread.recent_stacks ? thread.recent_stacks : (thread.recent_stacks = calloc(1, sizeof *recent));
    frames->count = 0;
    if (!recent)
        return;
    struct unwound *set = recent->stacks[((site + thread.caller_frame) * 0x9E3779B97F4A7C15U >> 32) % SETS],
                   *stack = set;
    while (stack < set + WAYS && !is_current(stack, site))
        stack++;
    if (stack == set + WAYS) {
        stack = &set[recent->next++ % WAYS];
        stack->site = site;
        stack->frame = thread.caller_frame;
        stack->count = 0;
        _Unwind_Backtrace(add_frame, stack);
    }
    for (; frames->count < stack->count; frames->count++)
        frames->sites[frames->count] = stack->slots[frames->count].address;
}
