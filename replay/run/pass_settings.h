/* What one run of a trace on a device is to do. */
#pragma once

#include "analysis/launch_filter.h"
#include "analysis/plan/plan.h"

/* Ends a pass at a cut, and stores what some objects hold then: each as a payload of
 * PROBE_CALL with the role DATA_SHARED and its id as the index. */
struct probe {
    struct plan_cut cut;    /* before PROBE_CALL, for the end of the trace */
    struct buffer memories; /* struct memory: objects that own their bytes */
    struct buffer masks;    /* struct probe_mask */
    bool scrambles;         /* masks put probe_scramble's bytes, not the fill */
};

/* Puts the pass's fill in place of some bytes of an upload. */
struct probe_mask {
    uint64_t call, size;
    const uint8_t *bits; /* set for each byte that is masked, as isset() reads them */
};

#define PROBE_CALL INT64_MAX

/* Some bytes to look at after each call that may write them. The looks are one payload of PROBE_CALL, with
 * the role DATA_RESULT: for each, the call's id and the bytes. */
struct followed_bytes {
    struct memory root;
    struct region region;
};

/* One more argument for every launch: a buffer that starts with `head`, and then has zeros. What it holds at
 * the end is a payload of PROBE_CALL with the role DATA_MAPPED. */
struct launch_log {
    uint64_t size;
    uint32_t head[8];
};

/* Gives buffers guard zones, and checks them after each launch. */
struct launch_checks {
    const struct launch_filter *launches; /* those to report; NULL for no checks */
    uint64_t other_guard_of;              /* a buffer whose zones hold FILL_SECOND instead, or 0 */
    uint8_t guard;
    bool finds_nan;
};

/* The last two leave Oclgrind's log to the caller. */
enum simulation { SIMULATION_PLAIN, SIMULATION_CHECKED, SIMULATION_SAMPLED };

struct pass_settings {
    const char *trace;     /* its path */
    const char *folder;    /* for scratch files; absolute */
    struct buffer devices; /* const char *: "D", or "N=D" for recorded device N */
    struct changes changes;
    const struct changes *other_changes; /* those of the side that it is compared with, or NULL */
    const char *isolate_from;            /* a file whose snapshots replace each launch's outputs, or NULL */
    const char *earlier;           /* the file of a pass whose chunks need not be stored again, or NULL */
    struct trace *earlier_results; /* the same, as the parent has it open */
    const struct probe *probe;     /* or NULL */
    const struct followed_bytes *followed; /* or NULL */
    const struct launch_log *log;          /* or NULL */
    struct launch_checks checks;
    struct reversed_pair {
        uint64_t first,
            second; /* if not 0, the command of the first call is held until that of the second has ended */
        uint64_t memory; /* the object in which to look for bytes that both change, or 0 */
    } reversed;
    struct {
        uint64_t first, last; /* the objects with these ids get another fill */
        uint8_t fill;
    } except;
    enum simulation simulation;
    uint8_t fill;
    bool snapshots, timings;
    bool builds_all;       /* even the programs that launch nothing */
    bool keeps_printed;    /* what each launch prints, for printed_lines.h; it needs `snapshots` */
    bool moves_every_word; /* that looks like a pointer, whatever its type */
    bool careful;          /* waits for each launch, so that a crash has one suspect */
    bool expects_hang;     /* so that a wait has a limit even with no timeout */
    bool runs_nothing;     /* only chooses the device: the trace has no data */
    bool quiet;            /* discards what kernels print */
    double timeout;        /* seconds for one wait, or 0 */
};
