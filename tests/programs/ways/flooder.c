/* Preloaded above cltape, it makes any program a long one: before launch number FLOOD_AT it uploads more new
 * bytes than keep_last=4M holds. It puts that off while a user event is unset or a map is open. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { WORDS = 8192, UPLOADS = 128 };

static atomic_int obstacles, launches;
static atomic_flag done;

static void flood(cl_command_queue theirs) {
    static cl_ulong words[WORDS];
    cl_ulong state = 1;
    cl_context context;
    cl_device_id device;
    clGetCommandQueueInfo(theirs, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clGetCommandQueueInfo(theirs, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof words, NULL, NULL);
    for (int upload = 0; upload < UPLOADS; upload++) {
        for (size_t i = 0; i < WORDS; i++)
            words[i] = state = state * 6364136223846793005U + 1442695040888963407U;
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL);
    }
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint num_events_in_wait_list, const cl_event *wait_list, cl_event *event) {
    const char *at = getenv("FLOOD_AT");
    if (at && ++launches >= strtol(at, NULL, 10) && !obstacles && !atomic_flag_test_and_set(&done))
        flood(queue);
    return NEXT(clEnqueueNDRangeKernel)(queue, kernel, work_dim, offset, global, local,
                                        num_events_in_wait_list, wait_list, event);
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret) {
    obstacles++;
    return NEXT(clCreateUserEvent)(context, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    cl_int result = NEXT(clSetUserEventStatus)(event, status);
    obstacles--;
    return result;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list,
                         const cl_event *wait_list, cl_event *event, cl_int *errcode_ret) {
    obstacles++;
    return NEXT(clEnqueueMapBuffer)(queue, buffer, blocking_map, flags, offset, size, num_events_in_wait_list,
                                    wait_list, event, errcode_ret);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *wait_list, cl_event *event) {
    obstacles -= obstacles > 0; /* an image's map was not counted */
    return NEXT(clEnqueueUnmapMemObject)(queue, memobj, mapped_ptr, num_events_in_wait_list, wait_list,
                                         event);
}
