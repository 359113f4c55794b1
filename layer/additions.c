#include "layer/additions.h"

#include "layer/state.h"

void additions_try(struct invocation *invocation, enum api_role role, uint64_t word,
                   bool (*is_spoiled)(struct invocation *invocation)) {
    struct trial *trial = invocation_alloc(invocation, sizeof *trial);
    if (!trial)
        return;
    *trial = (struct trial){role, invocation_word(invocation, role), .is_spoiled = is_spoiled};
    invocation_set(invocation, role, word);
    thread.trial = trial;
}

bool additions_withdraw(struct invocation *invocation) {
    const struct trial *trial = thread.trial;
    bool spoiled = trial->is_spoiled(invocation);
    thread.trial = NULL;
    if (spoiled) {
        invocation_set(invocation, trial->role, trial->original);
        invocation->call.status = CL_SUCCESS;
    } else if (trial->held) {
        trial->held(trial->held_program, trial->held_data);
    }
    return spoiled;
}
