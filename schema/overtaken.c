#include "schema/overtaken.h"

#include <sys/param.h>

enum { MOST_HELD = 1024 }; /* one for each thread that is inside a call */

struct held {
    struct call_row row;
    uint64_t behind;
    int64_t ran;
};

/* Commands are compared by the middle of their runs, on the device's own clock.
 */
void overtaken_store(struct database *database, const char *queues) {
    sqlite3_stmt *insert = database_format(
        database,
        "WITH commands AS NOT MATERIALIZED ("
        " SELECT c.id, c.overlap, a.queue, t.queued + submit_wait + start_wait + t.duration / 2 - drift AS "
        "ran"
        " FROM t_call c CROSS JOIN t_argset a ON a.id = c.argset CROSS JOIN t_timing t ON t.call = c.id)"
        " INSERT OR IGNORE INTO t_overtaken"
        " SELECT id, (SELECT max(later.id) FROM commands later"
        "  WHERE later.id BETWEEN this.id + 1 AND this.id + this.overlap"
        "  AND later.queue = this.queue AND later.ran < this.ran), ran"
        " FROM commands this WHERE overlap AND queue IN (%s)",
        queues);
    database_script(database, "DELETE FROM t_overtaken");
    database_run(database, insert);
    sqlite3_finalize(insert);
}

bool overtaken_hold(struct overtaken *overtaken, struct trace *trace, const struct call_row *row) {
    struct database *database = &trace->database;
    sqlite3_stmt *found =
        DATABASE_SQL(database, "SELECT behind, ran FROM t_overtaken WHERE call = ?", value_number(row->id));
    if (!database_step(database, found))
        return false;
    struct held held = {*row, sqlite3_column_int64(found, 0), sqlite3_column_int64(found, 1)};
    sqlite3_reset(found);
    for (size_t i = 0; i < OVERTAKEN_FENCES; i++)
        if (overtaken->fences[i] > row->id)
            held.behind = MIN(held.behind, overtaken->fences[i] - 1);
    if (BUFFER_COUNT(&overtaken->held, struct held) == MOST_HELD)
        return false;
    buffer_append(&overtaken->held, &held, sizeof held);
    return !overtaken->held.failed;
}

const struct call_row *overtaken_release(struct overtaken *overtaken, uint64_t reached) {
    struct held *all = BUFFER_ITEMS(&overtaken->held, struct held), *first = NULL;
    size_t count = BUFFER_COUNT(&overtaken->held, struct held);
    for (size_t i = 0; i < count; i++)
        if (all[i].behind <= reached && (!first || all[i].ran < first->ran))
            first = &all[i];
    if (!first)
        return NULL;
    overtaken->released = first->row;
    memmove(first, first + 1, (all + count - first - 1) * sizeof *first);
    overtaken->held.size -= sizeof *first;
    return &overtaken->released;
}
