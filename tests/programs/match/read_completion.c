/* Every way to learn that a non-blocking transfer is complete. The host memory is gone right after. */
#include "tests/programs/common.h"

static cl_command_queue other;
static cl_mem spare;

static void by_wait(cl_event event) {
    CL(clWaitForEvents(1, &event));
}

static void by_finish(cl_event event) {
    (void)event;
    CL(clFinish(cl.queue));
}

static void by_callback(cl_event event) {
    static sem_t done;
    sem_init(&done, 0, 0);
    CL(clSetEventCallback(event, CL_COMPLETE, test_post, &done));
    sem_wait(&done);
}

static void by_profiling(cl_event event) {
    cl_ulong end;
    while (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) != CL_SUCCESS)
        usleep(100);
    test_poll(event);
}

static void by_later_read(cl_event event) {
    (void)event;
    cl_uint value;
    CL(clEnqueueReadBuffer(cl.queue, spare, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
}

static void by_later_map(cl_event event) {
    (void)event;
    void *mapped = MAKE(clEnqueueMapBuffer, cl.queue, spare, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_EVENTS);
    CL(clEnqueueUnmapMemObject(cl.queue, spare, mapped, NO_EVENTS));
}

static void by_later_marker(cl_event event) {
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &event));
    CL(clFlush(cl.queue));
    test_poll(event);
}

static void by_later_callback(cl_event event) {
    CL(clEnqueueMarkerWithWaitList(cl.queue, 0, NULL, &event));
    CL(clFlush(cl.queue));
    by_callback(event);
}

static void by_other_queue(cl_event event) {
    CL(clEnqueueMarkerWithWaitList(other, 1, &event, NULL));
    CL(clFinish(other));
}

int main(void) {
    void (*const routes[])(cl_event) = {by_wait,           by_finish,     test_poll,    by_callback,
                                        by_profiling,      by_later_read, by_later_map, by_later_marker,
                                        by_later_callback, by_other_queue};
    test_open();
    other = cl.queue;
    cl.queue = MAKE(clCreateCommandQueue, cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE);
    spare = test_input(0);
    cl_mem buffer = test_buffer(0);
    for (cl_uint i = 0; i < LENGTH(routes); i++) {
        cl_uint *source = test_guarded(BYTES), *target = test_guarded(BYTES), kept[COUNT];
        test_fill(source, COUNT, i);
        cl_event read;
        CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, source, NO_EVENTS));
        test_advance(buffer, buffer);
        CL(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, BYTES, target, 0, NULL, &read));
        CL(clFlush(cl.queue));
        routes[i](read);
        memcpy(kept, target, BYTES);
        test_revoke(target, BYTES);
        test_revoke(source, BYTES);
        test_expect(kept, COUNT, i, 1);
        CL(clReleaseEvent(read));
    }
    test_close();
}
