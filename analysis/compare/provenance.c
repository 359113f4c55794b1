#include "analysis/compare/provenance.h"

void provenance_start(struct provenance_walk *walk, struct trace *trace) {
    *walk = (struct provenance_walk){.seen.value_size = sizeof(struct provenance)};
    byte_walk_start(&walk->walk, trace, sizeof(struct provenance));
}

static void look(struct provenance_walk *walk, const struct region *region, struct provenance *payload) {
    EACH_RUN (run, region) {
        EACH_SPAN (span, &walk->walk.bytes, region->memory, run.start, run.end) {
            const struct provenance *held = span.value;
            if (!held || held->kind != FROM_LAUNCH)
                continue;
            struct sighting_of_output sighting = {*held,
                                                  {span.start - span.origin, span.end - span.origin,
                                                   run.start - run.position - span.origin, payload}};
            payload->shows = held->call;
            walk->on_sight(walk->context, walk, &sighting);
            byte_map_put(&walk->seen, provenance_output(held), sighting.span);
        }
    }
}

static void apply_payloads(struct provenance_walk *walk, bool stores) {
    EACH_CALL_PAYLOAD (payload, &walk->payloads) {
        const struct data *data = &payload->data;
        struct provenance provenance = {FROM_PAYLOAD, data->call, walk->launches, data->role,
                                        .index = data->index};
        struct effect effect;
        if ((data->role == DATA_STORE) != stores ||
            !effects_of_payload(walk->walk.turn->effects, &walk->walk.walk.objects, data, &effect))
            continue;
        if (data_is_output(data->role))
            look(walk, &effect.region, &provenance);
        else
            byte_map_put_region(&walk->walk.bytes, &effect.region, &provenance);
    }
}

/* Bytes from the host stay unknown here: their payload follows. A colour would need a device. */
static void apply_write(struct provenance_walk *walk, const struct turn *turn, const struct effect *effect) {
    const struct value *pattern = call_input(turn->call, ROLE_PATTERN);
    struct provenance provenance = {turn->effects->kernel ? FROM_LAUNCH : FROM_UNKNOWN, turn->call->id,
                                    walk->launches, .index = effect->index};
    if (turn->effects->source.memory) {
        byte_map_copy(&walk->walk.bytes, &turn->effects->source.region, &effect->region);
        return;
    }
    if (value_size(pattern) && !(turn->call->function->flags & API_PIXELS)) {
        provenance.kind = FROM_PATTERN;
        provenance.pattern = walk->patterns.size;
        buffer_append(&walk->patterns, pattern->bytes, provenance.pattern_size = pattern->count);
    }
    if (turn->call->function->operation != OP_UNMAP && !walk->patterns.failed)
        byte_map_put_region(&walk->walk.bytes, &effect->region, &provenance);
}

static void run(struct provenance_walk *walk, const struct turn *turn) {
    EACH_EFFECT (effect, turn->effects)
        if (effect->access & ACCESS_WRITE)
            apply_write(walk, turn, effect);
    walk->launches += turn->effects->kernel != NULL;
    apply_payloads(walk, false);
}

const struct turn *provenance_next_launch(struct provenance_walk *walk) {
    if (walk->walk.turn)
        run(walk, walk->walk.turn);
    while (byte_walk_next(&walk->walk)) {
        const struct turn *turn = walk->walk.turn;
        const struct memory *made = memory_created_by(turn->call->function)
                                        ? objects_memory(&walk->walk.walk.objects, call_result(turn->call))
                                        : NULL;
        if (made && made->root == made->id)
            byte_map_put(&walk->walk.bytes, made->id,
                         (struct span){0, made->size,
                                       .value = &(struct provenance){FROM_NOTHING, .call = turn->call->id}});
        call_payloads_load(&walk->payloads, walk->walk.walk.trace, turn->call->id);
        if (turn->is_entered)
            apply_payloads(walk, true);
        if (!turn->runs || (turn->command && turn->command->cancelled))
            continue;
        if (turn->effects->kernel)
            return turn;
        run(walk, turn);
    }
    return NULL;
}

void provenance_end(struct provenance_walk *walk) {
    byte_walk_end(&walk->walk);
    byte_map_free(&walk->seen);
    buffer_free(&walk->patterns);
    call_payloads_free(&walk->payloads);
}
