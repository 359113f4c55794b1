#include "layer/capture/additions.h"

#include "layer/state.h"

void additions_try(struct invocation *invocation, enum api_role role, uint64_t word,
                   bool (*is_spoiled)(struct invocation *invocation)) {
    struct addition *addition = invocation_alloc(invocation, sizeof *addition);
    if (!addition)
        return;
    *addition = (struct addition){role, invocation_word(invocation, role), .is_spoiled = is_spoiled};
    invocation_set(invocation, role, word);
    thread.addition = addition;
}

bool additions_withdraw(struct invocation *invocation) {
    const struct addition *addition = thread.addition;
    bool spoiled = addition->is_spoiled(invocation);
    thread.addition = NULL;
    if (spoiled) {
        invocation_set(invocation, addition->role, addition->original);
        invocation->call.status = CL_SUCCESS;
    } else if (addition->held) {
        addition->held(addition->held_program, addition->held_data);
    }
    return spoiled;
}
