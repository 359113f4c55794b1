#include "support.h"

#include <ctype.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEVICES = 64, NAME_SIZE = 1024, PAGE = 4096 };

cl_device_id device;
cl_int status;
void *host;
bool is_other_device, sources_edited;

static cl_platform_id platform;
static char platform_name[NAME_SIZE], device_name[NAME_SIZE];
static uint64_t sources_hash = 0xCBF29CE484222325;

_Noreturn void quit(int exit_status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(exit_status); /* commands may be in flight, which some drivers' exit handlers do not survive */
}

static bool holds(const char *name, const char *part) {
    size_t same = 0;
    while (part[same] && tolower((unsigned char)name[same]) == tolower((unsigned char)part[same]))
        same++;
    return !part[same] || (*name && holds(name + 1, part));
}

static bool choose_device(const char *wanted) {
    cl_platform_id platforms[MOST_DEVICES];
    cl_device_id devices[MOST_DEVICES];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES; i++) {
        cl_uint count = 0;
        platform = platforms[i];
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, NAME_SIZE, platform_name, NULL);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
        for (cl_uint j = 0; j < count && j < MOST_DEVICES; j++) {
            device = devices[j];
            clGetDeviceInfo(device, CL_DEVICE_NAME, NAME_SIZE, device_name, NULL);
            if (holds(platform_name, wanted) || holds(device_name, wanted))
                return true;
        }
    }
    return false;
}

static char *read_file(const char *file, size_t *size) {
    FILE *in = fopen(file, "rb");
    long length = in && fseek(in, 0, SEEK_END) == 0 ? ftell(in) : -1;
    char *bytes = length < 0 ? NULL : allocate(length + PAGE);
    if (!bytes || fseek(in, 0, SEEK_SET) != 0 || fread(bytes, 1, length, in) != (size_t)length)
        quit(CANNOT_RUN, "cannot read %s: keep the program in the folder that was exported", file);
    fclose(in);
    bytes[ *size = length] = 0;
    return bytes;
}

static bool has_recorded_driver(void) {
    static char text[1 << 16];
    struct driver_identity here = {0, driver_identity_variables(platform_name)};
    clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, sizeof text, text, NULL);
    if (strstr(text, "cl_khr_icd"))
        here.build = driver_identity_build(device);
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof text, text, NULL);
    return !strcmp(text, recording.driver) && driver_identity_equal(here, recording.driver_identity);
}

void start(int argc, char **argv) {
    if (argc > 2)
        quit(CANNOT_RUN, "usage: %s [PART OF A PLATFORM OR DEVICE NAME]", argv[0]);
    if (chdir(dirname(argv[0])) != 0)
        quit(CANNOT_RUN, "cannot enter the program's folder");
    if (argc == 2 ? !choose_device(argv[1]) : !choose_device(recording.device) && !choose_device(""))
        quit(CANNOT_RUN, "no OpenCL platform or device matches '%s'", argc == 2 ? argv[1] : "");
    printf("device: %s (%s)\n", device_name, platform_name);
    fflush(stdout);
    is_other_device = strcmp(device_name, recording.device) != 0 || !has_recorded_driver();
    for (const char *const *file = recording.sources; *file; file++) {
        size_t size;
        char *text = read_file(*file, &size);
        for (size_t i = 0; i < size; i++)
            sources_hash = (sources_hash ^ (unsigned char)text[i]) * 0x100000001B3;
        free(text);
    }
    sources_edited = sources_hash != recording.sources_hash;
}

void check_status(cl_int given, cl_int expected, const char *file, int line, const char *call) {
    if (given != expected)
        quit(FAILED, "FAILED: %s:%d: %s is %d, and was %d in the recording", file, line, call, given,
             expected);
}

void print_log_if_failed(cl_program program) {
    size_t size = 0;
    if (status == CL_SUCCESS || !program)
        return;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size);
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        fprintf(stderr, "%.*s\n", (int)size, log);
    free(log);
}

void *find_extension(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function)
        quit(CANNOT_RUN, "%s lacks %s", platform_name, name);
    return function;
}

static cl_bitfield device_bits(cl_device_info name) {
    cl_bitfield bits = 0;
    clGetDeviceInfo(device, name, sizeof bits, &bits, NULL);
    return bits;
}

void require_svm(cl_bitfield capability) {
    if (!(device_bits(CL_DEVICE_SVM_CAPABILITIES) & capability))
        quit(CANNOT_RUN, "%s lacks this kind of shared virtual memory (SVM)", device_name);
}

cl_command_queue_properties supported(cl_command_queue_properties properties) {
    return properties & device_bits(CL_DEVICE_QUEUE_PROPERTIES);
}

cl_program program_from_source(cl_context context, const char *file) {
    size_t size;
    char *text = read_file(file, &size);
    /* A driver may cache a build by its main source alone, and so miss an edit to an included file. */
    if (sources_edited)
        snprintf(text + size, PAGE, "\n\n// %llx\n", (unsigned long long)sources_hash);
    const char *source = strncmp(text, "\xEF\xBB\xBF", 3) ? text : text + 3;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK_STATUS();
    free(text);
    return program;
}

cl_program program_from_binary(cl_context context, const char *file) {
    if (strcmp(platform_name, recording.platform) != 0)
        quit(CANNOT_RUN, "%s is a binary for another platform than %s", file, platform_name);
    size_t size;
    const unsigned char *binary = (unsigned char *)read_file(file, &size);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status);
    CHECK_STATUS();
    free((void *)binary);
    return program;
}

void copy_rows(char *packed, size_t size, char *spread, struct rows rows, bool to_rows) {
    if (!rows.width)
        rows = ROWS(rows.offset, size, 1, 1, 0, 0);
    if (size != rows.width * rows.count * rows.slices)
        quit(CANNOT_RUN, "a data file has the wrong size");
    for (size_t row = 0; row < rows.count * rows.slices; row++, packed += rows.width) {
        char *at = spread + rows.offset + row / rows.count * rows.slice_pitch + row % rows.count * rows.pitch;
        memcpy(to_rows ? at : packed, to_rows ? packed : at, rows.width);
    }
}

void *allocate(size_t size) {
    void *memory = size < PAGE ? malloc(size + 1) : aligned_alloc(PAGE, (size + PAGE - 1) / PAGE * PAGE);
    if (!memory)
        quit(CANNOT_RUN, "no host memory for %zu bytes", size);
    return memory;
}

void *unwritten(size_t size) {
    return memset(allocate(size), recording.fill, size);
}

void *load(const char *file, size_t *size) {
    size_t length;
    char *bytes = read_file(file, &length);
    if (size)
        *size = length;
    return bytes;
}

void load_into(void *memory, struct rows rows, const char *file) {
    size_t size;
    char *bytes = load(file, &size);
    copy_rows(bytes, size, memory, rows, true);
    remember(memory, size);
    free(bytes);
}

static void CL_CALLBACK free_memory(cl_mem object, void *memory) {
    (void)object;
    free(memory);
}

void free_with(cl_mem object, void *memory) {
    CHECK(clSetMemObjectDestructorCallback(object, free_memory, memory));
}

void read_through_copy(cl_command_queue queue, cl_mem object, const size_t *extent, size_t size) {
    cl_context context = NULL;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL));
    cl_mem copy = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &status);
    CHECK_STATUS();
    if (extent)
        CHECK(clEnqueueCopyImageToBuffer(queue, object, copy, (size_t[3]){0}, extent, 0, 0, NULL, NULL));
    else
        CHECK(clEnqueueCopyBuffer(queue, object, copy, 0, 0, size, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clEnqueueReadBuffer(queue, copy, CL_TRUE, 0, size, host, 0, NULL, NULL));
    CHECK(clReleaseMemObject(copy));
}

void write_through_copy(cl_mem object, const size_t *extent, size_t size) {
    cl_context context = NULL;
    CHECK(clGetMemObjectInfo(object, CL_MEM_CONTEXT, sizeof context, &context, NULL));
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem copy = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL);
    CHECK(extent ? clEnqueueCopyBufferToImage(queue, copy, object, 0, (size_t[3]){0}, extent, 0, NULL, NULL)
                 : clEnqueueCopyBuffer(queue, copy, object, 0, 0, size, 0, NULL, NULL));
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(copy));
    CHECK(clReleaseCommandQueue(queue));
}
