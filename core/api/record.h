/* What the layer tells the writer. Records pass only between processes of one build, but the numbers of
 * enum data_role and the fill bytes are stored in traces. */
#pragma once

#include "core/base/hash.h"

enum record_type {
    RECORD_ENTRY,  /* struct record_entry, then the inputs. Entries number the calls, from 1. */
    RECORD_EXIT,   /* struct record_exit, then the outputs */
    RECORD_TIMING, /* struct timing */
    RECORD_CHUNK,  /* struct hash, then the bytes. Sent before any payload that names it. */
    RECORD_DATA,   /* struct data, then one hash per chunk */
    RECORD_NOTE,   /* enum note as a value, then its values */
    RECORD_PART /* a uint64_t that names the sender, then the next piece of a record too large for the ring */
};

struct record_entry {
    uint16_t function;
    uint16_t is_implied;
    uint32_t thread;
    uint64_t site;
    int64_t start;
};

struct record_exit {
    uint64_t call;
    int64_t end;
    int64_t status;
};

/* How a command ended. Times are on the host's clock, or all 0 if the driver gave none. */
struct timing {
    uint64_t call;
    int64_t status;
    int64_t queued, submit, start, end;
    int64_t offset; /* what was added to the device's times */
};

enum data_role {
    DATA_INPUT,    /* host bytes that the call handed over; `index` counts the binaries of a program */
    DATA_STORE,    /* what the host wrote to fine-grained memory before the call; what a checkpoint found */
    DATA_RESULT,   /* what a read or a read map gave */
    DATA_MAPPED,   /* what a write map gave, which the program may or may not have looked at */
    DATA_SHARED,   /* what fine-grained memory held when the call returned; `index` is the memory */
    DATA_SNAPSHOT, /* what a launch left in an object; `index` is the argument, or DATA_INDIRECT + memory */
    DATA_ROLE_COUNT
};

#define DATA_INDIRECT 65536

/* A payload, with the gaps of a strided transfer left out. */
struct data {
    uint64_t call, role, index;
    uint64_t memory, offset, size;
    uint64_t address; /* where the host kept it, or 0 */
};

static inline bool data_is_output(uint64_t role) {
    return role >= DATA_RESULT;
}

/* The `objects` of a checkpoint that was not taken at a quiet moment. Any other is followed by that many
 * payloads, unless the layer had to give it up. */
#define CHECKPOINT_NOT_QUIET UINT64_MAX

/* New memory is filled with one of these, to tell which bytes nothing wrote. Repeated, the first makes a huge
 * number of any floating-point type, which shows in every sum, and the second a tiny one, which adding to it
 * changes. They differ in every bit. */
#define FILL_FIRST 0xF9
#define FILL_SECOND 0x06
/* A third makes NaNs, which show even where a kernel multiplies what it reads by zero. */
#define FILL_NAN 0xFF

/* The `configs` of clUpdateMutableCommandsKHR are stored as a list. Each has these fields, and then the index
 * of each argument that it changes. The calls just before have given the launch's own kernel the new values.
 */
enum dispatch_field {
    DISPATCH_COMMAND, /* the call that recorded the launch */
    DISPATCH_KERNEL,
    DISPATCH_DIMENSIONS,
    DISPATCH_EXEC_INFOS, /* how many */
    DISPATCH_ARGUMENTS,  /* likewise */
    DISPATCH_SIZES,      /* the offset, the global size and the local size: for each, whether it is given, and
                            three numbers */
    DISPATCH_FIELDS = DISPATCH_SIZES + 3 * 4
};

/* What the hashes of the host's memory have shown. The numbers are stored in traces. */
enum host_change {
    HOST_CHANGED_SOURCE,  /* of the earlier call, a non-blocking upload, before the program could know it had
                             ended */
    HOST_CHANGED_POINTER, /* CL_MEM_USE_HOST_PTR memory, since the earlier call */
    HOST_CHANGED_MIRROR,  /* the array that the earlier call uploaded from, or read into */
    HOST_SENT_MIRROR,     /* the call uploads such an array, as the earlier call found it */
    HOST_SAME_MIRROR,     /* such an array is as it was, here and until the next note about it */
    HOST_LOST_MIRROR      /* it is no longer checked */
};

/* Of a larger range, a recording without watch_host_memory checks this many bytes. */
#define HOST_CHECKED_BYTES ((uint64_t)64 << 10)

/* Facts that are not calls. Each is one row, whose columns are listed here. */
enum note {
    NOTE_GAP,         /* call, reason */
    NOTE_DEVICE,      /* id, platform, parent, partition */
    NOTE_DEVICE_INFO, /* device, name, value */
    NOTE_SOURCE,      /* program, text */
    NOTE_ORIGIN,      /* program loaded from binaries, the build that made them */
    NOTE_BUILD,       /* id, call, program, options; after its files */
    NOTE_BUILD_LOG,   /* build, text */
    NOTE_FILE,        /* build, number from 1 (or 0 for a source that replaces the program's), path, text */
    NOTE_INCLUDE,     /* build, including file (0 is the source), its line, included file */
    NOTE_KERNEL,      /* id, program, build, name, number of parameters */
    NOTE_PARAMETER,   /* kernel, index, name, type, address qualifier, access qualifier, type qualifier */
    NOTE_ADDRESS,     /* allocation, its address in the recorded process */
    NOTE_MODULE,      /* load address, path */
    NOTE_SITE,        /* return address, module's load address, nearest exported function */
    NOTE_ELIDED,      /* call, memory, bytes left out, reason */
    NOTE_HOST_HELD,   /* a read, and the two halves of the hash of its destination's chunk hashes before it */
    NOTE_HOST_ADDRESS, /* a transfer, and its pointers to a source and to a destination on the host */
    NOTE_HOST_CHANGE,  /* the call that noticed it, enum host_change, an earlier call, memory, offset in it,
                          bytes */
    NOTE_FRAME,  /* stack, depth from 0, site, language. A stack is a call's site too, and has a negative id.
                  */
    NOTE_PLACE,  /* a negative site that is no address, function, file, line */
    NOTE_PARSED, /* build, version, its source facts: only from one trace to another */
    NOTE_COUNT
};

#define NOTE_MAX_VALUES 7
