/* One run of a trace's calls on a device. It happens in a child process, so that a kernel may crash or hang;
 * the caller must not have used OpenCL itself. The results go to a scratch file for judge/ to compare. */
#pragma once

#include "judge/judge.h"
#include "replay/changes.h"

/* Stops a pass before a call, or at its end, and stores what some objects hold then: each as a payload of
 * PROBE_CALL with the role DATA_SHARED and its id as the index. */
struct probe {
    uint64_t before;
    struct buffer memories; /* uint64_t: objects that own their bytes */
    struct buffer masks;    /* struct probe_mask */
    bool scrambles;         /* masks put probe_scramble's bytes, not the fill */
};

/* Puts the pass's fill in place of some bytes of an upload. */
struct probe_mask {
    uint64_t call, size;
    const bool *is_masked; /* for each byte */
};

#define PROBE_CALL INT64_MAX

struct pass_settings {
    const char *trace;     /* its path */
    const char *folder;    /* for scratch files; absolute */
    struct buffer devices; /* const char *: "D", or "N=D" for recorded device N */
    struct changes changes;
    const char *isolate_from;  /* a file whose snapshots replace each launch's outputs, or NULL */
    const struct probe *probe; /* or NULL */
    uint8_t fill;
    struct {
        uint64_t first, last; /* the objects with these ids get another fill */
        uint8_t fill;
    } except;
    bool snapshots, timings;
    bool moves_every_word; /* that looks like a pointer, whatever its type */
    bool careful;          /* waits for each launch, so that a crash has one suspect */
    bool expects_hang;     /* so that a wait has a limit even with no timeout */
    bool runs_nothing;     /* only chooses the device: the trace has no data */
    bool quiet;            /* discards what kernels print */
    double timeout;        /* seconds for one wait, or 0 */
};

enum finding_kind { FINDING_REASON, FINDING_ADAPTATION, FINDING_FAILURE };

struct finding {
    enum finding_kind kind;
    enum cause cause;
    uint64_t call, launch;
    cl_int status; /* for CAUSE_STATUS */
    char text[360];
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
    struct driver_identity driver;
    char device[512];
    char stand_in_for[256]; /* the recorded device, if it is not here and nobody chose another */
    char message[16384];    /* why it was refused or ended early */
    size_t finding_count;
    struct finding findings[256];
};

struct pass {
    struct pass_report *report;
    double seconds;
    char *path;            /* of the scratch file */
    struct trace *results; /* that file, opened with the trace as its fallback */
};

/* False, with `error` set, if the pass could not be run or its file read. A refusal is in the report. */
bool pass_run(const struct pass_settings *settings, struct trace *trace, struct pass *pass,
              struct error *error);

/* Removes the scratch file. Takes a zeroed struct. */
void pass_free(struct pass *pass);
