/* A buffer in the program's own memory, which is taken away in the destructor callback. */
#include "tests/programs/common.h"

static sem_t destroyed;

static void CL_CALLBACK take_away(cl_mem buffer, void *host) {
    (void)buffer;
    test_revoke(host, BYTES);
    sem_post(&destroyed);
}

int main(void) {
    test_open();
    sem_init(&destroyed, 0, 0);
    cl_uint *host = test_guarded(BYTES);
    test_fill(host, COUNT, 1);
    cl_mem buffer = MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, BYTES, host), out = test_buffer(0);
    CL(clSetMemObjectDestructorCallback(buffer, take_away, host));
    test_advance(buffer, buffer);

    cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
    CHECK(MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, both, 0, BYTES, NO_EVENTS) == host);
    test_expect(host, COUNT, 1, 1);
    test_fill(host, COUNT, 2);
    CL(clEnqueueUnmapMemObject(cl.queue, buffer, host, NO_EVENTS));
    test_advance(buffer, buffer);

    /* Reading a buffer into its own memory is allowed, and so is writing it from there. */
    CL(clFinish(cl.queue));
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS));
    test_expect(host, COUNT, 2, 1);
    test_fill(host, COUNT, 3);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS));

    test_advance(buffer, out);
    CL(clReleaseMemObject(buffer));
    test_expect_buffer(out, 3, 1);
    CL(clReleaseMemObject(out));
    test_close();
    sem_wait(&destroyed);
}
