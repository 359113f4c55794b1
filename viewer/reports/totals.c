#include "viewer/reports/totals.h"

#include "analysis/references.h"
#include "core/api/print.h"
#include "core/base/message.h"
#include "core/recording/options.h"
#include "schema/lookup.h"
#include "schema/walk.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Rows in the order of their calls, read beside the walk, which is far quicker than a join. */
struct cursor {
    sqlite3_stmt *rows;
    int64_t call;
};

struct pass {
    struct totals *totals;
    struct database *database;
    struct walk walk;
    struct cursor timings, copies;
    struct references references;
    struct group *region;
    int64_t start, end, region_start;
    bool timed, has_times, stopped_early;
    struct group spare; /* takes the sums of a group that there is no memory for */
    struct buffer text;
};

static bool cursor_reach(struct database *database, struct cursor *cursor, int64_t call) {
    while (cursor->rows && cursor->call < call) {
        if (database_step(database, cursor->rows))
            cursor->call = sqlite3_column_int64(cursor->rows, 0);
        else
            cursor->rows = NULL;
    }
    return cursor->rows && cursor->call == call;
}

static uint64_t amount(sqlite3_stmt *row, int column) {
    int64_t number = sqlite3_column_int64(row, column);
    return number > 0 ? number : 0;
}

static uint64_t elapsed(int64_t start, int64_t end) {
    return end > start ? (uint64_t)end - (uint64_t)start : 0;
}

static struct group *group_of(struct pass *pass, struct table *groups, struct value name,
                              const char *detail) {
    uint64_t key = hash_bytes(value_size(&name) ? name.bytes : "", value_size(&name)).low;
    key = (key + (detail ? hash_bytes(detail, strlen(detail)).high : 0)) | 1;
    struct group *group = table_get(groups, key);
    if (group)
        return group;
    if (!(group = table_add(groups, key, sizeof *group))) {
        error_set(&pass->database->error, "%s: out of memory", pass->database->path);
        return &pass->spare;
    }
    group->name = value_strdup(&name);
    group->detail = detail ? strdup(detail) : NULL;
    group->first_call = pass->walk.call.id;
    return group;
}

static void add(struct group *sum, const struct group *part) {
    sum->calls += part->calls;
    sum->launches += part->launches;
    sum->kernel_ns += part->kernel_ns;
    sum->copies += part->copies;
    sum->judged += part->judged;
    sum->bytes += part->bytes;
    sum->wasted_bytes += part->wasted_bytes;
    sum->copy_ns += part->copy_ns;
    sum->timed_bytes += part->timed_bytes;
    sum->host_ns += part->host_ns;
}

static void count_error(struct pass *pass, int64_t status, const char *suffix) {
    buffer_clear(&pass->text);
    print_constant(&pass->text, status);
    buffer_puts(&pass->text, suffix);
    group_of(pass, &pass->totals->errors, value_text(pass->walk.call.function->name),
             buffer_text(&pass->text))
        ->calls++;
}

static void add_unfinished(struct buffer *list, const struct call *call, const char *detail) {
    struct unfinished *entry = buffer_extend(list, sizeof *entry);
    if (entry)
        *entry = (struct unfinished){call->id, call->thread, call_number(call, ROLE_QUEUE),
                                     call->function->name, detail ? strdup(detail) : NULL};
}

/* A mark with no name ends the region without starting another. */
static void change_region(struct pass *pass, const struct value *name, int64_t now) {
    if (pass->region)
        pass->region->wall_ns += elapsed(pass->region_start, now);
    pass->region = value_size(name) ? group_of(pass, &pass->totals->regions, *name, NULL) : NULL;
    pass->region_start = now;
}

/* Gives the command's duration, or VALUE_NULL. */
static struct value take_command(struct pass *pass, const char *kernel) {
    const struct call *call = &pass->walk.call;
    sqlite3_stmt *timing =
        cursor_reach(pass->database, &pass->timings, (int64_t)call->id) ? pass->timings.rows : NULL;
    if (!timing) {
        if (pass->timed && !pass->stopped_early && pass->totals->in_flight_count++ < TOTALS_MOST_IN_FLIGHT)
            add_unfinished(&pass->totals->in_flight, call, kernel);
        return VALUE_OF_NULL;
    }
    if (sqlite3_column_int(timing, 1) < 0)
        count_error(pass, sqlite3_column_int(timing, 1), " (on the device)");
    return sqlite3_column_type(timing, 2) == SQLITE_NULL ? VALUE_OF_NULL : value_number(amount(timing, 2));
}

static void take_work(struct pass *pass, struct group *part) {
    const struct call *call = &pass->walk.call;
    const struct kernel *kernel = call->function->operation == OP_LAUNCH
                                      ? objects_kernel(&pass->walk.objects, call_number(call, ROLE_KERNEL))
                                      : NULL;
    struct value duration = call->function->flags & API_COMMAND
                                ? take_command(pass, kernel ? kernel->name : NULL)
                                : VALUE_OF_NULL;
    if (kernel) {
        char program[24];
        snprintf(program, sizeof program, "%" PRIu64, kernel->build);
        struct group *group = group_of(pass, &pass->totals->kernels, value_text(kernel->name), program);
        group->program = kernel->build;
        part->launches = 1;
        part->kernel_ns = value_as_number(&duration);
        add(group, part);
        if (duration.tag == VALUE_NUMBER)
            buffer_append(&group->durations, &duration.number, sizeof duration.number);
    } else if (cursor_reach(pass->database, &pass->copies, (int64_t)call->id)) {
        sqlite3_stmt *copy = pass->copies.rows;
        part->copies = 1;
        part->judged = sqlite3_column_type(copy, 3) != SQLITE_NULL;
        part->bytes = amount(copy, 2);
        part->wasted_bytes = amount(copy, 3);
        /* Initial contents have no command, so the time of their call stands in, as it does for their waste.
         */
        part->copy_ns = memory_created_by(call->function) && pass->has_times
                            ? (uint64_t)elapsed(call->start, call->end)
                            : value_as_number(&duration);
        part->timed_bytes = part->copy_ns ? part->bytes : 0;
        add(group_of(pass, &pass->totals->directions, database_column(copy, 1), NULL), part);
    }
}

static void take_call(struct pass *pass) {
    const struct call *call = &pass->walk.call;
    if (!call->returned && !pass->stopped_early) {
        buffer_clear(&pass->text);
        print_call(&pass->text, call);
        add_unfinished(&pass->totals->never_returned, call, buffer_text(&pass->text));
    }
    if (!call_is_programs(call))
        return;
    if (!pass->totals->total.calls)
        pass->start = pass->end = call->start;
    pass->end = call->end > pass->end ? call->end : pass->end;
    if (call->function->id == API_cltape_mark)
        change_region(pass, call_input(call, ROLE_NAME), call->start);
    struct group part = {.calls = 1, .host_ns = elapsed(call->start, call->end)};
    if (call->returned && call->status != CL_SUCCESS)
        count_error(pass, call->status, "");
    else
        take_work(pass, &part);
    references_follow(&pass->references, call);
    time_account_add(&pass->totals->account, call);
    add(&pass->totals->total, &part);
    if (pass->region)
        add(pass->region, &part);
}

static void count_leaks(struct pass *pass) {
    for (enum api_object type = 0; type < OBJECT_COUNT; type++) {
        struct reference oldest;
        uint64_t count = references_count(&pass->references, type, &oldest);
        if (!count || type == OBJECT_MEMORY)
            continue;
        struct group *group = group_of(pass, &pass->totals->leaks, value_text(api_object_name(type)), NULL);
        group->calls = count;
        group->first_call = oldest.created_by;
    }
    /* An object that aliases another holds no bytes of its own. */
    sqlite3_stmt *row = DATABASE_QUERY(
        pass->database,
        "SELECT kind, count(*), min(created_by),"
        " total(iif(parent_id IS NULL, bytes, 0)) FROM memory WHERE released_by IS NULL GROUP BY kind");
    while (database_step(pass->database, row)) {
        struct group *group = group_of(pass, &pass->totals->leaks, database_column(row, 0), NULL);
        group->calls = amount(row, 1);
        group->first_call = amount(row, 2);
        group->bytes = amount(row, 3);
    }
}

void totals_trace(struct totals *totals, struct trace *trace) {
    struct database *database = &trace->database;
    struct pass pass = {.totals = totals,
                        .database = database,
                        .timings.rows = lookup_durations(trace),
                        .copies.rows = lookup_copies(trace),
                        .timed = !(trace_options(trace) & OPTION_NO_DEVICE_TIMING),
                        .stopped_early = trace_stopped_early(trace),
                        .has_times = lookup_has_times(trace)};
    *totals = (struct totals){0};
    time_account_start(&totals->account, trace);
    for (walk_start(&pass.walk, trace, 0); walk_next(&pass.walk);)
        take_call(&pass);
    change_region(&pass, &VALUE_OF_NULL, pass.end);
    time_account_finish(&totals->account);
    totals->total.wall_ns = elapsed(pass.start, pass.end);
    if (!pass.stopped_early)
        count_leaks(&pass);
    walk_end(&pass.walk);
    references_free(&pass.references);
    buffer_free(&pass.spare.durations);
    buffer_free(&pass.text);
}

static void free_group(void *item) {
    struct group *group = item;
    free(group->name);
    free(group->detail);
    buffer_free(&group->durations);
    free(group);
}

static void free_unfinished(struct buffer *list) {
    for (size_t i = 0; i < BUFFER_COUNT(list, struct unfinished); i++)
        free(BUFFER_ITEMS(list, struct unfinished)[i].detail);
    buffer_free(list);
}

void totals_free(struct totals *totals) {
    struct table *tables[] = {&totals->kernels, &totals->directions, &totals->regions, &totals->errors,
                              &totals->leaks};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_free(tables[i], free_group);
    free_unfinished(&totals->never_returned);
    free_unfinished(&totals->in_flight);
}

static int compare_groups(const void *left, const void *right, void *by_time) {
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    if (*(bool *)by_time && a->kernel_ns != b->kernel_ns)
        return a->kernel_ns > b->kernel_ns ? -1 : 1;
    return (a->first_call > b->first_call) - (a->first_call < b->first_call);
}

struct group **totals_sorted(const struct table *groups, bool by_time) {
    struct group **sorted = calloc(groups->count + 1, sizeof *sorted);
    if (!sorted)
        message_out_of_memory();
    for (size_t i = 0, cursor = 0; i < groups->count; i++)
        sorted[i] = table_next(groups, &cursor);
    qsort_r(sorted, groups->count, sizeof *sorted, compare_groups, &by_time);
    return sorted;
}

/* Settles the answer a byte at a time, from the top, which takes linear time whatever the durations. */
struct value totals_percentile(const struct group *kernel, unsigned percent) {
    const uint64_t *durations = BUFFER_ITEMS(&kernel->durations, uint64_t);
    size_t count = BUFFER_COUNT(&kernel->durations, uint64_t), rank = (count * percent + 99) / 100;
    uint64_t answer = 0;
    for (int shift = 56; count && shift >= 0; shift -= 8) {
        size_t histogram[256] = {0}, byte = 0;
        for (size_t i = 0; i < count; i++)
            histogram[durations[i] >> shift & 255] += durations[i] >> shift >> 8 == answer;
        for (; rank > histogram[byte]; byte++)
            rank -= histogram[byte];
        answer = answer << 8 | byte;
    }
    return count ? value_number(answer) : VALUE_OF_NULL;
}
