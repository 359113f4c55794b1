/* The gaps between the rows of a strided transfer cannot be read. */
#include "tests/programs/common.h"

enum { ROWS = 4, ROW = BYTES / ROWS };

int main(void) {
    test_open();
    test_require(test_device_says(CL_DEVICE_VERSION, "PoCL"), "transfers that are known to leave gaps alone");
    const size_t page = getpagesize(), pitch = 2 * page, zero[3] = {0}, region[3] = {ROW, ROWS, 1};
    cl_uint packed[COUNT];
    test_fill(packed, COUNT, 1);
    char *host = test_guarded(ROWS * pitch);
    for (size_t row = 0; row < ROWS; row++) {
        memcpy(host + row * pitch, (char *)packed + row * ROW, ROW);
        test_revoke(host + row * pitch + page, page);
    }

    cl_mem buffer = test_buffer(0);
    CL(clEnqueueWriteBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, region, 0, 0, pitch, 0, host,
                                NO_EVENTS));
    test_advance(buffer, buffer);
    CL(clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, zero, zero, region, 0, 0, pitch, 0, host,
                               NO_EVENTS));
    for (size_t row = 0; row < ROWS; row++)
        memcpy((char *)packed + row * ROW, host + row * pitch, ROW);
    test_expect(packed, COUNT, 1, 1);
    test_close();
}
