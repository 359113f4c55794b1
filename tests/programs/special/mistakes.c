/* mistakes NAME [fixed]: makes one mistake that lint has a rule for, or with `fixed` does the same work
 * correctly. A comment marks the guilty call of each scene, and the other call of a pair. Results are not
 * checked, since they are undefined. */
#include "tests/programs/common.h"

#include <time.h>

static const char SOURCE[] =
    "typedef struct { char bias; int gain; } params;\n"
    "kernel void set(global uint *v) { v[get_global_id(0)] = 7; }\n"
    "kernel void add(global uint *v) { v[get_global_id(0)] += 1; }\n"
    "kernel void count(global uint *v) { atomic_inc(v); }\n"
    "kernel void spin(global uint *v) { uint x = v[0]; for (int n = 0; n < 20000000; n++) x = x * x + 1; "
    "v[0] = x; }\n"
    "kernel void copy(global uint *restrict in, global uint *restrict out) { out[get_global_id(0)] = "
    "in[get_global_id(0)]; }\n"
    "kernel void apply(global uint *v, params p) { v[get_global_id(0)] = p.gain + p.bias; }\n"
    "kernel void look(read_only image2d_t in, global uint *v) { v[0] = read_imageui(in, (int2)(0, 0)).x; }\n"
    "kernel void paint(read_only image2d_t in, write_only image2d_t out) { write_imageui(out, (int2)(0, 0), "
    "read_imageui(in, (int2)(1, 0))); }\n";

static bool fixed;
static cl_program program;
static cl_command_queue second;
static cl_uint host[COUNT], result[COUNT];

static cl_kernel kernel_of(const char *name, cl_mem first, cl_mem other) {
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    ARG(kernel, 0, first);
    if (other)
        ARG(kernel, 1, other);
    return kernel;
}

/* Macros, so that each use is a call site. */
#define LAUNCH_PART(queue, kernel, first, count, ...) \
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){first}, &(size_t){count}, NULL, __VA_ARGS__))
#define LAUNCH(kernel) LAUNCH_PART(cl.queue, kernel, 0, COUNT, NO_EVENTS)
#define READ(queue, buffer, blocks, to, ...) \
    CL(clEnqueueReadBuffer(queue, buffer, blocks, 0, BYTES, to, __VA_ARGS__))
#define WRITE(buffer, blocks, from) \
    CL(clEnqueueWriteBuffer(cl.queue, buffer, blocks, 0, BYTES, from, NO_EVENTS))
#define IF_FIXED(event) fixed, fixed ? &(event) : NULL, NULL

static void read_back(cl_mem buffer) {
    READ(cl.queue, buffer, CL_TRUE, result, NO_EVENTS);
}

static cl_mem image(cl_mem_object_type type) {
    return MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR,
                &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &(cl_image_desc){type, 8, 8, .image_depth = 2},
                host);
}

static void read_too_soon(void) {
    cl_mem data = test_input(1);
    cl_event done;
    cl_command_queue loose =
        MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel add = kernel_of("add", data, NULL);
    for (int i = 0; i < 3; i++) {
        LAUNCH_PART(loose, add, 0, COUNT, 0, NULL, &done);  /* other */
        READ(loose, data, CL_TRUE, result, IF_FIXED(done)); /* guilty */
        CL(clFinish(loose));
    }
}

static void launch_on_two_queues(const char *first, const char *then, bool is_split) {
    cl_mem data = test_input(1);
    cl_event done;
    size_t count = is_split ? COUNT / 2 : COUNT;
    LAUNCH_PART(cl.queue, kernel_of(first, data, NULL), 0, count, 0, NULL, &done); /* other */
    CL(clFlush(cl.queue));
    nanosleep(&(struct timespec){0, 200000000}, NULL); /* so that the race falls the lucky way */
    LAUNCH_PART(second, kernel_of(then, data, NULL), COUNT - count, count, IF_FIXED(done)); /* guilty */
    CL(clFinish(second));
    read_back(data);
}

static void two_queues(void) {
    launch_on_two_queues("set", "add", false);
}

static void two_adders(void) {
    launch_on_two_queues("add", "add", false);
}

static void two_counters(void) {
    launch_on_two_queues("count", "count", false);
}

static void two_halves(void) {
    launch_on_two_queues("add", "add", true);
}

/* Fixed, the two write two sub-buffers. */
static void sub_buffer_and_parent(void) {
    cl_mem parent = test_input(1), halves[2];
    for (size_t i = 0; i < 2; i++)
        halves[i] = MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                         &(cl_buffer_region){i * HALF, HALF});
    CL(clEnqueueWriteBuffer(second, halves[1], CL_FALSE, 0, HALF, host, NO_EVENTS)); /* other */
    CL(clEnqueueWriteBuffer(cl.queue, fixed ? halves[0] : parent, CL_TRUE, 0, HALF, host,
                            NO_EVENTS)); /* guilty */
    CL(clFinish(second));
}

/* Fixed, the two rectangles interleave. */
static void rectangles(void) {
    cl_mem data = test_input(1);
    size_t zero[3] = {0}, beside[3] = {fixed ? 32 : 28}, region[] = {32, 8, 1};
    CL(clEnqueueWriteBufferRect(second, data, CL_FALSE, zero, zero, region, 64, 0, 0, 0, host,
                                NO_EVENTS)); /* other */
    CL(clEnqueueWriteBufferRect(cl.queue, data, CL_TRUE, beside, zero, region, 64, 0, 0, 0, host,
                                NO_EVENTS)); /* guilty */
    CL(clFinish(second));
}

static void only_polled(void) {
    cl_mem data = test_input(1);
    cl_event done;
    LAUNCH_PART(second, kernel_of("add", data, NULL), 0, COUNT, 0, NULL, &done); /* other */
    CL(clFlush(second));
    test_poll(done);
    if (fixed)
        CL(clWaitForEvents(1, &done));
    READ(cl.queue, data, CL_TRUE, result, NO_EVENTS); /* guilty */
}

static void change_source(size_t count, size_t changed) {
    cl_uint *source = calloc(count, sizeof *source);
    cl_mem scratch = test_input(1), data = MAKE(clCreateBuffer, cl.context, 0, count * sizeof *source, NULL);
    CHECK(source);
    LAUNCH_PART(cl.queue, kernel_of("spin", scratch, NULL), 0, 1, NO_EVENTS);
    CL(clEnqueueWriteBuffer(cl.queue, data, fixed, 0, count * sizeof *source, source,
                            NO_EVENTS)); /* guilty */
    source[changed] = 5;
    LAUNCH(kernel_of("add", data, NULL));
    read_back(data);
    read_back(scratch);
    free(source);
}

static void source_changed(void) {
    change_source(COUNT, 700);
}

static void large_source_changed(void) {
    change_source(256 * COUNT, 700);
}

static void destination_reused(void) {
    cl_mem from = test_input(1), to = test_input(2);
    cl_event done;
    READ(second, from, CL_FALSE, host, 0, NULL, &done); /* other */
    CL(clFlush(second));
    CL(clEnqueueWriteBuffer(cl.queue, to, CL_TRUE, 0, BYTES, host, IF_FIXED(done))); /* guilty */
    CL(clFinish(second));
}

static void read_not_awaited(void) {
    cl_mem data = test_input(1);
    read_back(data);
    READ(cl.queue, data, CL_FALSE, result, NO_EVENTS); /* guilty */
    CL(fixed ? clFinish(cl.queue) : clFlush(cl.queue));
}

static void host_pointer_changed(void) {
    cl_mem data = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, host);
    cl_kernel add = kernel_of("add", data, NULL);
    LAUNCH(add);
    CL(clFinish(cl.queue));
    cl_uint *values =
        fixed ? MAKE(clEnqueueMapBuffer, cl.queue, data, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS) : host;
    values[100] = 9;
    if (fixed)
        CL(clEnqueueUnmapMemObject(cl.queue, data, values, NO_EVENTS));
    LAUNCH(add); /* guilty */
    read_back(data);
}

static void upload_missed(void) {
    cl_mem in = test_buffer(0), out = test_buffer(0);
    cl_kernel copy = kernel_of("copy", in, out);
    WRITE(in, CL_TRUE, host); /* other */
    LAUNCH(copy);
    host[100] = 9;
    if (fixed)
        WRITE(in, CL_TRUE, host);
    LAUNCH(copy); /* guilty */
    read_back(out);
}

static void result_unread(void) {
    cl_mem data = test_input(1);
    for (int i = 0; i < 8; i++)
        LAUNCH(kernel_of("add", data, NULL)); /* guilty */
    if (fixed)
        read_back(data);
}

static void used_while_mapped(void) {
    cl_mem data = test_input(1);
    void *map =
        MAKE(clEnqueueMapBuffer, cl.queue, data, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_EVENTS); /* other */
    if (fixed)
        CL(clEnqueueUnmapMemObject(cl.queue, data, map, NO_EVENTS));
    LAUNCH(kernel_of("add", data, NULL)); /* guilty */
    read_back(data);
}

static void never_written(void) {
    cl_mem in = test_buffer(0), out = test_buffer(0);
    if (fixed)
        LAUNCH(kernel_of("set", in, NULL));
    LAUNCH(kernel_of("copy", in, out)); /* guilty */
    read_back(out);
}

static void read_only_written(void) {
    cl_mem data = test_buffer(fixed ? 0 : CL_MEM_READ_ONLY);
    LAUNCH(kernel_of("set", data, NULL)); /* guilty */
    read_back(data);
}

static void write_only_read(void) {
    cl_mem data =
        MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR | (fixed ? 0 : CL_MEM_WRITE_ONLY), BYTES, host);
    LAUNCH(kernel_of("add", data, NULL)); /* guilty */
    read_back(data);
}

static void struct_too_small(void) {
    cl_mem data = test_buffer(0);
    cl_kernel apply = kernel_of("apply", data, NULL);
    CL(clSetKernelArg(apply, 1, fixed ? 8 : 5, host)); /* guilty */
    LAUNCH(apply);
    read_back(data);
}

static void wrong_image(void) {
    cl_mem wrong = image(fixed ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D);
    cl_mem out = test_input(1);
    cl_kernel look = MAKE(clCreateKernel, program, "look");
    ARG(look, 0, wrong); /* guilty */
    ARG(look, 1, out);
    LAUNCH(look);
    read_back(out);
}

static void restrict_broken(void) {
    cl_mem in = test_input(1), out = fixed ? test_buffer(0) : in;
    LAUNCH(kernel_of("copy", in, out)); /* guilty */
    read_back(out);
}

static void image_twice(void) {
    cl_mem in = image(CL_MEM_OBJECT_IMAGE2D), out = fixed ? image(CL_MEM_OBJECT_IMAGE2D) : in;
    LAUNCH_PART(cl.queue, kernel_of("paint", in, out), 0, 1, NO_EVENTS); /* guilty */
    CL(clEnqueueReadImage(cl.queue, out, CL_TRUE, (size_t[3]){0}, (size_t[]){8, 8, 1}, 0, 0, result,
                          NO_EVENTS));
}

/* A sub-buffer keeps the released buffer alive, so that the driver survives it. Fixed, it has one more
 * reference. */
static void argument_released(void) {
    cl_mem data = test_input(1), part = MAKE(clCreateSubBuffer, data, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                             &(cl_buffer_region){0, BYTES});
    cl_kernel add = kernel_of("add", data, NULL);
    if (!fixed)
        CL(clReleaseMemObject(data)); /* other */
    LAUNCH(add);                      /* guilty */
    read_back(part);
}

static void svm_freed(void) {
    test_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    void *values = clSVMAlloc(cl.context, 0, BYTES, 0);
    CL(clEnqueueSVMMemFill(cl.queue, values, host, sizeof *host, BYTES, NO_EVENTS)); /* other */
    CL(fixed ? clFinish(cl.queue) : clFlush(cl.queue));
    nanosleep(&(struct timespec){0, 100000000}, NULL);
    clSVMFree(cl.context, values); /* guilty */
}

static void wait_not_flushed(void) {
    cl_mem data = test_input(1);
    cl_event done;
    LAUNCH_PART(second, kernel_of("add", data, NULL), 0, COUNT, 0, NULL, &done); /* other */
    if (fixed)
        CL(clFlush(second));
    READ(cl.queue, data, CL_TRUE, result, 1, &done, NULL); /* guilty */
}

static void poll_not_flushed(void) {
    cl_event done;
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &done)); /* other */
    if (fixed)
        CL(clFlush(cl.queue));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
        CL(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                          NULL)); /* guilty */
}

static void failure_ignored(void) {
    cl_mem data = test_input(1);
    clEnqueueWriteBuffer(cl.queue, data, CL_TRUE, fixed ? 0 : 4, BYTES, host, NO_EVENTS); /* guilty */
    read_back(data);
}

static void leak(void) {
    cl_mem data = MAKE(clCreateBuffer, cl.context, 0, BYTES, NULL); /* guilty */
    if (fixed)
        CL(clReleaseMemObject(data));
    CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(second));
    test_close();
}

/* The next three are correct programs that change an array which they have uploaded. */
static void staging(void) {
    cl_mem a = test_buffer(0), b = test_buffer(0), out = test_buffer(0);
    for (cl_uint i = 0; i < 3; i++) {
        test_fill(host, COUNT, i);
        WRITE(a, CL_TRUE, host);
        test_fill(host, COUNT, i + 10);
        LAUNCH(kernel_of("copy", a, out));
        WRITE(b, CL_TRUE, host);
        LAUNCH(kernel_of("copy", a, out));
        read_back(out);
    }
}

static void next_frame(void) {
    cl_mem in = test_buffer(0), out = test_buffer(0);
    for (cl_uint i = 1; i <= 3; i++) {
        WRITE(in, CL_TRUE, host);
        test_fill(host, COUNT, i);
        LAUNCH(kernel_of("copy", in, out));
        read_back(out);
    }
}

static void freed_arrays(void) {
    for (size_t count = 64; count <= 256 * COUNT; count *= 4) {
        cl_uint *values = malloc(count * sizeof *values);
        CHECK(values);
        test_fill(values, count, 1);
        cl_mem in = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values),
               out = test_input(2);
        cl_kernel copy = kernel_of("copy", in, out);
        free(values);
        LAUNCH_PART(cl.queue, copy, 0, 64, NO_EVENTS);
        read_back(out);
    }
}

#define SCENE(name) \
    { #name, name }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } SCENES[] = {SCENE(read_too_soon),
                  SCENE(two_queues),
                  SCENE(two_adders),
                  SCENE(two_counters),
                  SCENE(two_halves),
                  SCENE(sub_buffer_and_parent),
                  SCENE(rectangles),
                  SCENE(only_polled),
                  SCENE(source_changed),
                  SCENE(large_source_changed),
                  SCENE(destination_reused),
                  SCENE(read_not_awaited),
                  SCENE(host_pointer_changed),
                  SCENE(upload_missed),
                  SCENE(result_unread),
                  SCENE(used_while_mapped),
                  SCENE(never_written),
                  SCENE(read_only_written),
                  SCENE(write_only_read),
                  SCENE(struct_too_small),
                  SCENE(wrong_image),
                  SCENE(restrict_broken),
                  SCENE(image_twice),
                  SCENE(argument_released),
                  SCENE(svm_freed),
                  SCENE(wait_not_flushed),
                  SCENE(poll_not_flushed),
                  SCENE(failure_ignored),
                  SCENE(leak),
                  SCENE(staging),
                  SCENE(next_frame),
                  SCENE(freed_arrays)};
    size_t at = 0;
    while (argc > 1 && at < LENGTH(SCENES) && strcmp(argv[1], SCENES[at].name) != 0)
        at++;
    CHECK(argc > 1 && at < LENGTH(SCENES));
    fixed = argc > 2;
    test_open();
    second = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    program = test_build(SOURCE, "");
    SCENES[at].run();
    nanosleep(&(struct timespec){0, 20000000},
              NULL); /* a driver may crash if the program exits in the middle of a command */
}
