#include "layer/capture/builds.h"

#include "core/device/describe.h"
#include "layer/capture/additions.h"
#include "layer/capture/include_files.h"
#include "layer/transport/channel.h"

#include <stdio.h>
#include <stdlib.h>

#define ARGUMENT_INFO "-cl-kernel-arg-info"

/* With a callback it is never freed, since the driver may report at any time. */
struct build {
    uint64_t id, program;
    bool links, hides_option, had_options;
    _Atomic bool announced;
};

static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;

static struct object *first_device(cl_context context) {
    cl_device_id devices[64] = {0};
    layer.cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    return handles_find(devices[0], OBJECT_DEVICE);
}

/* Builds a tiny program of our own, to learn what a driver does. Gives its kernel `k`, or NULL. */
static cl_kernel build_tiny(cl_context context, const struct object *device, const char *source,
                            const char *options) {
    const cl_icd_dispatch *cl = layer.cl;
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_kernel kernel = program && cl->clBuildProgram(program, 1, (cl_device_id[]){device->handle}, options,
                                                     NULL, NULL) == CL_SUCCESS
                           ? cl->clCreateKernel(program, "k", NULL)
                           : NULL;
    if (program)
        cl->clReleaseProgram(program);
    return kernel;
}

/* With the option, NVIDIA's driver fails on a kernel that has no parameters. */
static bool may_reject_option(cl_context context) {
    struct object *device = first_device(context);
    if (device && !device->device.rejects_argument_info) {
        cl_kernel kernel = build_tiny(context, device, "kernel void k(void) {}", ARGUMENT_INFO);
        device->device.rejects_argument_info = 1 + !kernel;
        if (kernel)
            layer.cl->clReleaseKernel(kernel);
    }
    return !device || device->device.rejects_argument_info == 2;
}

static bool has_failed(const struct invocation *invocation, cl_program program, cl_context context) {
    cl_int status = invocation->call.status;
    const struct object *device = thread.addition->held ? first_device(context) : NULL;
    cl_build_status built = CL_BUILD_SUCCESS;
    if (device)
        layer.cl->clGetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_STATUS, sizeof built,
                                        &built, NULL);
    return built == CL_BUILD_ERROR || status == CL_BUILD_PROGRAM_FAILURE ||
           status == CL_COMPILE_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS;
}

static bool links_alone(cl_context context, cl_program program) {
    cl_int status = CL_LINK_PROGRAM_FAILURE;
    cl_program linked = layer.cl->clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, &status);
    if (linked)
        layer.cl->clReleaseProgram(linked);
    return status == CL_SUCCESS;
}

/* A failed build is made twice only on a driver that could be failing it for the option, since compilers
 * print as they go. After a compilation it is the link that would fail, which cannot be made again. */
static bool is_spoiled(struct invocation *invocation) {
    struct object *program = handles_find(invocation_pointer(invocation, ROLE_PROGRAM), OBJECT_PROGRAM);
    cl_context context = NULL;
    layer.cl->clGetProgramInfo(program->handle, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    bool failed = has_failed(invocation, program->handle, context);
    bool compiled = invocation->call.function->id == API_clCompileProgram &&
                    invocation->call.status == CL_SUCCESS &&
                    (thread.addition->held || !call_has(&invocation->call, ROLE_CALLBACK));
    bool spoiled = (failed || compiled) && may_reject_option(context) &&
                   (failed || !links_alone(context, program->handle));
    program->program.hides_option = !spoiled;
    return spoiled;
}

static void ask_for_argument_info(struct invocation *invocation, struct object *program,
                                  const char *options) {
    size_t size = sizeof ARGUMENT_INFO + 1 + (options ? strlen(options) : 0);
    bool adds = program->program.from_source && layer.phase == PHASE_RECORDING &&
                !(options && strstr(options, ARGUMENT_INFO));
    char *more = adds ? invocation_alloc(invocation, size) : NULL;
    program->program.hides_option = more;
    program->program.had_options = options;
    if (!more)
        return;
    /* In front, where it cannot become the value of a dangling -D. */
    snprintf(more, size, "%s%s%s", ARGUMENT_INFO, options ? " " : "", options ? options : "");
    additions_try(invocation, ROLE_OPTIONS, (uintptr_t)more, is_spoiled);
}

void builds_before(struct invocation *invocation) {
    const struct call *call = &invocation->call;
    const char *options = invocation_pointer(invocation, ROLE_OPTIONS);
    struct object *program = handles_find(invocation_pointer(invocation, ROLE_PROGRAM), OBJECT_PROGRAM);
    bool links = call->function->id == API_clLinkProgram;
    struct build *build = NULL;
    if ((!program && !links) || call_input(call, ROLE_OPTIONS)->tag == VALUE_OPAQUE ||
        !(build = calloc(1, sizeof *build)))
        return;
    /* A program's first build has the program's id. */
    build->id = program && !program->program.attempted ? program->id : handles_next_id(OBJECT_PROGRAM);
    build->program = program ? program->id : build->id;
    build->links = links;
    invocation->state = build;
    if (!links && program->program.from_source)
        include_files_store(call->id, build->id, PROGRAM_SOURCE(program), options,
                            call_input(call, ROLE_NAME));
    CHANNEL_NOTE(NOTE_BUILD, value_number(build->id), value_number(call->id), value_number(build->program),
                 value_text(options));
    if (links) {
        const struct object *first =
            value_items(call_input(call, ROLE_OBJECTS))
                ? handles_find(*(void **)invocation_pointer(invocation, ROLE_OBJECTS), OBJECT_PROGRAM)
                : NULL;
        build->hides_option = first && first->program.hides_option;
        build->had_options = options;
        return;
    }
    program->program.attempted = true;
    ask_for_argument_info(invocation, program, options);
}

static void adopt(struct build *build, cl_program handle) {
    pthread_mutex_lock(&adopting);
    bool is_new = build->links && !atomic_exchange(&build->announced, true);
    struct object *program =
        is_new ? handles_add(handle, OBJECT_PROGRAM, build->program) : handles_find(handle, OBJECT_PROGRAM);
    if (program && is_new) {
        program->program.attempted = true;
        program->program.hides_option = build->hides_option;
        program->program.had_options = build->had_options;
    }
    if (program && program->id == build->program)
        program->program.build = build->id;
    pthread_mutex_unlock(&adopting);
}

void builds_ended(struct build *build, cl_program program) {
    if (!program)
        return;
    struct buffer log = {0};
    adopt(build, program);
    CHANNEL_NOTE(NOTE_BUILD_LOG, value_number(build->id),
                 value_text(describe_build_log(layer.cl, program, &log)));
    buffer_free(&log);
}

void builds_after(struct invocation *invocation) {
    struct build *build = invocation->state;
    if (!build)
        return;
    cl_int status = invocation->call.status;
    cl_program program =
        build->links ? (cl_program)invocation->result : invocation_pointer(invocation, ROLE_PROGRAM);
    bool ran = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
               status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
    if (build->links && program)
        invocation->call.outputs[OUTPUT_RESULT] = value_number(build->program);
    if (!call_has(&invocation->call, ROLE_CALLBACK)) {
        if (ran)
            builds_ended(build, program);
        free(build);
    } else if (program && ran) {
        adopt(build, program);
    }
}

void builds_before_query(struct invocation *invocation) {
    const struct object *program = invocation_subject(invocation);
    if (!program || !program->program.hides_option ||
        invocation_word(invocation, ROLE_NAME) != CL_PROGRAM_BUILD_OPTIONS)
        return;
    struct buffer options = {0};
    DESCRIBE(&options, layer.cl->clGetProgramBuildInfo, program->handle,
             invocation_pointer(invocation, ROLE_DEVICE), CL_PROGRAM_BUILD_OPTIONS);
    char *ours = options.size ? strstr(options.data, ARGUMENT_INFO) : NULL;
    if (ours) {
        const char *rest = ours + strlen(ARGUMENT_INFO);
        rest += *rest == ' ';
        memmove(ours, rest, strlen(rest) + 1);
        invocation_answer_info(invocation, options.data, strlen(options.data) + 1);
    }
    buffer_free(&options);
}

/* Drivers differ in whether they describe arguments unasked, and some look at whether there are any options.
 */
static bool describes_unasked(const struct object *kernel) {
    const cl_icd_dispatch *cl = layer.cl;
    cl_context context = NULL;
    cl->clGetKernelInfo(kernel->handle, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
    struct object *device = first_device(context);
    if (!device)
        return true;
    _Atomic int *known = &device->device.describes_unasked[kernel->kernel.had_options];
    if (!*known) {
        cl_kernel probe =
            build_tiny(context, device, "kernel void k(int a) {}", kernel->kernel.had_options ? "" : NULL);
        size_t size;
        *known = 1 + (!probe ||
                      cl->clGetKernelArgInfo(probe, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size) == CL_SUCCESS);
        if (probe)
            cl->clReleaseKernel(probe);
    }
    return *known == 2;
}

void builds_before_argument_query(struct invocation *invocation) {
    struct object *kernel = invocation_subject(invocation);
    uint64_t name = invocation_word(invocation, ROLE_NAME);
    if (kernel && kernel->kernel.hides_option &&
        handles_argument(kernel, invocation_word(invocation, ROLE_INDEX)) &&
        name >= CL_KERNEL_ARG_ADDRESS_QUALIFIER && name <= CL_KERNEL_ARG_NAME && !describes_unasked(kernel))
        invocation_answer(invocation, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

void builds_forget(void) {
    pthread_mutex_init(&adopting, NULL);
}
