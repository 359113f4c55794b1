#include "schema/notes.h"

static const char *const SQL[NOTE_COUNT] = {
    [NOTE_GAP] = "SELECT call, reason FROM t_gap WHERE call = ?",
    [NOTE_DEVICE] = "SELECT * FROM t_device",
    [NOTE_DEVICE_INFO] = "SELECT * FROM t_device_info WHERE device = ?",
    [NOTE_SOURCE] = "SELECT program, text FROM t_source WHERE program = ? AND origin IS NULL",
    [NOTE_ORIGIN] = "SELECT program, origin FROM t_source WHERE program = ? AND origin",
    [NOTE_BUILD] = "SELECT id, call, program, options FROM t_build WHERE call = ?",
    [NOTE_BUILD_LOG] = "SELECT id, log FROM t_build WHERE id = ?",
    [NOTE_FILE] = "SELECT * FROM t_file WHERE build = ?",
    [NOTE_INCLUDE] = "SELECT * FROM t_include WHERE build = ?",
    [NOTE_KERNEL] = "SELECT * FROM t_kernel WHERE id = ?",
    [NOTE_PARAMETER] = "SELECT * FROM t_parameter WHERE kernel = ?",
    [NOTE_ADDRESS] = "SELECT id, address FROM t_memory WHERE id = ? AND address",
    [NOTE_PARSED] = "SELECT * FROM t_parsed WHERE build = ?",
    [NOTE_HOST_HELD] = "SELECT * FROM t_host_held WHERE call = ?"};

void notes_read(struct trace *trace, enum note note, uint64_t key,
                void (*sink)(void *context, enum note note, const struct value *values), void *context) {
    sqlite3_stmt *rows = SQL[note] ? DATABASE_SQL(&trace->database, SQL[note], value_number(key)) : NULL;
    while (database_step(&trace->database, rows)) {
        struct value values[NOTE_MAX_VALUES] = {0};
        for (int i = 0; i < sqlite3_column_count(rows) && i < NOTE_MAX_VALUES; i++)
            values[i] = database_column(rows, i);
        sink(context, note, values);
    }
}
