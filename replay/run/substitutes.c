#include "replay/run/substitutes.h"

#include "analysis/plan/equivalents.h"
#include "replay/run/invoke.h"

void substitutes_if_lacking(struct player *player, struct driver_call *current) {
    const char *lacking = current->call.function->name;
    if (!current->target && equivalents_make_portable(&current->call)) {
        player_adapted(player, "the device lacks %s: %s stands in", lacking, current->call.function->name);
        driver_call_prepare(player, current);
    }
}

void substitutes_portable(struct player *player, struct driver_call *current) {
    if (!(current->call.function->flags & API_COMMAND))
        substitutes_if_lacking(player, current);
    else if (player->version >= 120 && equivalents_make_portable(&current->call))
        driver_call_prepare(player, current);
    invoke_checked(player, current);
}

void substitutes_hint(struct player *player, struct driver_call *current) {
    const struct api_function *function = current->call.function;
    bool lacks_platform =
        function->id == API_clUnloadPlatformCompiler && !*driver_call_word(current, ROLE_SUBJECT);
    if (!player->report->same_device || lacks_platform) {
        player_adapted(player, "%s changes no result, and is left out", function->name);
        if (!(function->flags & API_COMMAND))
            return;
        driver_call_become(player, current, API_clEnqueueMarkerWithWaitList);
    }
    invoke_checked(player, current);
}
