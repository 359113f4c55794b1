/* chatter ROUNDS: two threads upload, launch and read, printing w, l or r once the call has returned.
 * After ROUNDS it prints a line break, waits for the end of its input, and does as many again. */
#include "tests/programs/common.h"

enum { VALUES = 4 * COUNT };

static cl_uint rounds, first_seed;

static void report(const char *letter) {
    CHECK(write(STDOUT_FILENO, letter, 1) == 1);
}

static void work(size_t index) {
    cl_command_queue queue = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_uint before[VALUES], after[VALUES];
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, 0, sizeof before, NULL);
    cl_kernel kernel = test_advance_kernel();
    test_set_buffers(kernel, buffer, buffer);
    for (cl_uint round = 0; round < rounds; round++) {
        test_fill(before, VALUES, first_seed + 2 * round + index);
        CL(clEnqueueWriteBuffer(queue, buffer, round % 2, 0, sizeof before, before, NO_EVENTS));
        report("w");
        test_launch(queue, kernel, VALUES, NO_EVENTS);
        report("l");
        CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof after, after, NO_EVENTS));
        report("r");
        for (size_t i = 0; i < VALUES; i++)
            CHECK(after[i] == test_step(before[i]));
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    rounds = strtoul(argv[1], NULL, 10);
    test_open();
    CL(clReleaseKernel(test_advance_kernel()));
    test_threads(2, work);
    report("\n");
    while (getchar() != EOF)
        continue;
    first_seed = 2 * rounds;
    test_threads(2, work);
    test_close();
}
