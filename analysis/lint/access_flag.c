#include "analysis/lint/rules.h"

static void take_turn(struct linting *lint, void *state, const struct turn *turn) {
    (void)state;
    EACH_EFFECT (effect, turn->effects) {
        const struct parameter_facts *facts = effect->argument ? effect->argument->facts : NULL;
        bool is_read_only = effect->memory->flags & CL_MEM_READ_ONLY;
        enum access forbidden = is_read_only                                ? ACCESS_WRITE
                                : effect->memory->flags & CL_MEM_WRITE_ONLY ? ACCESS_READ
                                                                            : 0;
        if (!facts || !(facts->possible & forbidden) ||
            (facts->address == CL_KERNEL_ARG_ADDRESS_CONSTANT && is_read_only))
            continue;
        bool is_sure = facts->seen & forbidden;
        struct occurrence occurrence = linting_occurrence(
            FINDING_ACCESS_FLAG, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING, turn, effect);
        occurrence.kind = effect->index;
        occurrence.spoils_outputs = true;
        struct finding *finding = linting_report(lint, &occurrence);
        if (!finding)
            continue;
        buffer_printf(&finding->message, "%s is %s, but %s %s%s%s it through %s. A device may %s.",
                      linting_memory_name(lint, effect->memory->id).text,
                      is_read_only ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY",
                      linting_call_name(lint, finding->call).text, is_sure ? "" : "may ",
                      is_read_only ? "write" : "read", is_sure ? "s" : "",
                      linting_argument_name(turn->effects->kernel, effect->index).text,
                      is_read_only ? "lose such writes" : "give it any bytes");
        buffer_puts(&finding->fix, "Create it with CL_MEM_READ_WRITE.");
    }
}

const struct lint_rule access_flag_rule = {.turn = take_turn};
