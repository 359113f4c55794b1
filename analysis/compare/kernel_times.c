
#include "analysis/compare/kernel_times.h"
#include "core/base/message.h"
#include "schema/lookup.h"

#include <stdlib.h>

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static const char *kernel_of(sqlite3_stmt *row) {
    const char *name = (const char *)sqlite3_column_text(row, 0);
    return name ? name : "";
}

/* SQLite has an order for any two values, but kernels are matched as the C strings that are reported. */
#define KERNEL "CAST(ifnull(kernel, '') AS TEXT)"

static double duration_of(struct trace *run, int64_t call) {
    struct timing timing;
    lookup_timing(run, call, &timing);
    return (double)timing.end - (double)timing.start;
}

void kernel_times_measure_spread(struct outcome *outcome, struct trace *calls, const struct side *side) {
    struct database *database = &calls->database;
    size_t count = side->count;
    double *totals = message_allocate(count * sizeof *totals);
    sqlite3_stmt *row =
        DATABASE_QUERY(database, "SELECT " KERNEL ", call_id, program FROM launches ORDER BY 1, 3, 2");
    for (bool more = database_step(database, row); more;) {
        struct spread spread = {.kernel = message_copy(kernel_of(row)),
                                .program = sqlite3_column_int64(row, 2)};
        memset(totals, 0, count * sizeof *totals);
        for (; more && !strcmp(spread.kernel, kernel_of(row)) &&
               spread.program == (uint64_t)sqlite3_column_int64(row, 2);
             more = database_step(database, row)) {
            spread.launches++;
            for (size_t i = 0; i < count; i++)
                totals[i] += duration_of(side->runs[i], sqlite3_column_int64(row, 1));
        }
        qsort(totals, count, sizeof *totals, by_value);
        spread.least_ns = totals[0];
        spread.median_ns = (totals[(count - 1) / 2] + totals[count / 2]) / 2;
        spread.most_ns = totals[count - 1];
        buffer_append(&outcome->spreads, &spread, sizeof spread);
    }
    free(totals);
}

static int by_cost(const void *a, const void *b) {
    const struct kernel_time *x = a, *y = b;
    double first = x->total_ns[0] + x->total_ns[1], second = y->total_ns[0] + y->total_ns[1];
    return first != second ? by_value(&second, &first) : strcmp(x->kernel, y->kernel);
}

void kernel_times_compare(struct judgement *judgement, struct trace *a, struct trace *b) {
    struct database *databases[SIDES] = {&a->database, &b->database};
    sqlite3_stmt *rows[SIDES];
    bool more[SIDES];
    for (int side = 0; side < SIDES; side++) {
        rows[side] =
            DATABASE_QUERY(databases[side], "SELECT " KERNEL ", count(*), total(CAST(duration_ns AS INTEGER))"
                                            ", program FROM launches GROUP BY 1, 4 ORDER BY 1, 4");
        more[side] = database_step(databases[side], rows[side]);
    }
    while (more[0] || more[1]) {
        int next = !more[0] || (more[1] && strcmp(kernel_of(rows[1]), kernel_of(rows[0])) < 0);
        struct kernel_time time = {.kernel = message_copy(kernel_of(rows[next]))};
        for (int side = 0; side < SIDES; side++) {
            if (!more[side] || strcmp(time.kernel, kernel_of(rows[side])) != 0)
                continue;
            time.programs[side] = sqlite3_column_int64(rows[side], 3);
            time.launches[side] = sqlite3_column_int64(rows[side], 1);
            time.total_ns[side] = sqlite3_column_double(rows[side], 2);
            more[side] = database_step(databases[side], rows[side]);
        }
        buffer_append(&judgement->kernel_times, &time, sizeof time);
    }
    if (judgement->kernel_times.size)
        qsort(judgement->kernel_times.data, BUFFER_COUNT(&judgement->kernel_times, struct kernel_time),
              sizeof(struct kernel_time), by_cost);
}
