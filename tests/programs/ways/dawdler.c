/* Preloaded beneath cltape, it delays every third launch on its way to the driver, as a busy machine may. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <unistd.h>

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    static _Atomic unsigned launches;
    __typeof__(clEnqueueNDRangeKernel) *next = dlsym(RTLD_NEXT, __func__);
    if (++launches % 3 == 0)
        usleep(5000);
    return next(command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
                num_events_in_wait_list, event_wait_list, event);
}
