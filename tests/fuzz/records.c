/* Records through the stream, the model of copies and the printers.
 * Input: for each record, its type in one byte, then its body as a piece. */
#include "core/api/print.h"
#include "core/model/skipped_copies.h"
#include "core/model/stream.h"
#include "tests/fuzz/fuzz.h"

#include <sqlite3.h>

struct run {
    struct stream *stream;
    struct buffer text;
};

static bool is_json(const struct buffer *text) {
    static sqlite3 *db;
    static sqlite3_stmt *valid;
    if (!db && sqlite3_open(":memory:", &db) == SQLITE_OK)
        sqlite3_prepare_v2(db, "SELECT json_valid(?)", -1, &valid, NULL);
    sqlite3_reset(valid);
    sqlite3_bind_text(valid, 1, text->data, (int)text->size, SQLITE_STATIC);
    return sqlite3_step(valid) == SQLITE_ROW && sqlite3_column_int(valid, 0);
}

static void require_round_trip(const struct value *values, size_t count) {
    struct buffer first = {0}, second = {0}, lists = {0};
    struct value again[API_MAX_PARAMETERS];
    values_encode(&first, values, count);
    REQUIRE(values_decode(first.data, first.size, again, count, &lists));
    values_encode(&second, again, count);
    REQUIRE(first.size == second.size && !memcmp(buffer_text(&first), buffer_text(&second), first.size));
    buffer_free(&first);
    buffer_free(&second);
    buffer_free(&lists);
}

static void print_launch(struct run *run, const struct call *call) {
    const struct objects *objects = stream_objects(run->stream);
    const struct kernel *kernel = objects_kernel(objects, call_number(call, ROLE_KERNEL));
    for (size_t i = 0; kernel && i < kernel->count; i++)
        argument_print(&run->text, &kernel->arguments[i],
                       objects_memory(objects, argument_memory(&kernel->arguments[i])));
    struct effects effects = {0};
    effects_find(&effects, objects, call);
    EACH_EFFECT (effect, &effects)
        if (effects.kernel)
            skipped_copies_print(
                &run->text, effect,
                skipped_copies_find(copies_model(stream_copies(run->stream)), effect->memory).state);
    effects_free(&effects);
}

static void require_inside(const struct objects *objects, const struct region *region) {
    const struct memory *memory = objects_memory(objects, region->memory);
    REQUIRE(!memory || region_fits(region, memory->size));
}

static void on_call(void *context, const struct stream_call *entry) {
    struct run *run = context;
    const struct call *call = &entry->call;
    require_round_trip(call->inputs, call->function->count);
    buffer_clear(&run->text);
    print_arguments_json(&run->text, call);
    REQUIRE(is_json(&run->text));
    print_call(&run->text, call);
    REQUIRE(!has_control_character(&run->text));

    struct transfer transfer;
    enum api_operation operation = call->function->operation;
    if (operation == OP_LAUNCH)
        print_launch(run, call);
    if (objects_transfer(stream_objects(run->stream), call, &transfer) && operation >= OP_COPY &&
        operation <= OP_MAP) {
        require_inside(stream_objects(run->stream), &transfer.src);
        require_inside(stream_objects(run->stream), &transfer.dst);
    }
}

static void on_copy(void *context, const struct copy *copy) {
    (void)context;
    REQUIRE(copy->wasted <= copy->bytes && direction_name(copy->direction));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct stream_handler HANDLER = {.returned = on_call, .copy = on_copy};
    struct run run = {0};
    run.stream = stream_new(&HANDLER, &run, true);
    uint64_t calls = 0;
    for (struct input input = {data, size}; input.left;) {
        uint8_t type;
        input_take(&input, &type, sizeof type);
        void *body = input_piece(&input, &size);
        stream_feed(run.stream, type, type == RECORD_ENTRY ? ++calls : 0, body, size);
        free(body);
    }
    const struct stream_call *open;
    for (size_t cursor = 0; (open = stream_next_open(run.stream, &cursor));)
        on_call(&run, open);
    stream_free(run.stream);
    buffer_free(&run.text);
    return 0;
}
