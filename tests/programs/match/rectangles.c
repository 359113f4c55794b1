/* Strided transfers. The last row is not padded, and the gaps between rows are the program's. */
#include "tests/programs/common.h"

enum { ROW = 256, ROWS = 4, SLICES = 4, PITCH = 300, SLICE_PITCH = 5 * PITCH, GAP = 0xee };
static const size_t zero[3], region[3] = {ROW, ROWS, SLICES}, host_origin[3] = {7, 1, 1};

static size_t row_offset(size_t row) {
    return (host_origin[2] + row / ROWS) * SLICE_PITCH + (host_origin[1] + row % ROWS) * PITCH +
           host_origin[0];
}

int main(void) {
    test_open();
    cl_uint packed[COUNT];
    test_fill(packed, COUNT, 1);
    size_t size = row_offset(ROWS * SLICES - 1) + ROW;
    unsigned char *source = test_guarded(size), *target = test_guarded(size);
    for (size_t row = 0; row < BYTES / ROW; row++)
        memcpy(source + row_offset(row), (char *)packed + row * ROW, ROW);

    cl_mem in = test_buffer(0), out = test_buffer(0);
    cl_mem wide = MAKE(clCreateBuffer, cl.context, 0, 4 * BYTES, NULL);
    CL(clEnqueueWriteBufferRect(cl.queue, in, CL_FALSE, zero, host_origin, region, 0, 0, PITCH, SLICE_PITCH,
                                source, NO_EVENTS));
    test_advance(in, out);
    const size_t wide_origin[3] = {16, 2, 0}, wide_pitch = 2 * ROW, wide_slice = 6 * wide_pitch;
    CL(clEnqueueCopyBufferRect(cl.queue, out, wide, zero, wide_origin, region, 0, 0, wide_pitch, wide_slice,
                               NO_EVENTS));

    for (cl_bool blocking = CL_FALSE; blocking <= CL_TRUE; blocking++) {
        memset(target, GAP, size);
        CL(clEnqueueReadBufferRect(cl.queue, wide, blocking, wide_origin, host_origin, region, wide_pitch,
                                   wide_slice, PITCH, SLICE_PITCH, target, NO_EVENTS));
        CL(clFinish(cl.queue));
        for (size_t row = 0; row < BYTES / ROW; row++) {
            memcpy((char *)packed + row * ROW, target + row_offset(row), ROW);
            memset(target + row_offset(row), GAP, ROW);
        }
        test_expect(packed, COUNT, 1, 1);
        for (size_t i = 0; i < size; i++)
            CHECK(target[i] == GAP);
    }
    test_close();
}
