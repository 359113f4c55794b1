#include "replay/player.h"

#include "replay/extract/probe.h"
#include "replay/fine_grained.h"
#include "replay/flights.h"
#include "replay/issue.h"
#include "replay/pointers.h"
#include "replay/simulator.h"
#include "replay/targets.h"
#include "replay/waits.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum { COMMIT_EVERY_CALLS = 1 << 16 };

struct live *player_find(const struct player *player, enum api_object type, uint64_t id) {
    return table_get(&player->live[type], id);
}

struct live *player_add(struct player *player, enum api_object type, uint64_t id, void *handle) {
    struct live *live = player_alloc(player, sizeof *live);
    live->handle = handle;
    live->references = 1;
    table_put(&player->live[type], id, live);
    return live;
}

static void forget_memory(void *context, const struct memory *memory, uint64_t call) {
    struct player *player = context;
    (void)call;
    struct live *live = table_remove(&player->live[OBJECT_MEMORY], memory->id);
    player->fine_grained -= memory_is_fine_grained(memory) && live;
    free(live ? live->as_memory.seen : NULL);
    free(live);
}

/* What follows a gap cannot be judged. A file that a build lacks shows by itself, if it matters. */
static uint64_t first_gap(struct trace *trace) {
    return database_integer(
        &trace->database,
        DATABASE_QUERY(&trace->database,
                       "SELECT min(call) FROM t_gap WHERE call NOT IN (SELECT call FROM t_build)"),
        INT64_MAX);
}

/* A call that the driver did not get, such as a query, has a place in time but no duration. */
static void store_host_time(struct player *player) {
    int64_t *row = batch_add(&player->results->calls);
    int64_t start = player->invoked ? player->invoked : timing_now();
    memcpy(row,
           (int64_t[]){(int64_t)player->walk.call.id, BATCH_NULL, BATCH_NULL, start, BATCH_NULL,
                       player->invoked ? player->returned - start : BATCH_NULL, BATCH_NULL},
           7 * sizeof *row);
    player->invoked = 0;
}

static void play(struct player *player) {
    struct pass_report *report = player->report;
    const struct call *call = &player->walk.call;
    uint64_t gap = first_gap(player->trace), steps = 0;
    const struct probe *probe = player->settings->probe;
    walk_start_ahead(&player->walk, player->trace);
    walk_as_run(&player->walk, (uint64_t[OVERTAKEN_FENCES]){gap, probe ? probe->before : 0});
    player->walk.objects.on_destroy = forget_memory;
    player->walk.objects.context = player;
    while (!player->stopped && walk_next(&player->walk)) {
        waits_before(player, call->id);
        atomic_store_explicit(&report->call, call->id, memory_order_relaxed);
        atomic_store_explicit(&report->steps, ++steps, memory_order_relaxed);
        if (call->id >= gap)
            player_stop(player, call->id - 1);
        if (player->stopped)
            break;
        call_payloads_load(&player->payloads, player->trace, call->id);
        fine_grained_apply_stores(player);
        if (probe_admits(player))
            issue_call(player, call);
        if (player->settings->timings)
            store_host_time(player);
        if (steps % COMMIT_EVERY_CALLS == 0 || (player->careful && player->payloads.all.size))
            store_commit(player->results);
    }
    probe_take(player);
    if (report->ending == PASS_RUNNING)
        waits_at_end(player);
    simulator_check(player);
}

static bool open_files(struct player *player, const char *results, struct error *error) {
    const struct pass_settings *settings = player->settings;
    if (!(player->trace = trace_open(settings->trace, error)) ||
        !(player->results = store_create(results, error)) ||
        (settings->isolate_from && !(player->isolate_from = trace_open(settings->isolate_from, error))))
        return false;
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
void player_run(const struct pass_settings *settings, const char *results, struct pass_report *report) {
    static struct player player;
    struct error error = {0};
    player = (struct player){
        .settings = settings, .report = report, .cl = inventory_loader(), .careful = settings->careful};
    /* Large transfers reuse their host memory, as the recorded program did. */
    mallopt(M_MMAP_THRESHOLD, 1 << 30);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    report->building = true;
    if (open_files(&player, results, &error)) {
        simulator_prepare(&player);
        inventory_take(&player.inventory);
        targets_choose(&player);
        report->building = false;
        if (settings->runs_nothing)
            player_stop(&player, 0);
        play(&player);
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
