#include "schema/pointer_holders.h"

#include "core/model/element.h"
#include "schema/lookup.h"

static void find_numbers(struct trace *trace, struct table *numbers) {
    struct database *database = &trace->database;
    struct table holders = {0};
    /* What holds for one alias of some bytes holds for the object that owns them. */
    sqlite3_stmt *row = DATABASE_QUERY(
        database,
        "SELECT coalesce(g.parent, m.parent, m.id), p.type, m.kind = 'image'"
        " FROM (SELECT DISTINCT a.kernel, i.idx, b.memory FROM t_argset a"
        "  CROSS JOIN main.t_binding i ON i.binding = a.binding CROSS JOIN main.t_bound b ON b.id = i.bound"
        "  WHERE b.memory) u"
        " JOIN t_memory m ON m.id = u.memory LEFT JOIN t_memory g ON g.id = m.parent"
        " LEFT JOIN t_parameter p ON p.kernel = u.kernel AND p.idx = u.idx"
        " UNION ALL SELECT id, NULL, 1 FROM t_memory WHERE kind = 'image' AND parent IS NULL");
    while (database_step(database, row)) {
        uint64_t root = sqlite3_column_int64(row, 0);
        if (!sqlite3_column_int(row, 2) &&
            element_may_be_pointer((const char *)sqlite3_column_text(row, 1))) {
            table_put(&holders, root, trace);
            table_remove(numbers, root);
        } else if (!table_get(&holders, root)) {
            table_put(numbers, root, trace);
        }
    }
    table_free(&holders, NULL);
    row = DATABASE_QUERY(database, "SELECT id, parent FROM t_memory WHERE parent ORDER BY id");
    while (database_step(database, row))
        if (table_get(numbers, sqlite3_column_int64(row, 1)))
            table_put(numbers, sqlite3_column_int64(row, 0), trace);
}

static bool kernels_use_addresses(struct trace *trace) {
    sqlite3_stmt *row =
        DATABASE_QUERY(&trace->database, "SELECT DISTINCT build, CAST(ifnull(name, '') AS TEXT) FROM t_kernel"
                                         " WHERE id IN (SELECT kernel FROM t_argset)");
    bool found = false;
    while (database_step(&trace->database, row)) {
        const struct kernel_facts *facts =
            found ? NULL
                  : source_facts_kernel(parsing_facts(&trace->parsing, sqlite3_column_int64(row, 0)),
                                        (const char *)sqlite3_column_text(row, 1));
        found = !facts || facts->varies_by_device || (facts->uses & USES_ADDRESSES);
    }
    return found;
}

void pointer_holders_find(struct pointer_holders *holders, struct trace *trace) {
    struct database *database = &trace->database;
    *holders = (struct pointer_holders){0};
    if (!database_integer(database, DATABASE_QUERY(database, "SELECT 1 FROM t_memory WHERE address"), 0))
        return;
    holders->uses_addresses = kernels_use_addresses(trace);
    find_numbers(trace, &holders->numbers);
    sqlite3_stmt *row =
        DATABASE_QUERY(database, "SELECT memory FROM t_bound UNION SELECT memory FROM t_data"
                                 " UNION SELECT memory FROM t_copy UNION SELECT parent FROM t_memory");
    while (database_step(database, row))
        table_put(&holders->used, sqlite3_column_int64(row, 0), trace);
    holders->any_may_be_used =
        database_integer(database,
                         DATABASE_QUERY(database, "SELECT 1 FROM t_argset WHERE function IN (SELECT id FROM "
                                                  "t_function WHERE name = 'clSetKernelExecInfo')"),
                         0);
}

void pointer_holders_free(struct pointer_holders *holders) {
    table_free(&holders->numbers, NULL);
    table_free(&holders->used, NULL);
}

uint64_t pointer_holders_target(const struct pointer_holders *holders, struct trace *trace,
                                uint64_t allocation) {
    if (!holders->uses_addresses || (!holders->any_may_be_used && !table_get(&holders->used, allocation)))
        return 0;
    return lookup_address(trace, allocation);
}
