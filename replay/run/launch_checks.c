#include "replay/run/launch_checks.h"

#include "replay/run/guard_zones.h"
#include "replay/run/non_finite.h"

static void finish_queues(struct player *player) {
    const struct live *queue;
    for (size_t cursor = 0; (queue = table_next(&player->live[OBJECT_QUEUE], &cursor));)
        if (queue->references > 0)
            player_check_wait(player, clFinish(queue->handle));
    player->report->suspects = player->stopped;
}

/* What it may write in the zones would be laid to a later launch. */
static void pass_over(struct player *player) {
    const struct effects *effects = plan_effects(&player->plan);
    player->report->unchecked_launches++;
    EACH_EFFECT (effect, effects) {
        struct live *root = player_find(player, OBJECT_MEMORY, effect->region.memory);
        if (root && (effect->access & ACCESS_WRITE))
            root->as_memory.is_guard_unsure = true;
    }
}

void launch_checks_run(struct player *player, struct driver_call *current, handler *handle) {
    const struct launch_checks *checks = &player->settings->checks;
    const struct kernel *kernel = current->call.function->operation == OP_LAUNCH && current->queue
                                      ? objects_launched(&player->plan.walk.objects, &player->plan.walk.call)
                                      : NULL;
    bool is_checked = kernel && !plan_may_hold_commands(&player->plan);
    bool finds_nan = checks->finds_nan && !player->report->first_nan.launch;
    bool is_finite = is_checked && finds_nan &&
                     launch_filter_takes(checks->launches, kernel->name, current->call.id) &&
                     (finish_queues(player), non_finite_is_absent(player));
    handle(player, current);
    if (is_checked)
        finish_queues(player);
    else if (kernel)
        pass_over(player);
    if (player->stopped)
        return;
    if (is_finite)
        non_finite_check(player);
    else if (finds_nan && (current->call.function->flags & API_COMMAND))
        non_finite_forget(player);
    if (!is_checked)
        return;
    const struct effects *effects = plan_effects(&player->plan);
    EACH_EFFECT (effect, effects)
        if (effect->access & ACCESS_WRITE)
            guard_zones_check(player, player_own_queue(current->queue->context), kernel, effect);
}
