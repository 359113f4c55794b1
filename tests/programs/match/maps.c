/* Every kind of buffer map: invalidating, writing in part, reading, non-blocking, several at once. */
#include "tests/programs/common.h"

static cl_uint *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
    return MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS);
}

static void unmap(cl_mem buffer, void *pointer) {
    CL(clEnqueueUnmapMemObject(cl.queue, buffer, pointer, NO_EVENTS));
}

static void exercise(cl_mem buffer) {
    cl_uint *whole = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, BYTES);
    test_fill(whole, COUNT, 1);
    unmap(buffer, whole);
    test_advance(buffer, buffer);

    cl_uint *first = map(buffer, CL_MAP_READ, 0, BYTES), *second = map(buffer, CL_MAP_READ, 0, BYTES);
    test_expect(first, COUNT, 1, 1);
    unmap(buffer, first);
    test_expect(second, COUNT, 1, 1);
    unmap(buffer, second);

    cl_uint *low = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 0, HALF);
    cl_uint *high = map(buffer, CL_MAP_WRITE, HALF, HALF);
    for (size_t i = 0; i < COUNT / 2; i++) {
        low[i] = test_step(low[i]);
        high[i] = test_step(high[i]);
    }
    unmap(buffer, high);
    unmap(buffer, low);
    unmap(buffer, map(buffer, CL_MAP_WRITE, 100, 1000));
    test_advance(buffer, buffer);

    cl_event mapped;
    whole = MAKE(clEnqueueMapBuffer, cl.queue, buffer, CL_FALSE, CL_MAP_READ, 0, BYTES, 0, NULL, &mapped);
    CL(clWaitForEvents(1, &mapped));
    test_expect(whole, COUNT, 1, 3);
    unmap(buffer, whole);
    CL(clReleaseEvent(mapped));
    CL(clReleaseMemObject(buffer));
}

int main(void) {
    test_open();
    exercise(test_buffer(0));
    exercise(test_buffer(CL_MEM_ALLOC_HOST_PTR));
    test_close();
}
