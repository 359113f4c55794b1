/* Event callbacks that call OpenCL, on a driver thread and inside the registering call. */
#include "tests/programs/common.h"

static cl_command_queue second;
static cl_mem buffer;
static cl_event gate;
static sem_t called;

/* Only this callback orders the second queue's launch after the first's. */
static void CL_CALLBACK continue_work(cl_event event, cl_int status, void *kernel) {
    CL(status);
    CHECK(INFO(cl_command_type, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_NDRANGE_KERNEL);
    test_launch(second, kernel, COUNT, 1, &gate, NULL);
    sem_post(&called);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *unused) {
    (void)event, (void)unused;
    CL(status);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

int main(void) {
    test_open();
    sem_init(&called, 0, 0);
    second = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    buffer = test_input(1);
    gate = MAKE(clCreateUserEvent, cl.context);
    cl_kernel kernel = test_advance_kernel();
    test_set_buffers(kernel, buffer, buffer);

    cl_event start = MAKE(clCreateUserEvent, cl.context), first;
    test_launch(cl.queue, kernel, COUNT, 1, &start, &first);
    CL(clSetEventCallback(first, CL_COMPLETE, continue_work, kernel));
    CL(clSetUserEventStatus(start, CL_COMPLETE));
    CL(clFlush(cl.queue));
    sem_wait(&called);
    CL(clSetEventCallback(start, CL_COMPLETE, open_gate, NULL));
    CL(clFinish(second));
    test_expect_buffer(buffer, 1, 2);
    test_close();
}
