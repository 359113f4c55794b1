#include "replay/run/playback.h"

#include "replay/run/command_buffers.h"
#include "replay/run/dispatch.h"
#include "replay/run/driver_choice.h"
#include "replay/run/fine_grained.h"
#include "replay/run/followed_bytes.h"
#include "replay/run/launch_log.h"
#include "replay/run/memories.h"
#include "replay/run/pending_commands.h"
#include "replay/run/pointers.h"
#include "replay/run/printed.h"
#include "replay/run/probe.h"
#include "replay/run/simulator.h"
#include "replay/run/targets.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

enum { COMMIT_EVERY_CALLS = 1 << 16 };

static void forget_memory(void *context, uint64_t memory) {
    struct player *player = context;
    struct live *live = table_remove(&player->live[OBJECT_MEMORY], memory);
    if (live && live->as_memory.device_address)
        pointers_retire(player, memory);
    free(live ? live->as_memory.seen : NULL);
    free(live);
}

static void give_up(struct player *player, const struct step *step) {
    player_give_up(player, step->text);
}

static void follow_event(struct player *player, const struct step *step) {
    const struct live *event = player_find(player, OBJECT_EVENT, step->id);
    if (!event) {
        if (player->plan.walk.call.returned)
            player_give_up(player, "uses an object or memory that the replay does not have");
    } else if (step->kind == STEP_TRACK_EVENT) {
        pending_commands_track(player, event->handle);
    } else {
        player_wait(player, event->handle);
        pending_commands_poll(player);
    }
}

/* A wait that was put off is reported at its own call. */
static void wait_for_tracked(struct player *player, const struct step *step) {
    struct pass_report *report = player->report;
    if (step->id && !player->plan.is_at_call)
        report->call = step->id;
    report->overdue = step->never_ended && (step->id || !player->stopped);
    pending_commands_wait(player, step->id);
    pending_commands_poll(player);
    report->overdue = false;
}

static void finish_queue(struct player *player, const struct step *step) {
    const struct live *queue = player_find(player, OBJECT_QUEUE, step->id);
    player->report->overdue = step->never_ended && !player->stopped;
    if (queue && queue->references > 0)
        player_check_wait(player, clFinish(queue->handle));
    player->report->overdue = false;
}

static void run_step(struct player *player, const struct step *step) {
    static void (*const RUNNERS[])(struct player *, const struct step *) = {
        [STEP_CALL] = dispatch_call,
        [STEP_FAILED_CALL] = dispatch_call,
        [STEP_IMPOSSIBLE] = give_up,
        [STEP_TRACK_EVENT] = follow_event,
        [STEP_WAIT] = wait_for_tracked,
        [STEP_WAIT_FOR_EVENT] = follow_event,
        [STEP_FINISH] = finish_queue,
        [STEP_STORE] = fine_grained_store,
        [STEP_CHECK] = fine_grained_take_result,
        [STEP_RESTORE] = memories_restore,
    };
    RUNNERS[step->kind](player, step);
}

static void play(struct player *player) {
    struct pass_report *report = player->report;
    struct plan *plan = &player->plan;
    for (uint64_t calls = 0; !player->stopped && plan_next(plan);) {
        atomic_store_explicit(&report->call, plan->walk.call.id, memory_order_relaxed);
        atomic_store_explicit(&report->steps, report->steps + 1, memory_order_relaxed);
        EACH_STEP (step, plan)
            if (!player->stopped)
                run_step(player, step);
        if (!plan->is_at_call)
            continue;
        if (player->settings->timings)
            store_host_time(player->results, plan->walk.call.id,
                            player->invoked ? player->invoked : timing_now(),
                            player->invoked ? player->returned : 0);
        player->invoked = 0;
        if (++calls % COMMIT_EVERY_CALLS == 0 || (player->careful && plan->payloads.all.size))
            store_commit(player->results);
    }
    if (plan->is_at_gap) {
        report->call = plan->walk.call.id;
        player_stop(player, plan->walk.call.id - 1);
    }
}

static void finish(struct player *player) {
    bool is_probed = player->settings->probe && !player->stopped;
    player->stopped |= is_probed;
    plan_finish(&player->plan);
    EACH_STEP (step, &player->plan)
        if (player->report->ending == PASS_RUNNING)
            run_step(player, step);
    if (player->report->ending == PASS_RUNNING)
        pending_commands_wait(player, 0);
    if (is_probed)
        probe_take(player);
    launch_log_take(player);
    printed_take(player);
    followed_bytes_take(player);
    simulator_check(player);
}

static bool open_files(struct player *player, const char *results, struct error *error) {
    const struct pass_settings *settings = player->settings;
    if (!(player->trace = trace_open(settings->trace, error)) ||
        !(player->results = store_create(results, error)) ||
        (settings->earlier && !(player->earlier = trace_open(settings->earlier, error))) ||
        (settings->isolate_from && !(player->isolate_from = trace_open(settings->isolate_from, error))))
        return false;
    changes_widen_facts(settings->other_changes ? settings->other_changes : &settings->changes,
                        player->trace);
    if (player->isolate_from)
        player->isolate_from->fallback = player->trace;
    store_set(player->results, "fill", value_number(settings->fill));
    store_set(player->results, "start_ns", value_number(timing_now()));
    pointer_holders_find(&player->pointer_holders, player->trace);
    store_commit(player->results);
    /* Included files are written here, and nothing else of this machine's is to be found by a relative name.
     */
    return chdir(settings->folder) == 0 ||
           error_set(error, "cannot enter %s: %s", settings->folder, strerror(errno));
}

/* The process ends after this, so nothing is freed, and no driver is asked to shut down. */
void playback_run(const struct pass_settings *settings, const char *results, struct pass_report *report) {
    static struct player player;
    struct error error = {0};
    player = (struct player){
        .settings = settings, .report = report, .cl = inventory_loader(), .careful = settings->careful};
    /* Large transfers reuse their host memory, as the recorded program did. */
    mallopt(M_MMAP_THRESHOLD, 1 << 30);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    report->building = true;
    struct buffer devices = settings->devices;
    if (driver_choice_apply(&devices, settings->folder, &error) && open_files(&player, results, &error)) {
        simulator_prepare(&player);
        inventory_take(&player.inventory);
        targets_choose(&player);
        printed_start(&player, results);
        report->building = false;
        if (settings->runs_nothing)
            player_stop(&player, 0);
        plan_start(&player.plan, player.trace, &settings->changes,
                   settings->probe ? &settings->probe->cut : NULL);
        if (!settings->builds_all)
            plan_omit_unused_programs(&player.plan);
        report->unbuilt = player.plan.omitted_programs.count;
        report->checkpoint = trace_checkpoint(player.trace);
        command_buffers_start(&player);
        player.plan.on_destroy = forget_memory;
        player.plan.context = &player;
        play(&player);
        finish(&player);
        report->building = true;
        store_close(player.results, &error);
        trace_ok(player.trace, &error);
    }
    if (error_is_set(&error) || (player.isolate_from && !trace_ok(player.isolate_from, &error))) {
        report->ending = PASS_RUNNING; /* a damaged file is the cause of whatever else went wrong */
        player_refuse(&player, "%s", error.text);
    } else if (report->ending == PASS_RUNNING) {
        report->ending = PASS_DONE;
    }
}
