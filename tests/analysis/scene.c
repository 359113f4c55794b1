/* scene KERNEL FLOW [OPTIONS]: runs one kernel, built with the options, and gets its output in one of several
 * ways. The output starts unwritten, and spans three chunks. Nothing is checked.
 * -DAT=N -DBY=K moves element N by K representable values. */
#include "tests/programs/common.h"

enum { ITEMS = 40000, SIZE = ITEMS * sizeof(float), WIDTH = 200 };

static const char source[] =
    "#ifndef AT\n"
    "#define AT 0\n"
    "#define BY 0\n"
    "#endif\n"
    "#define I get_global_id(0)\n"
    "#define MOVE (I == AT ? BY : 0)\n"
    "#define VALUE as_float(as_int(in[I] * 2) + MOVE)\n"
    "#define KERNEL(name, type) kernel void name(global const float *in, global type *out)\n"
    "typedef struct { float x, y; } pair;\n"
    "KERNEL(floats, float) { out[I] = VALUE; }\n"
    "KERNEL(vectors, float4) { ((global float *)out)[I] = VALUE; }\n"
    "KERNEL(integers, int) { out[I] = as_int(VALUE); }\n"
    "KERNEL(structs, pair) { ((global float *)out)[I] = VALUE; }\n"
    "KERNEL(accumulates, float) { out[I] += in[I]; }\n"
    "KERNEL(tests_leftovers, int) { out[I] = I < 16 ? out[I] == 0 : out[I] + 1; }\n"
    "KERNEL(leaves_tail, float) { if (I < 30000 + BY) out[I] = in[I]; }\n"
    "KERNEL(writes_nothing, float) { if (in[I] < 0) out[I] = 0; }\n"
    "KERNEL(writes_fill, uint) { out[I] = I / 8 == 9 && !BY ? 0xF9F9F9F9 : 1; }\n"
    "KERNEL(writes_fill_byte, uchar) { if (!MOVE) vstore4((uchar4)(1, 1, 1, 1), I, out);\n"
    "    else { out[4 * I] = out[4 * I + 2] = out[4 * I + 3] = 1; }\n"
    "    if (I == 9 && !MOVE) out[4 * I + 1] = 0xF9; }\n"
    "kernel void pixels(global const float *in, write_only image2d_t out) {\n"
    "    write_imagef(out, (int2)(I % 200, I / 200), (float4)(0, (100 + MOVE) / 255.0f, 0, 1));\n"
    "}\n";

static const char *kernel_name, *flow;
static cl_program program;
static sem_t turns[2];

static bool is_flow(const char *name) {
    return !strcmp(flow, name);
}

static cl_mem new_buffer(size_t size) {
    return MAKE(clCreateBuffer, cl.context, CL_MEM_READ_WRITE, size, NULL);
}

static void launch(cl_mem out, float start) {
    static float values[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        values[i] = start + (float)i;
    cl_kernel kernel = MAKE(clCreateKernel, program, kernel_name);
    cl_event done;
    test_set_buffers(kernel, MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, SIZE, values), out);
    test_launch(cl.queue, kernel, ITEMS, 0, NULL, &done);
    if (is_flow("polls"))
        test_poll(done);
}

static void *read_back(cl_mem buffer, size_t offset, size_t size) {
    static char bytes[SIZE + 2];
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, offset, size, bytes, NO_EVENTS));
    return bytes;
}

/* The two threads make the same calls with different data, one after the other. */
static void take_turn(size_t index) {
    sem_wait(&turns[index]);
    cl_mem out = new_buffer(SIZE);
    launch(out, 1 + (float)index);
    read_back(out, 0, SIZE);
    sem_post(&turns[!index]);
}

static void run_on_image(void) {
    static char pixels[SIZE];
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_mem image =
        MAKE(clCreateImage2D, cl.context, CL_MEM_WRITE_ONLY, &format, WIDTH, ITEMS / WIDTH, 0, NULL);
    launch(image, 1);
    CL(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[]){10, 20, 0}, (size_t[]){100, 100, 1}, 0, 0,
                          pixels, NO_EVENTS));
}

static void run_on_buffer(void) {
    cl_mem whole = new_buffer(2 * SIZE), out = whole;
    size_t origin = is_flow("sub_buffer") ? 4096 : 0;
    if (origin)
        out = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                   &(cl_buffer_region){origin, SIZE});
    launch(out, 1);
    if (is_flow("reads_start_first"))
        read_back(out, 0, 64);
    if (is_flow("copies")) {
        cl_mem copy = new_buffer(SIZE + 2);
        CL(clEnqueueWriteBuffer(cl.queue, copy, CL_TRUE, 0, 2, "ab", NO_EVENTS));
        CL(clEnqueueCopyBuffer(cl.queue, out, copy, 0, 2, SIZE, NO_EVENTS));
        read_back(copy, 0, SIZE + 2);
    } else if (is_flow("round_trip")) {
        cl_mem in = MAKE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, SIZE,
                         read_back(out, 0, SIZE));
        cl_kernel kernel = MAKE(clCreateKernel, program, kernel_name);
        test_set_buffers(kernel, in, out);
        test_launch(cl.queue, kernel, ITEMS, NO_EVENTS);
        read_back(in, 0, SIZE);
    } else if (is_flow("odd_read")) {
        read_back(out, 1, SIZE - 4);
    } else {
        read_back(whole, origin, SIZE);
    }
    if (is_flow("reads_more"))
        read_back(out, 0, 64);
}

int main(int argc, char **argv) {
    CHECK(argc == 3 || argc == 4);
    kernel_name = argv[1];
    flow = argv[2];
    test_open();
    program = test_build(source, argv[3]);
    if (is_flow("threads") || is_flow("threads_reversed")) {
        sem_init(&turns[0], 0, is_flow("threads"));
        sem_init(&turns[1], 0, !is_flow("threads"));
        test_threads(2, take_turn);
    } else if (!strcmp(kernel_name, "pixels")) {
        run_on_image();
    } else {
        run_on_buffer();
    }
    test_close();
}
