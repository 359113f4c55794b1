/* Records back into calls and objects. */
#include "core/api/print.h"
#include "core/model/stream.h"
#include "tests/core/unit.h"

struct fixture {
    struct stream *stream;
    struct buffer log;
};

static void on_returned(void *context, const struct stream_call *entry) {
    struct fixture *fixture = context;
    print_call(&fixture->log, &entry->call);
    buffer_printf(&fixture->log, " +%d\n", (int)entry->overlap);
}

static void start(struct fixture *fixture) {
    static const struct stream_handler HANDLER = {.returned = on_returned};
    *fixture = (struct fixture){.stream = stream_new(&HANDLER, fixture, true)};
}

static void finish(struct fixture *fixture) {
    stream_free(fixture->stream);
    buffer_free(&fixture->log);
}

static bool feed(struct fixture *fixture, enum record_type type, uint64_t call, const void *head, size_t size,
                 const struct value *values, size_t count) {
    struct buffer body = {0};
    buffer_append(&body, head, size);
    values_encode(&body, values, count);
    bool taken = stream_feed(fixture->stream, type, call, body.data, body.size);
    buffer_free(&body);
    return taken;
}

static bool enter(struct fixture *fixture, uint64_t call, uint16_t function, const struct value *inputs,
                  size_t count) {
    struct record_entry entry = {.function = function};
    return feed(fixture, RECORD_ENTRY, call, &entry, sizeof entry, inputs, count);
}

static bool leave(struct fixture *fixture, uint64_t call, cl_int status, uint64_t result) {
    struct record_exit record = {.call = call, .status = status};
    struct value output = value_id(result);
    return feed(fixture, RECORD_EXIT, 0, &record, sizeof record, &output, 1);
}

#define INPUTS(...) (struct value[]){__VA_ARGS__}, COUNT_OF(((struct value[]){__VA_ARGS__}))

TEST(calls_may_return_in_any_order_or_never) {
    struct fixture f;
    start(&f);
    for (uint64_t call = 1; call <= 3; call++)
        assert_true(enter(&f, call, API_clFinish, INPUTS(value_number(call))));
    assert_true(leave(&f, 3, CL_SUCCESS, 0) && leave(&f, 1, CL_INVALID_COMMAND_QUEUE, 0));
    assert_text(&f.log, "clFinish(command_queue=3) = CL_SUCCESS +0\n"
                        "clFinish(command_queue=1) = CL_INVALID_COMMAND_QUEUE +2\n");
    size_t cursor = 0;
    assert_int_equal(stream_next_open(f.stream, &cursor)->call.id, 2);
    assert_null(stream_next_open(f.stream, &cursor));
    finish(&f);
}

TEST(a_sub_buffer_keeps_its_parent_alive) {
    struct fixture f;
    start(&f);
    const struct objects *objects = stream_objects(f.stream);
    enter(&f, 1, API_clCreateBuffer,
          INPUTS(value_number(1), value_number(CL_MEM_READ_ONLY), value_number(4096)));
    leave(&f, 1, CL_SUCCESS, 7);
    enter(&f, 2, API_clCreateSubBuffer,
          INPUTS(value_number(7), value_number(0), value_number(CL_BUFFER_CREATE_TYPE_REGION),
                 value_list((uint64_t[]){1024, 512}, 2)));
    leave(&f, 2, CL_SUCCESS, 8);
    const struct memory *part = objects_memory(objects, 8);
    assert_true(part && part->root == 7 && part->offset == 1024 && part->size == 512 &&
                part->flags == CL_MEM_READ_ONLY);
    for (uint64_t id = 7; id <= 8; id++) {
        assert_non_null(objects_memory(objects, 7));
        enter(&f, id, API_clReleaseMemObject, INPUTS(value_number(id)));
        leave(&f, id, CL_SUCCESS, 0);
    }
    assert_int_equal(objects->memories.count, 0);
    finish(&f);
}

TEST(malformed_records_are_refused) {
    struct fixture f;
    start(&f);
    assert_false(leave(&f, 1, CL_SUCCESS, 0));
    assert_false(enter(&f, 1, API_COUNT, NULL, 0));
    assert_true(enter(&f, 1, API_clFinish, NULL, 0));
    assert_false(enter(&f, 1, API_clFinish, NULL, 0));
    assert_false(feed(&f, RECORD_DATA, 0, &(struct data){.size = 1}, sizeof(struct data), NULL, 0));
    assert_false(feed(&f, RECORD_NOTE, 0, "", 0, INPUTS(value_number(NOTE_COUNT))));
    assert_text(&f.log, "");
    finish(&f);
}

int main(void) {
    return RUN(CASE(calls_may_return_in_any_order_or_never), CASE(a_sub_buffer_keeps_its_parent_alive),
               CASE(malformed_records_are_refused));
}
