/* Reads back a self-test, then runs a kernel whose output is never read. With an argument, the self-test has
 * a launch of its own. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void work(global int *out) { out[get_global_id(0)] = get_global_id(0); }";

int main(int argc, char **argv) {
    (void)argv;
    test_open();
    if (argc == 1)
        test_expect_buffer(test_input(1), 1, 0);
    else
        test_try(1);
    cl_kernel work = test_kernel(SOURCE, "", "work");
    cl_mem out = test_buffer(0);
    ARG(work, 0, out);
    test_launch(cl.queue, work, COUNT, NO_EVENTS);
    test_close();
}
