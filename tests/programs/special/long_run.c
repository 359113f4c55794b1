/* usage: long_run KIND ROUNDS KIB
 *
 * Each round uploads KIB of noise, mixes it into a state that stays on the device, and reads a little of
 * that. The noise of the first round comes again in every 64th. With 0 rounds it runs until it is killed.
 *
 *   plain      waits for each read
 *   pipelined  always has a launch under way
 *   threads    does the same in two threads
 *   pinned     uploads from a buffer that stays mapped
 *   churn      makes a new program, kernel and buffer in each round
 *   restless   has a user event unset for the whole run
 *   calming    the same for the first half
 *   variable   has a kernel with a program-scope variable */
#include "tests/programs/common.h"

enum { AGAIN_EVERY = 64 };

static const char SOURCE[] =
    TEST_PRELUDE "#ifdef VARIABLE\nglobal uint total;\n#endif\n"
                 "kernel void mix_in(global const uint *noise, global uint *state, uint stride) {\n"
                 "    size_t i = get_global_id(0);\n"
                 "    state[i] = STEP(state[i] ^ noise[i * stride], i);\n"
                 "#ifdef VARIABLE\nif (!i) state[0] += total++;\n#endif\n"
                 "}\n";

static const char *kind;
static unsigned long rounds, size;

static bool is(const char *name) {
    return !strcmp(kind, name);
}

static cl_kernel make_kernel(cl_mem noise, cl_mem state) {
    cl_kernel kernel = test_kernel(SOURCE, is("variable") ? "-cl-std=CL2.0 -DVARIABLE" : "", "mix_in");
    cl_uint stride = size / BYTES;
    test_set_buffers(kernel, noise, state);
    ARG(kernel, 2, stride);
    return kernel;
}

static void *make_source(cl_command_queue queue) {
    if (!is("pinned"))
        return malloc(size);
    cl_mem pinned = MAKE(clCreateBuffer, cl.context, CL_MEM_ALLOC_HOST_PTR, size, NULL);
    return MAKE(clEnqueueMapBuffer, queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, NO_EVENTS);
}

static void run(size_t thread) {
    cl_command_queue queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_mem noise = MAKE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY, size, NULL),
           state = test_input(thread + 1);
    cl_kernel kernel = make_kernel(noise, state);
    cl_event unset = is("restless") || is("calming") ? MAKE(clCreateUserEvent, cl.context) : NULL,
             last = NULL, next;
    cl_uint values[COUNT];
    void *source = make_source(queue);
    for (unsigned long round = 0; round < rounds || !rounds; round++) {
        if (is("churn")) {
            CL(clReleaseKernel(kernel));
            CL(clReleaseMemObject(noise));
            kernel =
                make_kernel(noise = MAKE(clCreateBuffer, cl.context, CL_MEM_READ_ONLY, size, NULL), state);
        }
        if (is("calming") && round == rounds / 2)
            CL(clSetUserEventStatus(unset, CL_COMPLETE));
        test_noise(source, size, 1 + thread + (round % AGAIN_EVERY ? 2 * round : 0));
        CL(clEnqueueWriteBuffer(queue, noise, CL_TRUE, 0, size, source, last != NULL, last ? &last : NULL,
                                NULL));
        test_launch(queue, kernel, COUNT, 0, NULL, &next);
        if (last)
            CL(clReleaseEvent(last));
        last = next;
        CL(clEnqueueReadBuffer(queue, state, !is("pipelined"), 0, BYTES, values, NO_EVENTS));
    }
    CL(clFinish(queue));
    CL(clReleaseEvent(last));
    if (!thread)
        printf("%u\n", values[0]);
    if (!is("pinned"))
        free(source);
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    kind = argv[1];
    rounds = strtoul(argv[2], NULL, 10);
    size = strtoul(argv[3], NULL, 10) << 10;
    test_open();
    test_threads(is("threads") ? 2 : 1, run);
    test_close();
}
