#include "layer/capture/quiet_moments.h"

#include "core/recording/ring.h"
#include "layer/capture/command_events.h"
#include "layer/capture/mappings.h"
#include "layer/capture/pending_reads.h"
#include "layer/state.h"

#include <unistd.h>

enum { PATIENCE_NS = 500000000, POLL_US = 100, NAP_MS = 10 };

/* While the commands under way come to their ends, only callbacks may make calls. */
enum gate { GATE_OPEN, GATE_CLOSING, GATE_CLOSED };

static _Atomic uint32_t gate;
static _Atomic int calls;
static _Atomic bool callback_came;

void quiet_moments_enter(void) {
    for (;;) {
        calls++;
        uint32_t state = gate;
        if (state == GATE_CLOSED && thread.in_callback)
            callback_came = true;
        if (state == GATE_OPEN || thread.holds_others || (state == GATE_CLOSING && thread.in_callback))
            return;
        calls--;
        ring_wait(&gate, state, NAP_MS);
    }
}

void quiet_moments_leave(void) {
    calls--;
}

static void set_gate(enum gate state) {
    gate = state;
    ring_wake(&gate);
}

/* Only the program can end these. */
static bool has_obstacle(void) {
    return layer.unset_user_events || !mappings_are_whole_writes();
}

static bool is_quiet(void) {
    callback_came = false;
    gate = GATE_CLOSED;
    if (calls > 1)
        return false;
    command_events_flush();
    command_events_collect();
    pending_reads_settle();
    return !command_events_any() && !pending_reads_any() && !has_obstacle();
}

bool quiet_moments_begin(void) {
    if (has_obstacle() || !atomic_compare_exchange_strong(&gate, &(uint32_t){GATE_OPEN}, GATE_CLOSING))
        return false;
    thread.holds_others = true;
    for (int64_t start = timing_now(); !is_quiet(); usleep(POLL_US)) {
        set_gate(GATE_CLOSING);
        if (has_obstacle() || timing_now() - start > PATIENCE_NS) {
            quiet_moments_end();
            return false;
        }
    }
    return true;
}

void quiet_moments_end(void) {
    thread.holds_others = false;
    set_gate(GATE_OPEN);
}

bool quiet_moments_hold_callback(void) {
    return callback_came;
}

void quiet_moments_forget(void) {
    gate = GATE_OPEN;
    calls = 0;
}
