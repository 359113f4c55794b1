/* What the test programs share.
 *
 * A test program checks its own results, prints the same output on every run, and exits with 0, with 1 when a
 * check fails, or with 77 when the device lacks a feature. TEST_DEVICE, part of a platform's or a device's
 * name, chooses the device.
 *
 * Data is arrays of COUNT cl_uints, made from a seed. A kernel takes each value one "step" further, so the
 * seed and the number of steps say what an array must hold. */
#ifndef TESTS_PROGRAMS_COMMON_H
#define TESTS_PROGRAMS_COMMON_H

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 1024, BYTES = COUNT * sizeof(cl_uint), HALF = BYTES / 2 };

/* Defines STEP(value, index) for kernels. Built with -DFAULT, it is wrong for index 5. */
#define TEST_PRELUDE                                        \
    "#ifdef FAULT\n"                                        \
    "#define STEP(v, i) ((v) * 3 + 1 + (uint)((i) == 5))\n" \
    "#else\n"                                               \
    "#define STEP(v, i) ((v) * 3 + 1)\n"                    \
    "#endif\n"

/* The kernel that most programs use, and so the build that drivers have in their caches. */
#define TEST_ADVANCE                                                   \
    "kernel void advance(global const uint *in, global uint *out) {\n" \
    "    size_t i = get_global_id(0);\n"                               \
    "    out[i] = STEP(in[i], i);\n"                                   \
    "}\n"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition, 0))
#define CL(call) test_check(__FILE__, __LINE__, #call, (call))

/* Calls a function whose last parameter is errcode_ret, checks it, and gives the result. */
#define MAKE(function, ...)                                     \
    __extension__({                                             \
        cl_int make_status;                                     \
        __auto_type made = function(__VA_ARGS__, &make_status); \
        test_check(__FILE__, __LINE__, #function, make_status); \
        made;                                                   \
    })

/* The value of a query: INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE). */
#define INFO(type, function, ...)                                \
    __extension__({                                              \
        type answer;                                             \
        CL(function(__VA_ARGS__, sizeof answer, &answer, NULL)); \
        answer;                                                  \
    })

/* Sets an argument of a kernel to a variable's value. */
#define ARG(kernel, index, variable) CL(clSetKernelArg(kernel, index, sizeof(variable), &(variable)))

/* Declares an extension function under its own name, or exits with 77. */
#define EXTENSION(name) name##_fn name = (name##_fn)test_extension(#name)

/* The tail of an enqueue that waits for nothing and wants no event. */
#define NO_EVENTS 0, NULL, NULL

/* The objects that the helpers below work on. A program may point them elsewhere. */
extern struct test_objects {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program; /* of TEST_ADVANCE; built on first use */
} cl;

_Noreturn void test_fail(const char *file, int line, const char *what, cl_int status);
void test_check(const char *file, int line, const char *what, cl_int status);

/* Prints the status of a call that need not succeed. */
void test_show(const char *what, cl_int status);

/* Sets cl.platform and cl.device. */
void test_find_device(void);
/* Makes cl.context and an in-order cl.queue, on a device that is found first unless cl.device is set. */
void test_open(void);
/* Finishes and releases the queue, the program and the context. */
void test_close(void);

/* Each of these exits with 77 unless the device has the feature. Versions are written 12, 20, 30. */
void test_require(bool present, const char *feature);
void test_require_version(int version);
void test_require_extension(const char *name);
void test_require_images(void);
void test_require_svm(cl_device_svm_capabilities capabilities);
void test_require_out_of_order(void);
void *test_extension(const char *function);

/* Whether the driver reads the source of every non-blocking write only when the command runs. NVIDIA's reads
 * one of up to 64 KiB early. */
bool test_writes_read_late(void);
/* Whether a text property of cl.device holds `part`. */
bool test_device_says(cl_device_info property, const char *part);

/* A program made of TEST_PRELUDE and `source`; then the same, built. */
cl_program test_source(const char *source);
cl_program test_build(const char *source, const char *options);
/* A kernel of a new program, which is built from `source` alone. */
cl_kernel test_kernel(const char *source, const char *options, const char *name);
/* The binary of a program built for cl.device alone. The caller frees it. */
unsigned char *test_binary_of(cl_program program, size_t *size);
/* A program built from a binary, or NULL if the binary is refused. */
cl_program test_load_binary(const unsigned char *binary, size_t size);
/* A new kernel of cl.program: advance(in, out). The first call must come from one thread alone. */
cl_kernel test_advance_kernel(void);
/* Enqueues a kernel over `count` work-items. */
void test_launch(cl_command_queue queue, cl_kernel kernel, size_t count, cl_uint waits,
                 const cl_event *wait_list, cl_event *event);
/* Each sets a kernel's first two arguments. */
void test_set_buffers(cl_kernel kernel, cl_mem in, cl_mem out);
void test_set_pointers(cl_kernel kernel, const void *in, void *out);
/* Enqueues advance over `count` values; then the same over COUNT values on cl.queue. */
void test_advance_on(cl_command_queue queue, cl_mem in, cl_mem out, size_t count, cl_uint waits,
                     const cl_event *wait_list, cl_event *event);
void test_advance(cl_mem in, cl_mem out);

cl_uint test_step(cl_uint value);
void test_fill(cl_uint *values, size_t count, cl_uint seed);
/* Bytes that do not compress. `size` is a multiple of 8. */
void test_noise(void *bytes, size_t size, cl_ulong seed);
/* A buffer of BYTES that nothing wrote, and one that holds the seed's values. */
cl_mem test_buffer(cl_mem_flags flags);
cl_mem test_input(cl_uint seed);

/* Each of these checks data and prints its digest. */
void test_same(const void *got, const void *expected, size_t size);
void test_expect(const cl_uint *values, size_t count, cl_uint seed, int steps);
void test_expect_buffer(cl_mem buffer, cl_uint seed, int steps);
/* Uploads a seed's values, runs the kernel (in, out) and checks for one step. Releases the kernel. */
void test_try_kernel(cl_kernel kernel, cl_uint seed);
/* The same with the first kernel of a built program, which it releases. */
void test_try_program(cl_program program, cl_uint seed);
/* The same with advance. */
void test_try(cl_uint seed);

/* A whole program: runs a kernel over a new buffer of four bytes an item, and prints the last of them. */
void test_run_once(const char *source, const char *options, const char *name, size_t items);

/* Memory whose next byte cannot be read, and a way to make all of it so. */
void *test_guarded(size_t size);
void test_revoke(void *memory, size_t size);

/* Polls an event until it is complete. */
void test_poll(cl_event event);
/* An event callback that posts the sem_t in its user data. */
void CL_CALLBACK test_post(cl_event event, cl_int status, void *semaphore);
/* Runs the function on `count` threads, giving each its index, and joins them. */
void test_threads(size_t count, void (*function)(size_t index));

#endif
