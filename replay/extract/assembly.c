#include "replay/extract/assembly.h"

#include "replay/extract/setup.h"

#include <inttypes.h>
#include <stdlib.h>

struct writing {
    const struct assembly *assembly;
    struct selection *selection;
    struct emitter emitter;
    struct walk walk;
    struct schedule schedule;
    const struct turn *turn;
    bool has_begun, has_ended; /* the range's first command has had its turn; its last has */
    struct call_payloads payloads;
    struct buffer bytes, text;
    uint64_t queue; /* that of the last command */
    struct error *error;
};

void assembly_print_origin(struct buffer *out, const struct assembly *assembly, const struct piece *piece,
                           bool after) {
    uint64_t recorded = (after ? piece->after : piece->before).recorded;
    if (!after && piece->is_omitted) {
        buffer_puts(out, piece->written ? "left out, since the results do not depend on it"
                                        : "nothing had written it");
        return;
    }
    if (recorded)
        buffer_printf(out, "%s%s%s", recorded < piece->size ? text_size(recorded).text : "",
                      recorded < piece->size ? " " : "", assembly->recorded_on);
    if (recorded < piece->size)
        buffer_printf(out, "%s%s", recorded ? ", the rest " : "",
                      after || piece->written ? assembly->replayed_on : "unwritten");
    if (!after && piece->unused)
        buffer_printf(out, "; %s left out, since the results do not depend on them",
                      text_size(piece->unused).text);
}

/* Only one queue has commands under way at any time. */
static void use_queue(struct writing *w, uint64_t queue) {
    if (w->queue && w->queue != queue)
        EMIT(&w->emitter, API_clFinish, 0, value_number(w->queue));
    setup_queue(&w->emitter, w->selection, w->queue = queue);
}

/* `piece` is NULL for a payload that is taken as it was recorded. */
static void label(struct writing *w, const struct memory *memory, const struct piece *piece, bool expected) {
    buffer_clear(&w->text);
    buffer_printf(&w->text, "%s %s: ", expected ? "expected" : "input",
                  memory_name(memory->kind, memory->id).text);
    if (piece)
        assembly_print_origin(&w->text, w->assembly, piece, expected);
    else
        buffer_puts(&w->text, w->assembly->recorded_on);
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
    SELECTION_EACH_PIECE (piece, w->selection) {
        if (piece->queue && piece->existed) {
            move_piece(w, piece, false);
            piece->upload = w->emitter.calls;
        }
    }
}

/* Loads a payload into `bytes`, and tells where it lies. */
static bool load(struct writing *w, const struct payload *payload, struct effect *effect) {
    return effects_of_payload(w->turn->effects, &w->walk.objects, &payload->data, effect) &&
           objects_memory(emit_objects(&w->emitter), payload->data.memory) &&
           trace_load(w->selection->trace, payload, &w->bytes);
}

static void settle(struct writing *w, const struct payload *payload, const struct effect *effect) {
    w->assembly->payload(w->assembly->context, &payload->data, effect, w->emitter.calls + 1,
                         (unsigned char *)w->bytes.data);
}

/* Initial contents, the host's stores, and what went through a map become plain transfers. */
static void transfer_payload(struct writing *w, const struct payload *payload) {
    struct effect effect;
    struct piece *piece =
        load(w, payload, &effect) ? selection_next_touched(w->selection, &effect, NULL) : NULL;
    if (!piece)
        return;
    use_queue(w, piece->queue);
    bool uploads = effect.access & ACCESS_WRITE;
    struct region moved = effect_in_object(&effect);
    label(w, effect.memory, NULL, !uploads);
    settle(w, payload, &effect);
    if (payload->data.role != DATA_INPUT || !memory_created_by(w->turn->call->function)) {
        emit_transfer(&w->emitter, piece->queue, effect.memory, &moved, uploads, w->bytes.data);
        return;
    }
    for (; piece; piece = selection_next_touched(w->selection, &effect, piece)) {
        struct region region = piece_region(piece);
        use_queue(w, piece->queue);
        emit_transfer(&w->emitter, piece->queue, &piece->root, &region, true, w->bytes.data + piece->offset);
    }
}

/* The call as it was, but blocking and with no events. */
static void repeat_command(struct writing *w) {
    struct call call = *w->turn->call;
    call_set(&call, ROLE_WAIT_LIST, VALUE_OF_NULL);
    call_set(&call, ROLE_EVENT, VALUE_OF_NULL);
    call_set(&call, ROLE_BLOCKING, value_number(CL_TRUE));
    call.returned = true;
    emit_call(&w->emitter, &call);
}

static void copy_or_fill(struct writing *w) {
    const struct call *call = w->turn->call;
    const struct effects *effects = w->turn->effects;
    struct effect effect;
    if (!effects->list.size || !region_size(&effects->destination.region))
        return;
    bool uploads = !effects->source.memory && call->function->operation == OP_COPY,
         downloads = !effects->destination.memory;
    const struct payload *payload = call_payloads_find(&w->payloads, uploads ? DATA_INPUT : DATA_RESULT, 0);
    bool loaded = (uploads || downloads) && payload && load(w, payload, &effect);
    use_queue(w, call_number(call, ROLE_QUEUE));
    if (loaded) {
        label(w, effect.memory, NULL, downloads);
        settle(w, payload, &effect);
        emit_data(&w->emitter, payload->data, w->bytes.data);
    }
    if (loaded || !(uploads || downloads))
        repeat_command(w);
    else if (uploads && trace_ok(w->selection->trace, w->error))
        error_set(w->error, "the trace lacks the bytes that call %" PRIu64 " uploads", call->id);
}

static void launch(struct writing *w) {
    use_queue(w, call_number(w->turn->call, ROLE_QUEUE));
    setup_arguments(&w->emitter, w->turn->effects->kernel);
    repeat_command(w);
}

static void fill_new(struct writing *w) {
    const struct memory *memory = objects_memory(&w->walk.objects, call_result(&w->walk.call));
    if (!memory || memory->parent || (memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return;
    struct effect whole = effect_on(memory, transfer_whole(memory), ACCESS_WRITE);
    for (struct piece *piece = NULL; (piece = selection_next_touched(w->selection, &whole, piece));)
        if (piece->queue)
            fill(w, piece);
}

/* The host's stores come when a call is entered, and all else when it runs. */
static void write_turn(struct writing *w) {
    const struct turn *turn = w->turn;
    const struct call *call = turn->call;
    bool runs =
        turn->runs && selection_has(w->selection, call) && !(turn->command && turn->command->cancelled);
    bool has_stores = w->has_begun && turn->is_entered,
         creates = w->has_begun && memory_created_by(call->function);
    enum api_operation operation = runs ? call->function->operation : OP_OTHER;
    if (!w->has_begun && !runs)
        return;
    if (!w->has_begun)
        upload_pieces(w);
    w->has_begun = true;
    w->has_ended = runs && call->id == w->selection->ran.last;
    if (creates)
        fill_new(w);
    call_payloads_load(&w->payloads, w->selection->trace, call->id);
    EACH_CALL_PAYLOAD (payload, &w->payloads) {
        uint64_t role = payload->data.role;
        if (role == DATA_STORE
                ? has_stores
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

/* A command that is held may still use what the program has released. */
static void on_destroy(void *writing, const struct memory *memory, uint64_t call) {
    struct writing *w = writing;
    (void)call;
    if (!schedule_holds_any(&w->schedule))
        setup_release(&w->emitter, memory);
}

static void write_ending(struct writing *w) {
    emit_call(&w->emitter, &(struct call){&api_functions[API_clFinish], .returned = !w->assembly->hangs,
                                          .inputs = {value_number(w->queue)}});
    w->queue = 0;
    SELECTION_EACH_PIECE (piece, w->selection)
        if (piece->after.bytes && !w->assembly->hangs &&
            objects_memory(emit_objects(&w->emitter), piece->root.id))
            move_piece(w, piece, true);
}

bool assembly_write(const struct assembly *assembly, const char *path, struct error *error) {
    struct selection *selection = assembly->selection;
    struct writing w = {assembly, selection, .error = error};
    if (!emit_start(&w.emitter, path, assembly->level, error))
        return false;
    setup_session(&w.emitter, selection, assembly->devices, assembly->hangs);
    walk_start(&w.walk, selection->trace, 0);
    walk_as_run(&w.walk, selection->fences);
    w.walk.objects.on_destroy = on_destroy;
    w.walk.objects.context = &w;
    while (!error_is_set(error) && !w.has_ended && (w.turn = walk_next_turn(&w.walk, &w.schedule))) {
        if (w.turn->is_entered &&
            (w.turn->call->function->operation != OP_RELEASE || !schedule_holds_any(&w.schedule)))
            setup_call(&w.emitter, selection, &w.walk);
        write_turn(&w);
    }
    write_ending(&w);
    walk_end(&w.walk);
    schedule_free(&w.schedule);
    call_payloads_free(&w.payloads);
    buffer_free(&w.bytes);
    buffer_free(&w.text);
    trace_ok(selection->trace, error);
    return emit_finish(&w.emitter, error);
}
