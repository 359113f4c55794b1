#include "replay/extract/script.h"

#include "replay/extract/setup.h"

#include <inttypes.h>
#include <stdlib.h>

struct writing {
    const struct script *script;
    struct plan *plan;
    struct emitter emitter;
    struct walk walk;
    struct call_payloads payloads;
    struct buffer bytes, text;
    uint64_t queue; /* that of the last command */
    struct error *error;
};

void script_print_origin(struct buffer *out, const struct script *script, const struct piece *piece,
                         bool after) {
    uint64_t recorded = (after ? piece->after : piece->before).recorded;
    if (!after && piece->is_omitted) {
        buffer_puts(out, piece->written ? "left out, since the results do not depend on it"
                                        : "nothing had written it");
        return;
    }
    if (recorded)
        buffer_printf(out, "%s%s%s", recorded < piece->size ? text_size(recorded).text : "",
                      recorded < piece->size ? " " : "", script->recorded_on);
    if (recorded < piece->size)
        buffer_printf(out, "%s%s", recorded ? ", the rest " : "",
                      after || piece->written ? script->replayed_on : "unwritten");
    if (!after && piece->unused)
        buffer_printf(out, "; %s left out, since the results do not depend on them",
                      text_size(piece->unused).text);
}

/* Only one queue has commands under way at any time. */
static void use_queue(struct writing *w, uint64_t queue) {
    if (w->queue && w->queue != queue)
        EMIT(&w->emitter, API_clFinish, 0, value_number(w->queue));
    setup_queue(&w->emitter, w->plan, w->queue = queue);
}

/* `piece` is NULL for a payload that is taken as it was recorded. */
static void label(struct writing *w, const struct memory *memory, const struct piece *piece, bool expected) {
    buffer_clear(&w->text);
    buffer_printf(&w->text, "%s %s: ", expected ? "expected" : "input",
                  memory_name(memory->kind, memory->id).text);
    if (piece)
        script_print_origin(&w->text, w->script, piece, expected);
    else
        buffer_puts(&w->text, w->script->recorded_on);
    EMIT(&w->emitter, API_cltape_mark, 0, value_text(buffer_text(&w->text)));
}

/* No byte of an extract is left to chance, so that its results are the same in every run. */
static void fill(struct writing *w, const struct piece *piece) {
    static const unsigned char PATTERN = FILL_FIRST;
    struct region region = piece_region(piece);
    use_queue(w, piece->queue);
    buffer_clear(&w->bytes);
    if (piece->root.kind == MEMORY_BUFFER)
        EMIT(&w->emitter, API_clEnqueueFillBuffer, 0, value_number(piece->queue),
             value_number(piece->root.id), value_bytes(&PATTERN, 1), value_number(1),
             value_number(piece->offset), value_number(piece->size), value_number(0));
    else if (buffer_reserve(&w->bytes, piece->size))
        emit_transfer(&w->emitter, piece->queue, &piece->root, &region, true,
                      memset(w->bytes.data, PATTERN, piece->size));
    else
        error_set(w->error, "out of memory");
}

static void move_piece(struct writing *w, const struct piece *piece, bool after) {
    struct region region = piece_region(piece);
    use_queue(w, piece->queue);
    label(w, &piece->root, piece, after);
    if (!after && piece->is_omitted)
        fill(w, piece);
    else
        emit_transfer(&w->emitter, piece->queue, &piece->root, &region, !after,
                      (after ? piece->after : piece->before).bytes);
}

static void upload_pieces(struct writing *w) {
    PLAN_EACH_PIECE (piece, w->plan) {
        if (piece->queue && piece->existed) {
            move_piece(w, piece, false);
            piece->upload = w->emitter.calls;
        }
    }
}

/* Loads a payload into `bytes`, and tells where it lies. */
static bool load(struct writing *w, const struct payload *payload, struct effect *effect) {
    return effects_of_payload(&w->walk, &payload->data, effect) &&
           objects_memory(emit_objects(&w->emitter), payload->data.memory) &&
           trace_load(w->plan->trace, payload, &w->bytes);
}

static void settle(struct writing *w, const struct payload *payload, const struct effect *effect,
                   uint64_t call) {
    w->script->payload(w->script->context, &payload->data, effect, call, (unsigned char *)w->bytes.data);
}

/* Initial contents, the host's stores, and what went through a map become plain transfers. */
static void transfer_payload(struct writing *w, const struct payload *payload) {
    struct effect effect;
    struct piece *piece = load(w, payload, &effect) ? plan_next_touched(w->plan, &effect, NULL) : NULL;
    if (!piece)
        return;
    use_queue(w, piece->queue);
    label(w, effect.memory, NULL, !effect.writes);
    settle(w, payload, &effect, w->emitter.calls + 1);
    if (payload->data.role != DATA_INPUT || !memory_created_by(w->walk.call.function)) {
        emit_transfer(&w->emitter, piece->queue, effect.memory, &effect.region, effect.writes, w->bytes.data);
        return;
    }
    for (; piece; piece = plan_next_touched(w->plan, &effect, piece)) {
        struct region region = piece_region(piece);
        use_queue(w, piece->queue);
        emit_transfer(&w->emitter, piece->queue, &piece->root, &region, true, w->bytes.data + piece->offset);
    }
}

/* The call as it was, but blocking and with no events. */
static void repeat_command(struct writing *w) {
    struct call call = w->walk.call;
    int waits = api_position(call.function, ROLE_WAIT_LIST),
        blocking = api_position(call.function, ROLE_BLOCKING);
    call.inputs[waits - 1] = value_number(0);
    call.inputs[waits] = call.inputs[waits + 1] = VALUE_OF_NULL;
    if (blocking >= 0)
        call.inputs[blocking] = value_number(CL_TRUE);
    call.returned = true;
    emit_call(&w->emitter, &call);
}

static void copy_or_fill(struct writing *w) {
    const struct call *call = &w->walk.call;
    struct payload payload = {0};
    struct transfer transfer;
    struct effect effect;
    if (!objects_transfer(&w->walk.objects, call, &transfer) || !region_size(&transfer.dst) ||
        !(transfer.src.memory || transfer.dst.memory))
        return;
    bool uploads = !transfer.src.memory && call->function->operation == OP_COPY,
         downloads = !transfer.dst.memory;
    bool loaded = (uploads || downloads) &&
                  trace_payload(w->plan->trace, call->id, uploads ? DATA_INPUT : DATA_RESULT, 0, &payload) &&
                  load(w, &payload, &effect);
    use_queue(w, call_number(call, ROLE_QUEUE));
    if (loaded)
        label(w, effect.memory, NULL, downloads);
    if (loaded || !(uploads || downloads))
        repeat_command(w);
    else if (uploads && trace_ok(w->plan->trace, w->error))
        error_set(w->error, "the trace lacks the bytes that call %" PRIu64 " uploads", call->id);
    if (loaded) {
        settle(w, &payload, &effect, w->emitter.calls);
        emit_data(&w->emitter, payload.data, w->bytes.data);
    }
    payload_free(&payload);
}

static void launch(struct writing *w) {
    const struct call *call = &w->walk.call;
    use_queue(w, call_number(call, ROLE_QUEUE));
    setup_arguments(&w->emitter, objects_kernel(&w->walk.objects, call_number(call, ROLE_KERNEL)));
    repeat_command(w);
}

static void fill_new(struct writing *w) {
    const struct memory *memory = objects_memory(&w->walk.objects, call_result(&w->walk.call));
    if (!memory || memory->parent || (memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return;
    struct effect whole = {memory, transfer_whole(memory), true};
    for (struct piece *piece = NULL; (piece = plan_next_touched(w->plan, &whole, piece));)
        if (piece->queue)
            fill(w, piece);
}

static void write_range_call(struct writing *w) {
    const struct call *call = &w->walk.call;
    enum api_operation operation = effects_is_work(call) ? call->function->operation : OP_OTHER;
    bool first = call->id == w->plan->range.first, creates = memory_created_by(call->function);
    if (first)
        upload_pieces(w);
    if (creates)
        fill_new(w);
    call_payloads_load(&w->payloads, w->plan->trace, call->id);
    EACH_CALL_PAYLOAD (payload, &w->payloads) {
        uint64_t role = payload->data.role;
        if (role == DATA_STORE
                ? !first
                : role <= DATA_RESULT && (creates || operation == OP_MAP || operation == OP_UNMAP))
            transfer_payload(w, payload);
    }
    if (operation == OP_LAUNCH)
        launch(w);
    else if (operation == OP_COPY || operation == OP_FILL)
        copy_or_fill(w);
    else if (call->function->id == API_cltape_mark)
        emit_call(&w->emitter, call);
}

static void on_destroy(void *writing, const struct memory *memory, uint64_t call) {
    struct writing *w = writing;
    if (call < w->plan->range.last)
        setup_release(&w->emitter, memory);
}

static void write_ending(struct writing *w) {
    emit_call(&w->emitter, &(struct call){&api_functions[API_clFinish], .returned = !w->script->hangs,
                                          .inputs = {value_number(w->queue)}});
    w->queue = 0;
    PLAN_EACH_PIECE (piece, w->plan)
        if (piece->after.bytes && !w->script->hangs &&
            objects_memory(emit_objects(&w->emitter), piece->root.id))
            move_piece(w, piece, true);
}

bool script_write(const struct script *script, const char *path, struct error *error) {
    struct plan *plan = script->plan;
    struct writing w = {script, plan, .error = error};
    if (!emit_start(&w.emitter, path, script->level, error))
        return false;
    setup_session(&w.emitter, script);
    plan_start_walk(plan, &w.walk);
    w.walk.objects.on_destroy = on_destroy;
    w.walk.objects.context = &w;
    while (!error_is_set(error) && walk_next(&w.walk) && w.walk.call.id <= plan->range.last) {
        setup_call(&w.emitter, script, &w.walk);
        if (w.walk.call.id >= plan->range.first)
            write_range_call(&w);
    }
    write_ending(&w);
    walk_end(&w.walk);
    call_payloads_free(&w.payloads);
    buffer_free(&w.bytes);
    buffer_free(&w.text);
    trace_ok(plan->trace, error);
    return emit_finish(&w.emitter, error);
}
