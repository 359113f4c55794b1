/* What the example programs share: flags, set-up, test data and checking of results. Transfers and launches
 * stay in each program's own file, so that reports point at the line that matters.
 *
 * A function that fails prints the cause and ends the process. Only the main thread may call a function that
 * takes a struct example. */
#ifndef KERNELS_EXAMPLE_H
#define KERNELS_EXAMPLE_H

#include <CL/cl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(call) example_check((call), #call, __FILE__, __LINE__)
#define SET_ARG(kernel, index, value) CHECK(clSetKernelArg((kernel), (index), sizeof(value), &(value)))

/* A numeric flag, which takes 1 to max. */
struct example_number {
    const char *meaning;
    size_t value; /* the default, until example_start reads the flag */
    size_t max;
    size_t multiple; /* 0 for any */
};

struct example {
    /* Given by the program. */
    struct example_number size, steps;
    const char *tuning; /* what --tuned does; NULL if the program has one form */
    const char *build_options;
    cl_command_queue_properties queue_properties;

    /* Set by example_start. */
    bool tuned, fault, edits;
    struct example_number forgotten; /* the upload that the tuned form leaves out, from 1 */
    cl_device_id device;

    /* Set by example_build. */
    cl_context context;
    cl_program program;
    cl_command_queue queue;

    /* Private. */
    struct example_resource *resources;
    size_t uploads;
    bool failed;
};

/* The text of the program's .cl file, embedded by the build. */
extern const char example_source[];

/* Reads the flags and picks the device. */
void example_start(struct example *ex, int argc, char **argv);

/* Creates the context and builds the program for these devices, with a queue on the first. */
void example_build(struct example *ex, cl_uint count, const cl_device_id *devices);

/* example_start, then example_build for the device picked. */
void example_open(struct example *ex, int argc, char **argv);

/* Prints the verdict, releases everything that ex owns, and returns the exit status. */
int example_close(struct example *ex);

/* Exits with status 77: the device lacks this feature. */
_Noreturn void example_skip(const char *feature);

void example_check(cl_int status, const char *call, const char *file, int line);

/* What these four return belongs to ex until example_close. Host memory is zeroed and page-aligned. */
void *example_alloc(struct example *ex, size_t bytes);
cl_mem example_buffer(struct example *ex, cl_mem_flags flags, size_t bytes);
cl_kernel example_kernel(struct example *ex, const char *name);
cl_command_queue example_queue(struct example *ex, cl_device_id device);

/* One fixed sequence, the same on every machine. For the main thread only. */
uint32_t example_random(void);
float example_uniform(float low, float high);

/* How long a finished command of a profiling queue ran. Releases the event. */
double example_seconds(cl_event event);

/* Prints a result's checksum. The run fails if any of its values are wrong. */
void example_report(struct example *ex, const char *label, const void *result, size_t bytes, size_t wrong);

/* Report a result that must equal the host's: exactly, or within tolerance * (1 + |expected|). */
void example_compare(struct example *ex, const char *label, const void *result, const void *expected,
                     size_t count, size_t value_size);
void example_compare_floats(struct example *ex, const char *label, const float *result,
                            const double *expected, size_t count, double tolerance);

/* An array kept both on the host and on the device, with which side has changed since the last copy. */
struct mirror {
    void *host;
    cl_mem device;
    size_t bytes;
    bool host_dirty, device_dirty;
};

/* Whether the host changes its data before this step, which counts from 1. With --edits it does so halfway.
 */
static inline bool example_edits_at(const struct example *ex, size_t step) {
    return ex->edits && step == ex->steps.value / 2 + 1;
}

/* Both sides belong to ex and start clean. */
struct mirror mirror_create(struct example *ex, cl_mem_flags flags, size_t bytes);

/* Whether to copy now: always in the naive form, only what has changed in the tuned one. Marks that side
 * clean, so the caller must copy when told to. */
bool mirror_upload_due(struct example *ex, struct mirror *mirror);
bool mirror_download_due(const struct example *ex, struct mirror *mirror, bool host_will_look);

#endif
