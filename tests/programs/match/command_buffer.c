/* Enqueues a command buffer three times. It has a fill, launches, copies and barriers, and is updated before
 * the last time where the driver can do that.
 *
 * COMMAND_BUFFER=unordered uses an out-of-order queue, and =racy leaves one sync point out of that. */
#include "tests/programs/common.h"

enum { FLAGS = 0x1293, MUTABLE = 1 << 1, CAPABILITIES = 0x12B0, ARGUMENTS = 1 << 3 };

typedef cl_int (*any_function)(void *, ...);

/* The headers follow one revision of the extension. Since 0.9.5 each command has properties. */
#define COMMAND(name, ...)                                                                    \
    (has_properties ? ((any_function)test_extension(name))(commands, NULL, NULL, __VA_ARGS__) \
                    : ((any_function)test_extension(name))(commands, NULL, __VA_ARGS__))
#define AFTER(point) (size_t)1, &(point)
#define AFTER_NONE (size_t)0, NULL
#define SIZE(number) ((size_t)(number))

static cl_version revision(const char *name) {
    cl_name_version extensions[256];
    size_t size;
    CL(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof extensions, extensions, &size));
    for (size_t i = 0; i < size / sizeof *extensions; i++)
        if (strcmp(extensions[i].name, name) == 0)
            return extensions[i].version;
    return 0;
}

/* Halves the launch, and gives it another input unless that is NULL. */
static void update(cl_command_buffer_khr commands, void *launch, cl_mem input) {
    struct {
        cl_uint index;
        size_t size;
        const void *value;
    } argument = {0, sizeof input, &input};
    struct {
        void *launch;
        cl_uint counts[4];
        const void *lists[3], *sizes[3];
    } config = {launch, {input != NULL, 0, 0, 1}, {input ? &argument : NULL}, {NULL, &(size_t){COUNT / 2}}};
    CL(((any_function)test_extension("clUpdateMutableCommandsKHR"))(commands, 1, &(cl_uint){0},
                                                                    &(void *){&config}));
}

int main(void) {
    const char *kind = getenv("COMMAND_BUFFER");
    bool is_racy = kind && !strcmp(kind, "racy");
    test_open();
    test_require_extension("cl_khr_command_buffer");
    bool has_properties = revision("cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5),
         updates = revision("cl_khr_command_buffer_mutable_dispatch") >= CL_MAKE_VERSION(0, 9, 2);
    EXTENSION(clCreateCommandBufferKHR);
    EXTENSION(clFinalizeCommandBufferKHR);
    EXTENSION(clEnqueueCommandBufferKHR);
    EXTENSION(clReleaseCommandBufferKHR);
    any_function launch = (any_function)test_extension("clCommandNDRangeKernelKHR");

    cl_command_queue queue =
        MAKE(clCreateCommandQueue, cl.context, cl.device, kind ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_command_buffer_khr commands =
        MAKE(clCreateCommandBufferKHR, 1, &queue, updates ? (cl_ulong[]){FLAGS, MUTABLE, 0} : NULL);
    cl_mem in = test_input(2), other = test_input(7), first = test_buffer(0), second = test_buffer(0),
           out = test_buffer(0);
    /* PoCL 3.1 takes a launch's arguments only when the buffer is enqueued, so each has its own kernel. */
    cl_kernel kernel = test_advance_kernel(), next = test_advance_kernel();
    cl_uint filled, stepped, copied, zero = 0, values[COUNT];
    size_t origin[3] = {0}, rows[3] = {HALF, 2, 1}, items = COUNT;
    void *updatable = NULL;

    CL(COMMAND("clCommandFillBufferKHR", first, &zero, sizeof zero, SIZE(0), SIZE(BYTES), AFTER_NONE, &filled,
               NULL));
    test_set_buffers(kernel, in, first);
    CL(launch(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, AFTER(filled), &stepped,
              updates ? &updatable : NULL));
    CL(COMMAND("clCommandCopyBufferKHR", first, second, SIZE(0), SIZE(0), SIZE(BYTES), SIZE(!is_racy),
               is_racy ? NULL : &stepped, &copied, NULL));
    CL(COMMAND("clCommandBarrierWithWaitListKHR", AFTER_NONE, NULL, NULL));
    test_set_buffers(next, second, out);
    CL(launch(commands, NULL, NULL, next, 1, NULL, &items, NULL, AFTER(copied), &stepped, NULL));
    CL(COMMAND("clCommandCopyBufferRectKHR", out, in, origin, origin, rows, SIZE(HALF), SIZE(BYTES),
               SIZE(HALF), SIZE(BYTES), AFTER(stepped), NULL, NULL));
    CL(clFinalizeCommandBufferKHR(commands));

    for (int round = 1; round <= 3; round++) {
        bool is_updated = updates && round == 3;
        cl_event done;
        if (is_updated)
            update(commands, updatable,
                   INFO(cl_ulong, clGetDeviceInfo, cl.device, CAPABILITIES) & ARGUMENTS ? other : NULL);
        CL(clEnqueueCommandBufferKHR(0, NULL, commands, 0, NULL, &done));
        CL(clWaitForEvents(1, &done));
        CL(clReleaseEvent(done));
        CL(clFinish(queue));
        CL(clEnqueueReadBuffer(cl.queue, in, CL_TRUE, 0, BYTES, values, NO_EVENTS));
        if (!is_racy && is_updated)
            CHECK(values[COUNT - 1] == test_step(0) && values[0] != test_step(0));
        else if (!is_racy)
            test_expect(values, COUNT, 2, 2 * round);
    }
    CL(clReleaseCommandBufferKHR(commands));
    CL(clReleaseKernel(kernel));
    CL(clReleaseKernel(next));
    cl_mem buffers[] = {in, other, first, second, out};
    for (size_t i = 0; i < LENGTH(buffers); i++)
        CL(clReleaseMemObject(buffers[i]));
    CL(clReleaseCommandQueue(queue));
    test_close();
}
