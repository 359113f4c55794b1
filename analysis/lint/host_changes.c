#include "analysis/lint/host_changes.h"

#include "core/recording/options.h"
#include "schema/lookup.h"

void host_changes_load(struct host_changes *changes, struct trace *trace, enum host_change kind) {
    for (sqlite3_stmt *row = lookup_host_changes(trace, kind); database_step(&trace->database, row);) {
        struct host_change_row change = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                                         sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
                                         sqlite3_column_int64(row, 4)};
        buffer_append(&changes->rows, &change, sizeof change);
    }
    if (changes->rows.failed)
        message_out_of_memory();
}

const struct host_change_row *host_changes_next(const struct host_changes *changes, uint64_t call,
                                                const struct host_change_row *after) {
    const struct host_change_row *rows = BUFFER_ITEMS(&changes->rows, struct host_change_row);
    size_t count = BUFFER_COUNT(&changes->rows, struct host_change_row), low = after ? after - rows + 1 : 0;
    for (size_t high = after ? low : count; low < high;) {
        size_t middle = (low + high) / 2;
        if (rows[middle].call < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && rows[low].call == call ? &rows[low] : NULL;
}

bool host_changes_are_sampled(struct trace *trace, uint64_t size) {
    return size > HOST_CHECKED_BYTES && !(trace_options(trace) & OPTION_WATCH_HOST_MEMORY);
}
