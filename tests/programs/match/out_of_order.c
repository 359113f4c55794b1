/* An out-of-order queue, ordered by events, a marker and a barrier. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_require_out_of_order();
    cl_command_queue queue =
        MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem a = test_input(1), b = test_buffer(0), c = test_buffer(0);
    cl_uint from_b[COUNT], from_c[COUNT];
    cl_event root, branches[2], joined;
    test_advance_on(queue, a, a, COUNT, 0, NULL, &root);
    test_advance_on(queue, a, b, COUNT, 1, &root, &branches[0]);
    test_advance_on(queue, a, c, COUNT, 1, &root, &branches[1]);
    CL(clEnqueueMarkerWithWaitList(queue, 2, branches, &joined));
    test_advance_on(queue, b, b, COUNT, 1, &joined, NULL);
    CL(clEnqueueReadBuffer(queue, c, CL_FALSE, 0, BYTES, from_c, 1, &branches[1], NULL));
    CL(clEnqueueBarrierWithWaitList(queue, NO_EVENTS));
    CL(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, BYTES, from_b, NO_EVENTS));
    test_expect(from_b, COUNT, 1, 3);
    test_expect(from_c, COUNT, 1, 2);
    test_close();
}
