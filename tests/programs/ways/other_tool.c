/* Another preloaded tool, which wraps one OpenCL function and relies on RTLD_NEXT. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

int other_tool_marker;

__attribute__((constructor)) static void look_around(void) {
    if (dlsym(RTLD_NEXT, "other_tool_marker") || !dlsym(RTLD_NEXT, "puts"))
        puts("RTLD_NEXT does not start after the caller");
}

cl_int clFinish(cl_command_queue command_queue) {
    puts("the other tool sees clFinish");
    return ((__typeof__(&clFinish))dlsym(RTLD_NEXT, "clFinish"))(command_queue);
}
