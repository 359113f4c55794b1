#include "tests/programs/common.h"

#include <stdint.h>
#include <sys/mman.h>

enum { MISSING_FEATURE = 77, MAX_LISTED = 16, MAX_TEXT = 16384 };

struct test_objects cl;

void test_fail(const char *file, int line, const char *what, cl_int status) {
    fprintf(stderr, "%s:%d: failed: %s (%d)\n", file, line, what, status);
    fflush(stdout);
    _exit(1);
}

void test_check(const char *file, int line, const char *what, cl_int status) {
    if (status != CL_SUCCESS)
        test_fail(file, line, what, status);
}

void test_show(const char *what, cl_int status) {
    printf("%s: %d\n", what, status);
}

void test_find_device(void) {
    const char *wanted = getenv("TEST_DEVICE");
    cl_platform_id platforms[MAX_LISTED];
    cl_uint platform_count;
    CL(clGetPlatformIDs(MAX_LISTED, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < MAX_LISTED; p++) {
        cl_device_id devices[MAX_LISTED];
        cl_uint device_count;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &device_count))
            continue;
        char platform_name[256];
        CL(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL));
        for (cl_uint d = 0; d < device_count && d < MAX_LISTED; d++) {
            cl.platform = platforms[p];
            cl.device = devices[d];
            if (!wanted || strcasestr(platform_name, wanted) || test_device_says(CL_DEVICE_NAME, wanted))
                return;
        }
    }
    test_fail(__FILE__, __LINE__, "no device answers to TEST_DEVICE", CL_DEVICE_NOT_FOUND);
}

void test_open(void) {
    if (!cl.device)
        test_find_device();
    cl.context = MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL);
    cl.queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl.program = NULL;
}

void test_close(void) {
    CL(clFinish(cl.queue));
    CL(clReleaseCommandQueue(cl.queue));
    if (cl.program)
        CL(clReleaseProgram(cl.program));
    CL(clReleaseContext(cl.context));
}

bool test_writes_read_late(void) {
    return !test_device_says(CL_DEVICE_VENDOR, "NVIDIA");
}

bool test_device_says(cl_device_info property, const char *part) {
    char text[MAX_TEXT] = "";
    return !clGetDeviceInfo(cl.device, property, sizeof text, text, NULL) && strcasestr(text, part);
}

void test_require(bool present, const char *feature) {
    if (!present) {
        fprintf(stderr, "the device lacks %s\n", feature);
        exit(MISSING_FEATURE);
    }
}

void test_require_version(int version) {
    char text[256];
    CL(clGetDeviceInfo(cl.device, CL_DEVICE_VERSION, sizeof text, text, NULL));
    const char *number = text + strlen("OpenCL ");
    test_require((number[0] - '0') * 10 + (number[2] - '0') >= version, "a newer OpenCL version");
}

void test_require_extension(const char *name) {
    test_require(test_device_says(CL_DEVICE_EXTENSIONS, name), name);
}

void test_require_images(void) {
    test_require(INFO(cl_bool, clGetDeviceInfo, cl.device, CL_DEVICE_IMAGE_SUPPORT), "images");
}

void test_require_svm(cl_device_svm_capabilities capabilities) {
    test_require_version(20);
    cl_bitfield present = INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_SVM_CAPABILITIES);
    test_require((present & capabilities) == capabilities, "this kind of SVM");
}

void test_require_out_of_order(void) {
    cl_bitfield present = INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_QUEUE_PROPERTIES);
    test_require(present & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, "out-of-order queues");
}

void *test_extension(const char *function) {
    void *address = clGetExtensionFunctionAddressForPlatform(cl.platform, function);
    test_require(address, function);
    return address;
}

cl_program test_source(const char *source) {
    const char *parts[] = {TEST_PRELUDE, source};
    return MAKE(clCreateProgramWithSource, cl.context, LENGTH(parts), parts, NULL);
}

static cl_program build(cl_program program, const char *options) {
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (status != CL_SUCCESS) {
        char log[MAX_TEXT] = "";
        clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        test_fail(__FILE__, __LINE__, log, status);
    }
    return program;
}

cl_program test_build(const char *source, const char *options) {
    return build(test_source(source), options);
}

cl_kernel test_kernel(const char *source, const char *options, const char *name) {
    cl_program program = build(MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL), options);
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    CL(clReleaseProgram(program));
    return kernel;
}

unsigned char *test_binary_of(cl_program program, size_t *size) {
    *size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *binary = malloc(*size);
    CHECK(binary);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    return binary;
}

cl_program test_load_binary(const unsigned char *binary, size_t size) {
    cl_int status;
    cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &binary, NULL, &status);
    if (status == CL_SUCCESS)
        CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

cl_kernel test_advance_kernel(void) {
    if (!cl.program)
        cl.program = test_build(TEST_ADVANCE, NULL);
    return MAKE(clCreateKernel, cl.program, "advance");
}

void test_launch(cl_command_queue queue, cl_kernel kernel, size_t count, cl_uint waits,
                 const cl_event *wait_list, cl_event *event) {
    /* One group size for all, because PoCL compiles a kernel again for each. */
    size_t group = count % 16 ? 1 : 16;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, waits, wait_list, event));
}

void test_set_buffers(cl_kernel kernel, cl_mem in, cl_mem out) {
    CL(clSetKernelArg(kernel, 0, sizeof in, &in));
    CL(clSetKernelArg(kernel, 1, sizeof out, &out));
}

void test_set_pointers(cl_kernel kernel, const void *in, void *out) {
    CL(clSetKernelArgSVMPointer(kernel, 0, in));
    CL(clSetKernelArgSVMPointer(kernel, 1, out));
}

void test_advance_on(cl_command_queue queue, cl_mem in, cl_mem out, size_t count, cl_uint waits,
                     const cl_event *wait_list, cl_event *event) {
    cl_kernel kernel = test_advance_kernel();
    test_set_buffers(kernel, in, out);
    test_launch(queue, kernel, count, waits, wait_list, event);
    CL(clReleaseKernel(kernel));
}

void test_advance(cl_mem in, cl_mem out) {
    test_advance_on(cl.queue, in, out, COUNT, NO_EVENTS);
}

cl_uint test_step(cl_uint value) {
    return value * 3 + 1;
}

void test_fill(cl_uint *values, size_t count, cl_uint seed) {
    for (size_t i = 0; i < count; i++)
        values[i] = (seed * 40503u + (cl_uint)i + 1) * 2654435761u;
}

void test_noise(void *bytes, size_t size, cl_ulong seed) {
    cl_ulong word = seed * 0x9E3779B97F4A7C15u + 1;
    for (size_t at = 0; at < size; at += sizeof word) {
        word ^= word << 13;
        word ^= word >> 7;
        word ^= word << 17;
        memcpy((char *)bytes + at, &word, sizeof word);
    }
}

cl_mem test_buffer(cl_mem_flags flags) {
    return MAKE(clCreateBuffer, cl.context, flags, BYTES, NULL);
}

cl_mem test_input(cl_uint seed) {
    cl_uint values[COUNT];
    test_fill(values, COUNT, seed);
    return MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, BYTES, values);
}

void test_same(const void *got, const void *expected, size_t size) {
    CHECK(memcmp(got, expected, size) == 0);
    cl_uint digest = 0;
    for (size_t i = 0; i < size; i++)
        digest = digest * 31 + ((const unsigned char *)got)[i];
    printf("%zu bytes, digest %08x\n", size, digest);
}

void test_expect(const cl_uint *values, size_t count, cl_uint seed, int steps) {
    cl_uint *expected = malloc(count * sizeof *expected);
    CHECK(expected);
    test_fill(expected, count, seed);
    for (size_t i = 0; i < count; i++)
        for (int step = 0; step < steps; step++)
            expected[i] = test_step(expected[i]);
    test_same(values, expected, count * sizeof *expected);
    free(expected);
}

void test_expect_buffer(cl_mem buffer, cl_uint seed, int steps) {
    cl_uint values[COUNT];
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_expect(values, COUNT, seed, steps);
}

void test_try_kernel(cl_kernel kernel, cl_uint seed) {
    cl_uint values[COUNT];
    test_fill(values, COUNT, seed);
    cl_mem in = test_buffer(CL_MEM_READ_ONLY), out = test_buffer(CL_MEM_WRITE_ONLY);
    CL(clEnqueueWriteBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    test_set_buffers(kernel, in, out);
    test_launch(cl.queue, kernel, COUNT, NO_EVENTS);
    test_expect_buffer(out, seed, 1);
    CL(clReleaseMemObject(in));
    CL(clReleaseMemObject(out));
    CL(clReleaseKernel(kernel));
}

void test_try_program(cl_program program, cl_uint seed) {
    cl_kernel kernel;
    CL(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    test_try_kernel(kernel, seed);
    CL(clReleaseProgram(program));
}

void test_try(cl_uint seed) {
    test_try_kernel(test_advance_kernel(), seed);
}

void test_run_once(const char *source, const char *options, const char *name, size_t items) {
    cl_uint *values = malloc(items * sizeof *values);
    CHECK(values);
    test_open();
    cl_kernel kernel = test_kernel(source, options, name);
    cl_mem out = MAKE(clCreateBuffer, cl.context, 0, items * sizeof *values, NULL);
    ARG(kernel, 0, out);
    test_launch(cl.queue, kernel, items, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, items * sizeof *values, values, NO_EVENTS));
    printf("%08x\n", values[items - 1]);
    free(values);
}

static size_t whole_pages(size_t size) {
    size_t page = getpagesize();
    return (size + page - 1) / page * page;
}

void *test_guarded(size_t size) {
    size_t usable = whole_pages(size);
    char *start = mmap(NULL, usable + getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start, usable, PROT_READ | PROT_WRITE) == 0);
    return start + usable - size;
}

void test_revoke(void *memory, size_t size) {
    size_t before = (uintptr_t)memory % getpagesize();
    CHECK(mprotect((char *)memory - before, before + size, PROT_NONE) == 0);
}

void test_poll(cl_event event) {
    for (;;) {
        cl_int status = INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
        CHECK(status >= 0);
        if (status == CL_COMPLETE)
            return;
        usleep(100);
    }
}

void CL_CALLBACK test_post(cl_event event, cl_int status, void *semaphore) {
    (void)event;
    CL(status);
    sem_post(semaphore);
}

struct job {
    pthread_t thread;
    void (*function)(size_t index);
    size_t index;
};

static void *run_job(void *data) {
    const struct job *job = data;
    job->function(job->index);
    return NULL;
}

void test_threads(size_t count, void (*function)(size_t index)) {
    struct job jobs[MAX_LISTED];
    CHECK(count <= MAX_LISTED);
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (struct job){.function = function, .index = i};
        CHECK(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) == 0);
    }
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_join(jobs[i].thread, NULL) == 0);
}
