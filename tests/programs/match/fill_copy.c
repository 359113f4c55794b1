/* Fills with every pattern size, copies between and within buffers, and migration. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_uint expected[COUNT], got[COUNT];
    unsigned char *bytes = (unsigned char *)expected;
    test_fill(expected, COUNT, 1);
    cl_mem a = test_input(1), b = test_buffer(0);

    for (size_t size = 1, offset = 256; size <= 128; size *= 2, offset += 256) {
        unsigned char *pattern = test_guarded(size);
        for (size_t i = 0; i < size; i++)
            pattern[i] = (unsigned char)(size + i);
        for (size_t i = 0; i < 128; i++)
            bytes[offset + i] = pattern[i % size];
        CL(clEnqueueFillBuffer(cl.queue, a, pattern, size, offset, 128, NO_EVENTS));
        test_revoke(pattern, size);
    }
    CL(clEnqueueCopyBuffer(cl.queue, a, a, 3, 3001, 999, NO_EVENTS));
    memcpy(bytes + 3001, bytes + 3, 999);
    CL(clEnqueueMigrateMemObjects(cl.queue, 1, &b, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, NO_EVENTS));
    CL(clEnqueueCopyBuffer(cl.queue, a, b, 0, 0, BYTES, NO_EVENTS));
    CL(clEnqueueMigrateMemObjects(cl.queue, 2, (cl_mem[]){a, b}, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    test_advance(b, a);

    for (size_t i = 0; i < COUNT; i++)
        expected[i] = test_step(expected[i]);
    CL(clEnqueueReadBuffer(cl.queue, a, CL_TRUE, 0, BYTES, got, NO_EVENTS));
    test_same(got, expected, BYTES);
    test_close();
}
