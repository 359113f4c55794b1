/* OpenCL calls from atexit handlers and from a destructor. */
#include "tests/programs/common.h"

static cl_mem buffer;
static bool outlives_its_handlers;

static void at_exit(void) {
    test_expect_buffer(buffer, 1, 1);
}

/* Runs after any exit handler of the driver or a recorder. Only PoCL still works by then. */
__attribute__((destructor)) static void at_the_very_end(void) {
    if (outlives_its_handlers)
        at_exit();
}

int main(void) {
    atexit(at_the_very_end);
    test_open();
    buffer = test_input(1);
    test_advance(buffer, buffer);
    CL(clFinish(cl.queue));
    outlives_its_handlers = test_device_says(CL_DEVICE_VERSION, "PoCL");
    atexit(at_exit);
}
