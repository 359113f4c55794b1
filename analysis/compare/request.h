/* What is to be compared: the results of two runs of the same calls, for `replay` or `diff`. */

enum { REFERENCE, TESTED, SIDES };
#pragma once

#include "analysis/asked_tolerance.h"
#include "core/model/element.h"
#include "schema/trace.h"

#include <stdio.h>

/* The runs on one side. Each is a trace, or a replay's scratch file that has only a session, payloads and
 * times. The session key `fill` is the byte that new memory was filled with, if any. The first run is the one
 * judged; the others only explain it. */
struct side {
    struct trace **runs;
    size_t count;
    const char *device; /* for the report */
};

struct compare_request {
    struct trace *calls; /* the trace whose calls both sides ran; usually also the reference's first run */
    struct side reference, tested;
    struct tolerance tolerance;
    bool same_device;       /* and driver: the default tolerance is then exact */
    bool same_kernels;      /* no source, build option or work size was changed */
    bool against_recording; /* the reference is the program's own run, not a replay */
    bool guessed_pointers;  /* the replay had to decide which words are addresses */
    bool has_look_alikes;   /* and moved some, from data whose numbers come close to being addresses too */
    bool has_printed;       /* the kernels' printf is compared too, so their output is never all unread */
    bool lists_all;         /* every result that differs */
    bool isolated;          /* each launch had the reference's inputs: report every kernel that differs */
    bool repeated; /* --repeat: report the kernels that vary between the tested runs, and their timing spread
                    */
    uint64_t last_call; /* if not 0, the tested run stopped here: later results are not missed */
};
