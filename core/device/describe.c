#include "core/device/describe.h"

#include "core/api/print.h"

static const char *as_text(struct buffer *answer) {
    answer->size = strlen(buffer_text(answer));
    return buffer_text(answer);
}

const char *describe_device_text(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name,
                                 struct buffer *out) {
    DESCRIBE(out, cl->clGetDeviceInfo, device, name);
    return as_text(out);
}

const char *describe_platform_text(const cl_icd_dispatch *cl, cl_platform_id platform, cl_platform_info name,
                                   struct buffer *out) {
    DESCRIBE(out, cl->clGetPlatformInfo, platform, name);
    return as_text(out);
}

uint64_t describe_device_number(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name) {
    struct buffer answer = {0};
    uint64_t number = 0;
    DESCRIBE(&answer, cl->clGetDeviceInfo, device, name);
    if (answer.size && answer.size <= sizeof number)
        memcpy(&number, answer.data, answer.size);
    buffer_free(&answer);
    return number;
}

int describe_version(const cl_icd_dispatch *cl, cl_device_id device) {
    struct buffer text = {0};
    describe_device_text(cl, device, CL_DEVICE_VERSION, &text); /* "OpenCL 1.2 ..." */
    int version = text.size >= 10 ? (text.data[7] - '0') * 100 + (text.data[9] - '0') * 10 : 0;
    buffer_free(&text);
    return version;
}

const char *describe_build_log(const cl_icd_dispatch *cl, cl_program program, struct buffer *out) {
    struct buffer devices = {0}, log = {0};
    DESCRIBE(&devices, cl->clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    buffer_clear(out);
    for (size_t i = 0; i < BUFFER_COUNT(&devices, cl_device_id); i++) {
        DESCRIBE(&log, cl->clGetProgramBuildInfo, program, BUFFER_ITEMS(&devices, cl_device_id)[i],
                 CL_PROGRAM_BUILD_LOG);
        if (!strstr(buffer_text(out), buffer_text(&log)))
            buffer_puts(out, buffer_text(&log));
    }
    buffer_free(&devices);
    buffer_free(&log);
    return buffer_text(out);
}

struct driver_identity describe_driver(const cl_icd_dispatch *cl, cl_device_id device) {
    cl_platform_id platform = (cl_platform_id)describe_device_number(cl, device, CL_DEVICE_PLATFORM);
    struct driver_identity identity = {0};
    struct buffer text = {0};
    if (platform && strstr(describe_platform_text(cl, platform, CL_PLATFORM_EXTENSIONS, &text), "cl_khr_icd"))
        identity.build = driver_identity_build(device);
    identity.variables = driver_identity_variables(
        platform ? describe_platform_text(cl, platform, CL_PLATFORM_NAME, &text) : "");
    buffer_free(&text);
    return identity;
}

enum form { FORM_NUMBER, FORM_TEXT, FORM_SIZES, FORM_NAMES, FORM_LEFT_OUT };

static enum form form_of(cl_device_info name) {
    switch (name) {
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_PROFILE:
    case CL_DEVICE_VERSION:
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_OPENCL_C_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return FORM_TEXT;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE:
        return FORM_SIZES;
    case CL_DEVICE_OPENCL_C_FEATURES:
        return FORM_NAMES;
    case CL_DEVICE_AVAILABLE: /* a driver may open the device to answer */
    case CL_DEVICE_PLATFORM:
    case CL_DEVICE_PARENT_DEVICE:
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return FORM_LEFT_OUT;
    default:
        return api_constant_name(name) ? FORM_NUMBER : FORM_LEFT_OUT;
    }
}

static struct value property(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name,
                             struct buffer *answer, struct buffer *text) {
    uint64_t number = 0;
    DESCRIBE(answer, cl->clGetDeviceInfo, device, name);
    buffer_clear(text);
    if (!answer->size || form_of(name) == FORM_TEXT)
        return answer->size ? value_text(answer->data) : VALUE_OF_NULL;
    memcpy(&number, answer->data, answer->size < sizeof number ? answer->size : sizeof number);
    struct value list = value_list(BUFFER_ITEMS(answer, uint64_t), BUFFER_COUNT(answer, uint64_t));
    if (form_of(name) == FORM_NAMES)
        BUFFER_EACH (const cl_name_version, item, answer)
            buffer_printf(text, "%s%.*s", text->size ? " " : "", (int)sizeof item->name, item->name);
    else if (form_of(name) == FORM_SIZES)
        print_sizes(text, &list);
    else if (name == CL_DEVICE_TYPE)
        print_bits(text, api_bits_cl_device_type, number);
    return text->size ? value_text(text->data) : value_number(number);
}

void describe_device(const cl_icd_dispatch *cl, cl_device_id device, uint64_t id, note_sink sink,
                     void *context) {
    struct buffer answer = {0}, text = {0};
    struct value row[NOTE_MAX_VALUES] = {value_number(id)};
    int version = describe_version(cl, device);
    /* Some drivers log each query that is too new for them. */
    cl_device_info last = version >= 300   ? CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED
                          : version >= 200 ? CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT
                                           : CL_DEVICE_PRINTF_BUFFER_SIZE;
    for (cl_device_info name = CL_DEVICE_TYPE; name <= last; name++) {
        if (form_of(name) == FORM_LEFT_OUT)
            continue;
        row[1] = value_text(api_constant_name(name));
        row[2] = property(cl, device, name, &answer, &text);
        if (row[2].tag != VALUE_NULL)
            sink(context, NOTE_DEVICE_INFO, row);
    }
    cl_platform_id platform = (cl_platform_id)describe_device_number(cl, device, CL_DEVICE_PLATFORM);
    for (cl_platform_info name = CL_PLATFORM_VERSION; platform && name <= CL_PLATFORM_VENDOR; name++) {
        row[1] = value_text(api_constant_name(name));
        row[2] = value_text(describe_platform_text(cl, platform, name, &answer));
        sink(context, NOTE_DEVICE_INFO, row);
    }
    struct driver_identity driver = describe_driver(cl, device);
    for (int i = 0; i < 2; i++) {
        row[1] = value_text(i ? "driver_variables" : "driver_build");
        row[2] = value_number(i ? driver.variables : driver.build);
        sink(context, NOTE_DEVICE_INFO, row);
    }
    buffer_free(&answer);
    buffer_free(&text);
}
