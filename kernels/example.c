#include "kernels/example.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIP = 77, MAX_PLATFORMS = 16, MAX_DEVICES = 64, PAGE = 4096 };

/* One member besides next is set. */
struct example_resource {
    struct example_resource *next;
    void *host;
    cl_mem buffer;
    cl_kernel kernel;
    cl_command_queue queue;
};

void example_check(cl_int status, const char *call, const char *file, int line) {
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s:%d: OpenCL error %d from %s", basename(file), line, status, call);
}

void example_skip(const char *feature) {
    errx(EXIT_SKIP, "skipped: the device lacks %s", feature);
}

static void print_help(const struct example *ex, const char *program) {
    printf("usage: %s [FLAG...]\n"
           "  --device PART  part of a platform or device name (default: $EXAMPLE_DEVICE, else the first)\n"
           "  --size N       %s (default %zu)\n"
           "  --steps N      %s (default %zu)\n"
           "  --tuned        %s\n"
           "  --edits        the host changes its data halfway (life, heat and nbody)\n"
           "  --forget N     with --tuned and --edits: leave out the Nth upload that is needed\n"
           "  --fault        build the kernels with -DFAULT, which puts a mistake in them\n",
           program, ex->size.meaning, ex->size.value, ex->steps.meaning, ex->steps.value,
           ex->tuning ? ex->tuning : "no effect: this program has one form");
}

static void parse_number(struct example_number *number, const char *flag, const char *text) {
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || (size_t)value > number->max)
        errx(EXIT_USAGE, "%s takes a whole number from 1 to %zu, not '%s'", flag, number->max, text);
    if (number->multiple && value % number->multiple)
        errx(EXIT_USAGE, "%s takes a multiple of %zu, not '%s'", flag, number->multiple, text);
    number->value = value;
}

static cl_device_id find_device(const char *part) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        errx(EXIT_USAGE, "no OpenCL platform is installed");

    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count) != CL_SUCCESS)
            continue;
        char platform[1024], device[1024];
        CHECK(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL));
        for (cl_uint d = 0; d < count && d < MAX_DEVICES; d++) {
            CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof device, device, NULL));
            if (strcasestr(platform, part) || strcasestr(device, part)) {
                fprintf(stderr, "device: %s (%s)\n", device, platform);
                return devices[d];
            }
        }
    }
    if (!*part)
        errx(EXIT_USAGE, "no OpenCL platform has a device");
    errx(EXIT_USAGE, "no device has '%s' in its name or its platform's; clinfo -l lists them", part);
}

void example_start(struct example *ex, int argc, char **argv) {
    static const struct option flags[] = {
        {"device", required_argument, NULL, 'd'},
        {"size", required_argument, NULL, 'n'},
        {"steps", required_argument, NULL, 's'},
        {"tuned", no_argument, NULL, 't'},
        {"fault", no_argument, NULL, 'f'},
        {"edits", no_argument, NULL, 'e'},
        {"forget", required_argument, NULL, 'g'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *part = getenv("EXAMPLE_DEVICE");
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        if (flag == 'd') {
            part = optarg;
        } else if (flag == 'n') {
            parse_number(&ex->size, "--size", optarg);
        } else if (flag == 's') {
            parse_number(&ex->steps, "--steps", optarg);
        } else if (flag == 't') {
            ex->tuned = true;
        } else if (flag == 'f') {
            ex->fault = true;
        } else if (flag == 'e') {
            ex->edits = true;
        } else if (flag == 'g') {
            ex->forgotten.max = INT32_MAX;
            parse_number(&ex->forgotten, "--forget", optarg);
        } else if (flag == 'h') {
            print_help(ex, argv[0]);
            exit(EXIT_SUCCESS);
        } else {
            errx(EXIT_USAGE, "--help lists the flags");
        }
    }
    if (optind < argc)
        errx(EXIT_USAGE, "unexpected argument '%s'; --help lists the flags", argv[optind]);
    ex->device = find_device(part ? part : "");
}

static void print_build_log(struct example *ex, cl_device_id device) {
    size_t bytes;
    CHECK(clGetProgramBuildInfo(ex->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    char *log = example_alloc(ex, bytes + 1);
    CHECK(clGetProgramBuildInfo(ex->program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL));
    fprintf(stderr, "%s\n", log);
}

void example_build(struct example *ex, cl_uint count, const cl_device_id *devices) {
    cl_int status;
    ex->context = clCreateContext(NULL, count, devices, NULL, NULL, &status);
    CHECK(status);
    ex->queue = example_queue(ex, devices[0]);

    const char *source = example_source;
    ex->program = clCreateProgramWithSource(ex->context, 1, &source, NULL, &status);
    CHECK(status);
    char options[256];
    snprintf(options, sizeof options, "%s%s", ex->fault ? "-DFAULT " : "",
             ex->build_options ? ex->build_options : "");
    status = clBuildProgram(ex->program, 0, NULL, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        print_build_log(ex, devices[0]);
    CHECK(status);
}

void example_open(struct example *ex, int argc, char **argv) {
    example_start(ex, argc, argv);
    example_build(ex, 1, &ex->device);
}

static struct example_resource *add_resource(struct example *ex) {
    struct example_resource *resource = malloc(sizeof *resource);
    if (!resource)
        errx(EXIT_FAILURE, "out of memory");
    *resource = (struct example_resource){.next = ex->resources};
    return ex->resources = resource;
}

void *example_alloc(struct example *ex, size_t bytes) {
    void *host;
    if (posix_memalign(&host, PAGE, bytes))
        errx(EXIT_FAILURE, "no memory for %zu bytes; try a smaller --size or --steps", bytes);
    return add_resource(ex)->host = memset(host, 0, bytes);
}

cl_mem example_buffer(struct example *ex, cl_mem_flags flags, size_t bytes) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(ex->context, flags, bytes, NULL, &status);
    CHECK(status);
    return add_resource(ex)->buffer = buffer;
}

cl_kernel example_kernel(struct example *ex, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(ex->program, name, &status);
    CHECK(status);
    return add_resource(ex)->kernel = kernel;
}

cl_command_queue example_queue(struct example *ex, cl_device_id device) {
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(ex->context, device, ex->queue_properties, &status);
    CHECK(status);
    return add_resource(ex)->queue = queue;
}

int example_close(struct example *ex) {
    CHECK(clFinish(ex->queue));
    for (struct example_resource *resource = ex->resources; resource; resource = resource->next) {
        if (resource->buffer)
            CHECK(clReleaseMemObject(resource->buffer));
        if (resource->kernel)
            CHECK(clReleaseKernel(resource->kernel));
        if (resource->queue)
            CHECK(clReleaseCommandQueue(resource->queue));
    }
    CHECK(clReleaseProgram(ex->program));
    CHECK(clReleaseContext(ex->context));

    /* Host memory goes last, as buffers may lie in it. */
    while (ex->resources) {
        struct example_resource *resource = ex->resources;
        ex->resources = resource->next;
        free(resource->host);
        free(resource);
    }
    puts(ex->failed ? "FAILED" : "ok");
    return ex->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

uint32_t example_random(void) {
    /* POSIX fixes this generator's formula. */
    static unsigned short state[3] = {1, 2, 3};
    return (uint32_t)jrand48(state);
}

float example_uniform(float low, float high) {
    return low + (high - low) * ldexpf((float)(example_random() >> 8), -24);
}

double example_seconds(cl_event event) {
    cl_ulong start, end;
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(event));
    return (double)(end - start) * 1e-9;
}

void example_report(struct example *ex, const char *label, const void *result, size_t bytes, size_t wrong) {
    uint32_t checksum = 0;
    for (size_t i = 0; i < bytes; i++)
        checksum = checksum * 65599 + ((const uint8_t *)result)[i];
    printf("%s: %zu bytes, checksum %08" PRIx32 "\n", label, bytes, checksum);
    if (wrong) {
        printf("%s: %zu wrong\n", label, wrong);
        ex->failed = true;
    }
}

void example_compare(struct example *ex, const char *label, const void *result, const void *expected,
                     size_t count, size_t value_size) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = i * value_size;
        if (memcmp((const char *)result + at, (const char *)expected + at, value_size) != 0 && wrong++ == 0)
            printf("%s: element %zu is not what the host computed\n", label, i);
    }
    example_report(ex, label, result, count * value_size, wrong);
}

void example_compare_floats(struct example *ex, const char *label, const float *result,
                            const double *expected, size_t count, double tolerance) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        bool close = fabs(result[i] - expected[i]) <= tolerance * (1 + fabs(expected[i]));
        if (!close && wrong++ == 0)
            printf("%s: element %zu is %.9g, but the host computed %.9g\n", label, i, result[i], expected[i]);
    }
    example_report(ex, label, result, count * sizeof *result, wrong);
}

struct mirror mirror_create(struct example *ex, cl_mem_flags flags, size_t bytes) {
    struct mirror mirror = {example_alloc(ex, bytes), .bytes = bytes};
    cl_int status;
    mirror.device = clCreateBuffer(ex->context, flags | (ex->edits ? CL_MEM_COPY_HOST_PTR : 0), bytes,
                                   ex->edits ? mirror.host : NULL, &status);
    CHECK(status);
    add_resource(ex)->buffer = mirror.device;
    return mirror;
}

bool mirror_upload_due(struct example *ex, struct mirror *mirror) {
    bool due = !ex->tuned || (mirror->host_dirty && ++ex->uploads != ex->forgotten.value);
    mirror->host_dirty = false;
    return due;
}

bool mirror_download_due(const struct example *ex, struct mirror *mirror, bool host_will_look) {
    bool due = !ex->tuned || (mirror->device_dirty && host_will_look);
    if (due)
        mirror->device_dirty = false;
    return due;
}
