/* A launch waits behind a user event while a second queue changes its input. With the argument "between",
 * another launch runs on the old input first. With "computed", a launch makes the new input. With "never",
 * the event is never set. */
#include "tests/programs/common.h"

int main(int argc, char **argv) {
    const char *variant = argc > 1 ? argv[1] : "";
    static cl_uint fresh[COUNT];
    test_open();
    cl_command_queue second = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    cl_mem in = test_input(1), out = test_buffer(0), other = test_buffer(0);
    cl_event gate = MAKE(clCreateUserEvent, cl.context);
    for (size_t i = 0; i < COUNT; i++)
        fresh[i] = 100;
    if (!strcmp(variant, "between")) {
        test_advance(in, other);
        CL(clFinish(cl.queue));
    }
    test_advance_on(cl.queue, in, out, COUNT, 1, &gate, NULL);
    bool computes = !strcmp(variant, "computed");
    CL(clEnqueueWriteBuffer(second, computes ? other : in, CL_TRUE, 0, BYTES, fresh, NO_EVENTS));
    if (computes) {
        test_advance_on(second, other, in, COUNT, NO_EVENTS);
        CL(clFinish(second));
    }
    CL(clReleaseMemObject(in));
    if (!strcmp(variant, "never"))
        _exit(0);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clEnqueueReadBuffer(cl.queue, out, CL_TRUE, 0, BYTES, fresh, NO_EVENTS));
    CHECK(fresh[0] == test_step(computes ? test_step(100) : 100));
    return 0;
}
