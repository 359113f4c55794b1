/* A command buffer copies one buffer to another. */
#include "tests/programs/common.h"

/* The headers follow one revision of the extension, and this call's signature changed in 0.9.5. */
typedef cl_int (*older_copy)(void *, void *, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, void *, void *,
                             void *);
typedef cl_int (*newer_copy)(void *, void *, void *, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, void *,
                             void *, void *);

static cl_version revision(void) {
    cl_name_version extensions[256];
    size_t size;
    CL(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions, &size));
    for (size_t i = 0; i < size / sizeof *extensions; i++)
        if (strcmp(extensions[i].name, "cl_khr_command_buffer") == 0)
            return extensions[i].version;
    return 0;
}

int main(void) {
    test_open();
    test_require_extension("cl_khr_command_buffer");
    EXTENSION(clCreateCommandBufferKHR);
    EXTENSION(clFinalizeCommandBufferKHR);
    EXTENSION(clEnqueueCommandBufferKHR);
    void *copy = test_extension("clCommandCopyBufferKHR");
    test_try(1);

    cl_mem from = test_input(2), to = test_input(3);
    cl_command_buffer_khr commands = MAKE(clCreateCommandBufferKHR, 1, &cl.queue, NULL);
    if (revision() < CL_MAKE_VERSION(0, 9, 5))
        CL(((older_copy)copy)(commands, NULL, from, to, 0, 0, BYTES, NO_EVENTS, NULL));
    else
        CL(((newer_copy)copy)(commands, NULL, NULL, from, to, 0, 0, BYTES, NO_EVENTS, NULL));
    CL(clFinalizeCommandBufferKHR(commands));
    CL(clEnqueueCommandBufferKHR(0, NULL, commands, NO_EVENTS));
    test_expect_buffer(to, 2, 0);
    test_close();
}
