/* Where the time between a program's first and last call went, and why its devices were idle. */
#pragma once

#include "core/api/call.h"
#include "schema/trace.h"

/* A moment at which threads do several of these counts once, as the first. */
enum time_use { TIME_BUILDS, TIME_WAITING, TIME_OTHER_CALLS, TIME_OWN, TIME_USES };

enum { TIME_ACCOUNT_STRETCHES = 5 };

/* A time in which no device ran any command. */
struct idle_stretch {
    int64_t start, end;
    struct {
        uint64_t total, longest;
        uint64_t call, site; /* of the longest part; for the program's own time, the call that ended it */
        const char *function;
    } uses[TIME_USES];
};

struct time_account {
    int64_t start;
    uint64_t ns[TIME_USES];
    struct idle_stretch idle[TIME_ACCOUNT_STRETCHES + 2]; /* the longest first, once it is finished */
    size_t idle_count;

    /* The rest is private. */
    int64_t now;
    struct open_call {
        int64_t end;
        uint64_t id, site;
        const char *function;
    } open[TIME_USES]; /* of each use, the call that ends last */
};

void time_account_start(struct time_account *account, struct trace *trace);

/* Takes the program's calls in the order of their entries. */
void time_account_add(struct time_account *account, const struct call *call);
void time_account_finish(struct time_account *account);

enum time_use idle_stretch_cause(const struct idle_stretch *stretch);

/* "builds", and the same for people. */
const char *time_use_name(enum time_use use);
const char *time_use_text(enum time_use use);
