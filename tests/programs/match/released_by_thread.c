/* Blocking calls that return only once another thread has set a user event. */
#include "tests/programs/common.h"

enum { BLOCKING_READ, BLOCKING_WRITE, BLOCKING_MAP, WAIT, FINISH, KINDS };

static int kind;
static cl_event gate;
static cl_mem buffer;
static sem_t about_to_block;

static void block(void) {
    cl_uint values[COUNT];
    test_fill(values, COUNT, kind);
    cl_event done;
    test_advance_on(cl.queue, buffer, buffer, COUNT, 1, &gate, &done);
    sem_post(&about_to_block);
    if (kind == BLOCKING_READ) {
        test_expect_buffer(buffer, kind, 1);
    } else if (kind == BLOCKING_WRITE) {
        CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, values, NO_EVENTS));
        test_advance(buffer, buffer);
    } else if (kind == BLOCKING_MAP) {
        cl_uint *view = MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, NO_EVENTS);
        test_expect(view, COUNT, kind, 1);
        CL(clEnqueueUnmapMemObject(cl.queue, buffer, view, NO_EVENTS));
    } else {
        CL(kind == WAIT ? clWaitForEvents(1, &done) : clFinish(cl.queue));
    }
}

static void play(size_t role) {
    if (role == 0) {
        block();
        return;
    }
    sem_wait(&about_to_block);
    usleep(30000);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

int main(void) {
    test_open();
    sem_init(&about_to_block, 0, 0);
    for (kind = 0; kind < KINDS; kind++) {
        gate = MAKE(clCreateUserEvent, cl.context);
        buffer = test_input(kind);
        test_threads(2, play);
        test_expect_buffer(buffer, kind, 1);
    }
    test_close();
}
