#include "analysis/time_account.h"

#include "schema/lookup.h"

#include <stdlib.h>
#include <sys/param.h>

/* No time of a sound trace is later, so that sums cannot overflow. */
#define LATEST ((int64_t)1 << 61)

struct busy {
    int64_t start, end;
};

static int64_t bounded(int64_t time) {
    return MIN(MAX(time, 0), LATEST);
}

static int by_start(const void *a, const void *b) {
    const struct busy *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

static int by_length(const void *a, const void *b) {
    const struct idle_stretch *x = a, *y = b;
    return (x->end - x->start < y->end - y->start) - (x->end - x->start > y->end - y->start);
}

static void keep_if_long(struct time_account *account, int64_t start, int64_t end) {
    struct idle_stretch *shortest = &account->idle[TIME_ACCOUNT_STRETCHES - 1];
    if (end - start <= shortest->end - shortest->start)
        return;
    *shortest = (struct idle_stretch){start, .end = end};
    qsort(account->idle, TIME_ACCOUNT_STRETCHES, sizeof *shortest, by_length);
}

void time_account_start(struct time_account *account, struct trace *trace) {
    struct buffer list = {0};
    bool is_sorted = true;
    int64_t end = 0;
    *account = (struct time_account){0};
    for (sqlite3_stmt *row = lookup_busy_times(trace); database_step(&trace->database, row);) {
        int64_t start = bounded(sqlite3_column_int64(row, 0));
        is_sorted &= start >= end;
        end = start;
        buffer_append(&list, &(struct busy){start, start + bounded(sqlite3_column_int64(row, 1))},
                      sizeof(struct busy));
    }
    if (!list.size)
        return;
    if (!is_sorted)
        qsort(list.data, BUFFER_COUNT(&list, struct busy), sizeof(struct busy), by_start);
    end = BUFFER_ITEMS(&list, struct busy)->start;
    account->idle[TIME_ACCOUNT_STRETCHES].end = end;
    BUFFER_EACH (const struct busy, busy, &list) {
        keep_if_long(account, end, busy->start);
        end = MAX(end, busy->end);
    }
    account->idle[TIME_ACCOUNT_STRETCHES + 1] = (struct idle_stretch){end, .end = 2 * LATEST};
    account->idle_count = COUNT_OF(account->idle);
    buffer_free(&list);
}

static void spend(struct time_account *account, enum time_use use, int64_t until) {
    const struct open_call *call = &account->open[use];
    account->ns[use] += until - account->now;
    for (struct idle_stretch *idle = account->idle; idle < account->idle + account->idle_count; idle++) {
        int64_t shared = MIN(until, idle->end) - MAX(account->now, idle->start);
        if (shared <= 0)
            continue;
        idle->uses[use].total += shared;
        if ((uint64_t)shared > idle->uses[use].longest) {
            idle->uses[use].longest = shared;
            idle->uses[use].call = call->id;
            idle->uses[use].site = call->site;
            idle->uses[use].function = call->function;
        }
    }
    account->now = until;
}

static void advance(struct time_account *account, int64_t time) {
    for (enum time_use use = 0; use < TIME_USES; use++)
        if (MIN(account->open[use].end, time) > account->now)
            spend(account, use, MIN(account->open[use].end, time));
}

static enum time_use use_of(const struct call *call) {
    enum api_id id = call->function->id;
    if (call->function->operation == OP_BUILD)
        return TIME_BUILDS;
    return id == API_clFinish || id == API_clWaitForEvents || call_number(call, ROLE_BLOCKING)
               ? TIME_WAITING
               : TIME_OTHER_CALLS;
}

void time_account_add(struct time_account *account, const struct call *call) {
    struct open_call entered = {bounded(call->start), call->id, call->site, call->function->name};
    if (!account->open[TIME_OWN].id)
        account->start = account->now = entered.end;
    account->open[TIME_OWN] = entered;
    advance(account, entered.end);
    entered.end = bounded(call->end);
    if (entered.end > account->open[use_of(call)].end)
        account->open[use_of(call)] = entered;
}

void time_account_finish(struct time_account *account) {
    advance(account, LATEST);
    for (struct idle_stretch *idle = account->idle; idle < account->idle + account->idle_count; idle++) {
        idle->start = MAX(idle->start, account->start);
        idle->end = MAX(MIN(idle->end, account->now), idle->start);
    }
    qsort(account->idle, account->idle_count, sizeof *account->idle, by_length);
    while (account->idle_count > TIME_ACCOUNT_STRETCHES ||
           (account->idle_count &&
            account->idle[account->idle_count - 1].end == account->idle[account->idle_count - 1].start))
        account->idle_count--;
}

enum time_use idle_stretch_cause(const struct idle_stretch *stretch) {
    enum time_use cause = 0;
    for (enum time_use use = 0; use < TIME_USES; use++)
        cause = stretch->uses[use].total > stretch->uses[cause].total ? use : cause;
    return cause;
}

const char *time_use_name(enum time_use use) {
    return (const char *[]){"builds", "waiting", "other_calls", "program"}[use];
}

const char *time_use_text(enum time_use use) {
    return (const char *[]){"builds", "waiting on the device", "other calls", "the program's own time"}[use];
}
