/* Preloaded beneath cltape, it gives PoCL the ways of drivers that the tests cannot run on. It refuses
 * -cl-kernel-arg-info, as NVIDIA's does for some programs, and profiling. It is a GPU that calls a command
 * running before earlier ones have ended, as NVIDIA's does. It takes Qualcomm's flag for a host pointer that
 * leads to a structure. Its command buffers are of a version that nobody knows. */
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

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    cl_int status =
        NEXT(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (status == CL_SUCCESS && param_value && param_name == CL_DEVICE_TYPE)
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    for (size_t i = 0;
         status == CL_SUCCESS && param_value && param_name == CL_DEVICE_EXTENSIONS_WITH_VERSION &&
         i < param_value_size / sizeof(cl_name_version);
         i++)
        if (!strcmp(((cl_name_version *)param_value)[i].name, "cl_khr_command_buffer"))
            ((cl_name_version *)param_value)[i].version = CL_MAKE_VERSION(0, 8, 0);
    return status;
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void(CL_CALLBACK *pfn_notify)(cl_event, cl_int, void *), void *user_data) {
    if (command_exec_callback_type != CL_RUNNING)
        return NEXT(clSetEventCallback)(event, command_exec_callback_type, pfn_notify, user_data);
    pfn_notify(event, CL_RUNNING, user_data);
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
    if (flags & CL_MEM_EXT_HOST_PTR_QCOM)
        return NEXT(clCreateBuffer)(context, 0, size, NULL, errcode_ret);
    return NEXT(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}
