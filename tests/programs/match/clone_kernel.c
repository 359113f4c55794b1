/* A clone starts with the arguments of its original and then goes its own way. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_version(21);
    cl_mem in = test_input(1), first = test_buffer(0), second = test_buffer(0);
    cl_kernel original = test_advance_kernel();
    test_set_buffers(original, in, first);
    cl_kernel clone = MAKE(clCloneKernel, original);
    test_set_buffers(original, first, second);
    test_launch(cl.queue, clone, COUNT, NO_EVENTS);
    test_launch(cl.queue, original, COUNT, NO_EVENTS);
    test_expect_buffer(first, 1, 1);
    test_expect_buffer(second, 1, 2);
    test_close();
}
