/* What main.c needs beside OpenCL. This is the same in every program that cltape exports. */
#ifndef SUPPORT_H
#define SUPPORT_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "driver_identity.h"

/* ---- support.c: the device, the files and the status codes */

enum { PASSED, FAILED, CANNOT_RUN, INCOMPLETE };

struct recording {
    const char *platform, *device, *driver;
    struct driver_identity driver_identity;
    const char *incomplete;     /* why the program cannot pass, or "" */
    const char *const *sources; /* ends with NULL */
    uint64_t sources_hash;      /* FNV-1a of their texts, to tell whether they were edited */
    unsigned char fill;         /* new memory is filled with this, to tell which bytes nothing wrote */
    bool was_filled;            /* the recorded run did so too */
};

extern const struct recording recording; /* in main.c */
extern cl_device_id device;              /* stands in for every recorded device */
extern cl_int status;
extern void *host; /* the host's side of the current transfer */
extern bool is_other_device, sources_edited;

/* Takes the first device whose name or platform holds argv[1]; by default the recorded one, or the first. */
void start(int argc, char **argv);
_Noreturn void quit(int exit_status, const char *format, ...);

/* These end the program if a call gives another status than it did in the recording. Before the
 * call, the first two compare the results that have arrived. */
#define EXPECT(expected, call) (land_finished(), check_status(call, expected, __FILE__, __LINE__, #call))
#define CHECK(call) EXPECT(CL_SUCCESS, call)
#define CHECK_STATUS() check_status(status, CL_SUCCESS, __FILE__, __LINE__, "status")
void check_status(cl_int given, cl_int expected, const char *file, int line, const char *call);

/* CHECK for a build, which prints the compiler's log. */
#define CHECK_BUILD(program, call) (status = (call), print_log_if_failed(program), CHECK_STATUS())
void print_log_if_failed(cl_program program);

#define EXTENSION(name) ((name##_fn)find_extension(#name))
void *find_extension(const char *name);
void require_svm(cl_bitfield capability);

/* Those of the properties that the device's queues can have. */
cl_command_queue_properties supported(cl_command_queue_properties properties);

cl_program program_from_source(cl_context context, const char *file);
cl_program program_from_binary(cl_context context, const char *file);

/* How the packed bytes of a file lie in host memory. */
struct rows {
    size_t offset, width, count, slices, pitch, slice_pitch;
};
#define ROWS(...) ((struct rows){__VA_ARGS__})
#define PACKED ROWS(0, 0, 0, 0, 0, 0)

/* Copies `size` bytes from packed form to their rows, or back. */
void copy_rows(char *packed, size_t size, char *spread, struct rows rows, bool to_rows);

/* These give memory to free(). `size` may be NULL. */
void *allocate(size_t size);
void *unwritten(size_t size);
void *load(const char *file, size_t *size);

void load_into(void *memory, struct rows rows, const char *file);
void free_with(cl_mem object, void *memory);

/* Reads into `host` an object that the host may not read. `extent` is NULL for a buffer. */
void read_through_copy(cl_command_queue queue, cl_mem object, const size_t *extent, size_t size);

/* Gives all of an object the bytes in `host`, whatever the host may do to it. */
void write_through_copy(cl_mem object, const size_t *extent, size_t size);

/* ---- allocations.c: SVM and USM */

/* Allocations get other addresses than in the recording. From then on relocate() and load_pointers_into()
 * move every aligned word that pointed into them. */
void add_allocation(void *address, size_t size, uint64_t recorded_address);
void *relocate(void *bytes, size_t size);
void load_pointers_into(void *memory, struct rows rows, const char *file);

/* Notes what fine-grained memory holds, after the host has written it. */
void remember(const void *memory, size_t size);

/* Before fine-grained memory is compared: takes from the file what changed in the recording and not here. The
 * host may have written that while a kernel ran, so it cannot be judged. */
void adopt_host_writes(void *memory, const char *file);

/* ---- results.c: comparing with the recording */

enum type { BYTES, CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE, TYPE_MASK = 15 };
enum {
    PADDED = 16,           /* vectors of three, in the room of four */
    NORMALIZED = 32,       /* an image's channels, which may be off by one */
    NO_KERNEL = 64,        /* no launch could write these bytes */
    PADDING_IS_DATA = 128, /* a launch has put values into the padding */
    POINTERS = 256,        /* may hold pointers to allocations */
    UNORDERED = 512,       /* comes from commands whose order the recording does not show */
    HOST_MEMORY = 1024,    /* comes from memory that the recorded program may have changed with no call */
    PADDING = 2048         /* of a struct */
};
#define ROUGHNESS(bits) ((bits) << 12)   /* enum roughness in rounding.h */
#define PACKING(format) ((format) << 14) /* enum packing there */

/* A result is a run of parts. The last has size 0, and takes the rest. A part with a `stride` is one field of
 * an array of structs: `width` bytes in each, from `offset` on, which is negative if the array starts within
 * that field. Such parts share their bytes, and a part of type BYTES with no width ends them. */
struct part {
    unsigned type;
    size_t size;
    size_t stride, width;
    long offset;
};
#define PARTS(...) ((const struct part[]){__VA_ARGS__})
#define ALL(type) PARTS({type, .size = 0})

/* Prints the first values that differ from the file's. */
void compare(void *memory, struct rows rows, const char *file, const struct part *parts);

/* Keeps the program from passing. */
void cannot_judge(const char *reason);

/* Prints the verdict and returns the exit status. */
int finish(void);

/* ---- pending_commands.c: commands that do not block, known by their call's number in the trace */

/* Gives a place for the command's event. `to_free` may be NULL, and is freed when the command has ended. */
cl_event *track(uint64_t call, void *to_free);

/* The event of the command that was tracked last, with a reference of its own. */
cl_event tracked_event(void);

/* Tracks an event that the program has, and keeps. */
void track_event(uint64_t call, cl_event event);

/* compare(), once the command that was tracked last has ended. */
void compare_later(void *memory, struct rows rows, const char *file, const struct part *parts);

/* Comes before a user event fails. If the call's read then leaves its memory alone, it has no result. */
void may_be_cancelled(uint64_t call);

/* Waits for an event, which may end in an error. */
void wait_for_event(cl_event event);

/* Waits for what was tracked for the call, or for everything if that is 0. */
void wait_for(uint64_t call);
void land_finished(void);

#endif
