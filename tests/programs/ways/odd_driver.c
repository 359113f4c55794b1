/* Preloaded beneath cltape, it gives PoCL the ways of drivers that the tests cannot run on. It refuses
 * -cl-kernel-arg-info, as NVIDIA's does for some programs, and profiling; and it takes Qualcomm's flag for a
 * host pointer that leads to a structure. */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data) {
    if (!options || !strstr(options, "-cl-kernel-arg-info"))
        return NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    if (pfn_notify)
        pfn_notify(program, user_data);
    return CL_BUILD_PROGRAM_FAILURE;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
    if (!(properties & CL_QUEUE_PROFILING_ENABLE))
        return NEXT(clCreateCommandQueue)(context, device, properties, errcode_ret);
    if (errcode_ret)
        *errcode_ret = CL_INVALID_QUEUE_PROPERTIES;
    return NULL;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
    if (flags & CL_MEM_EXT_HOST_PTR_QCOM)
        return NEXT(clCreateBuffer)(context, 0, size, NULL, errcode_ret);
    return NEXT(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}
