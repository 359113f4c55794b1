/* What one run of a trace on a device tells of itself. */
#pragma once

#include "analysis/compare/difference.h"
#include "core/device/driver_identity.h"

#include <stdatomic.h>

enum pass_note_kind { PASS_NOTE_REASON, PASS_NOTE_ADAPTATION, PASS_NOTE_FAILURE };

struct pass_note {
    enum pass_note_kind kind;
    enum cause cause;
    uint64_t call, launch;
    cl_int status; /* for CAUSE_STATUS */
    char text[360];
};

/* What a launch check saw: a write to a guard zone, or a first NaN. */
struct sighting {
    uint64_t launch, argument, memory, count;
    int64_t offset; /* from the object's start */
    uint64_t bytes;
};

enum pass_ending { PASS_RUNNING, PASS_DONE, PASS_REFUSED, PASS_CRASHED, PASS_HUNG };

/* Shared with the child, which may die at any moment. */
struct pass_report {
    enum pass_ending ending;
    _Atomic uint64_t call, steps;
    _Atomic bool building, overdue;      /* `overdue`: in a wait that never ended in the recording */
    uint64_t launch, suspects;           /* the last launch, and how many may not have ended */
    uint64_t last_call;                  /* if not 0, results after this call were not taken */
    bool same_device, varied;            /* `varied`: a kernel or a work size is not the recorded one */
    uint64_t moved_words, unmoved_words; /* of those that looked like pointers */
    bool has_near_miss;                  /* a word came close to an allocation, but not into it */
    bool has_printed;
    bool has_reversed;                           /* the pair of its settings ran the other way round */
    uint64_t shared_bytes;                       /* that both of them changed */
    uint64_t failed_build;                       /* the call, if that is why it was refused */
    struct sighting stray_writes[64], first_nan; /* one for each kernel object and argument */
    size_t stray_write_count;
    uint64_t unchecked_launches, unbuilt, checkpoint;
    struct driver_identity driver;
    char device[512];
    char stand_in_for[256]; /* the recorded device, if it is not here and nobody chose another */
    char message[16384];    /* why it was refused or ended early */
    size_t note_count;
    struct pass_note notes[256];
};
