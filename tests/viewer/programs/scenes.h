/* Programs that hold many small scenes, and play the one that their argument names. */
#pragma once

#include "tests/programs/common.h"

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(function) \
    { #function, function }

static inline int scenes_play(const struct scene *scenes, size_t count, int argc, char **argv) {
    size_t at = 0;
    while (argc == 2 && at < count && strcmp(scenes[at].name, argv[1]) != 0)
        at++;
    CHECK(argc == 2 && at < count);
    test_open();
    scenes[at].play();
    test_close();
    return 0;
}

/* The seed's values, always at the same address. */
static inline cl_uint *scene_values(cl_uint seed) {
    static cl_uint values[COUNT];
    test_fill(values, COUNT, seed);
    return values;
}

static inline void scene_upload_on(cl_command_queue queue, cl_mem buffer, cl_uint seed) {
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, scene_values(seed), NO_EVENTS));
}

static inline void scene_upload(cl_mem buffer, cl_uint seed) {
    scene_upload_on(cl.queue, buffer, seed);
}

/* Reads a buffer to an address that no other transfer has used, checks it, and returns that. */
static inline cl_uint *scene_read(cl_mem buffer, cl_uint seed, int steps) {
    static cl_uint places[8][COUNT];
    static size_t used;
    CHECK(used < LENGTH(places));
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, places[used], NO_EVENTS));
    test_expect(places[used], COUNT, seed, steps);
    return places[used++];
}

static inline cl_mem scene_half(cl_mem buffer, size_t which) {
    return MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                (&(cl_buffer_region){which * HALF, HALF}));
}

/* Uploads four chunks of 64 KiB, then the same with one value changed in each chunk that `changed` has a bit
 * for, and reads them back. */
static inline void scene_resend_chunks(unsigned changed) {
    enum { CHUNK = 65536 / sizeof(cl_uint) };
    static cl_uint values[4 * CHUNK], result[4 * CHUNK];
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, 0, sizeof values, NULL);
    test_fill(values, LENGTH(values), 1);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof values, values, NO_EVENTS));
    for (size_t i = 0; i < 4; i++)
        values[i * CHUNK + 7] += changed >> i & 1;
    cl_event event;
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, &event));
    CHECK(INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_WRITE_BUFFER);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof result, result, 1, &event, NULL));
    test_same(result, values, sizeof values);
}
