#include "analysis/byte_walk.h"

#include <stdlib.h>
#include <sys/param.h>

static void on_destroy(void *context, const struct memory *memory, uint64_t call) {
    struct byte_walk *walk = context;
    (void)call;
    buffer_append(&walk->destroyed, &memory->id, sizeof memory->id);
}

void byte_walk_start(struct byte_walk *walk, struct trace *trace, size_t value_size) {
    *walk = (struct byte_walk){.bytes.value_size = value_size, .free_storage = free};
    walk_start_ahead(&walk->walk, trace);
    walk->walk.objects.on_destroy = on_destroy;
    walk->walk.objects.context = walk;
}

bool byte_walk_next(struct byte_walk *walk) {
    struct database *database = &walk->walk.trace->database;
    /* A command that is held may still use an object that the program has released. */
    if (!schedule_holds_any(&walk->schedule)) {
        BUFFER_EACH (const uint64_t, id, &walk->destroyed) {
            byte_map_forget(&walk->bytes, *id);
            void *kept = table_remove(&walk->storages, *id);
            if (kept)
                walk->free_storage(kept);
        }
        walk->destroyed.size = 0;
    }
    if (walk->bytes.failed)
        error_set(&database->error, "%s: out of memory", database->path);
    walk->turn = walk_next_turn(&walk->walk, &walk->schedule);
    walk->highest = MAX(walk->highest, walk->walk.call.id);
    return walk->turn;
}

void byte_walk_end(struct byte_walk *walk) {
    schedule_free(&walk->schedule);
    walk_end(&walk->walk);
    byte_map_free(&walk->bytes);
    table_free(&walk->storages, walk->free_storage);
    buffer_free(&walk->destroyed);
}

static bool is_at(const struct byte_walk *walk, uint64_t call, bool must_run) {
    return walk->turn && walk->turn->call->id == call && (walk->turn->runs || !must_run);
}

static struct byte_walk *go(struct byte_seeker *seeker, bool ahead, uint64_t call) {
    struct byte_walk *walk = &seeker->walks[ahead];
    bool is_past = call <= walk->highest && !is_at(walk, call, false) &&
                   (ahead ? !schedule_holds(&walk->schedule, call) : !seeker->as_run);
    if (is_past)
        byte_walk_end(walk);
    if (is_past || !walk->walk.trace) {
        byte_walk_start(walk, seeker->trace, seeker->value_size);
        if (seeker->as_run)
            walk_as_run(&walk->walk, (uint64_t[OVERTAKEN_FENCES]){0});
    }
    while (!is_at(walk, call, ahead)) {
        if (walk->turn && walk->turn->runs)
            seeker->apply(seeker->context, walk);
        if (!byte_walk_next(walk))
            break;
    }
    return walk;
}

struct byte_walk *byte_seeker_go(struct byte_seeker *seeker, uint64_t call) {
    struct byte_walk *walk = go(seeker, false, call);
    return !walk->turn || walk->turn->runs ? walk : go(seeker, true, call);
}

void byte_seeker_end(struct byte_seeker *seeker) {
    for (size_t i = 0; i < COUNT_OF(seeker->walks); i++)
        if (seeker->walks[i].walk.trace)
            byte_walk_end(&seeker->walks[i]);
}
