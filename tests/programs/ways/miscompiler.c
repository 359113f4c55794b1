/* Preloaded, it makes PoCL's optimiser read the number 0x1234 as the text in $MISCOMPILE_AS. Other drivers
 * stay right. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    char *text = lengths ? strndup(strings[0], lengths[0]) : strdup(strings[0]);
    for (char *at = text; at && (at = strstr(at, "0x1234"));)
        *at = '_';
    cl_program program =
        count == 1 ? NEXT(clCreateProgramWithSource)(context, 1, (const char *[]){text}, NULL, errcode_ret)
                   : NULL;
    free(text);
    return program;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data) {
    cl_device_id device = NULL;
    char version[256] = "", all[4096];
    NEXT(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof device, &device, NULL);
    NEXT(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    options = options ? options : "";
    int is_wrong = strstr(version, "PoCL") && !strstr(options, "-cl-opt-disable");
    snprintf(all, sizeof all, "%s -D_x1234=%s", options, is_wrong ? getenv("MISCOMPILE_AS") : "0x1234");
    return NEXT(clBuildProgram)(program, num_devices, device_list, all, pfn_notify, user_data);
}
