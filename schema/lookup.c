#include "schema/lookup.h"

#include <stdlib.h>

extern const char waste_sql[];

/* These take the query and then its numbers. */
#define ROWS(sql, ...) rows(trace, sql, (const uint64_t[4]){__VA_ARGS__})
#define NUMBER(otherwise, sql, ...) database_integer(&trace->database, ROWS(sql, __VA_ARGS__), otherwise)
#define TEXT(sql, ...) database_text(&trace->database, ROWS(sql, __VA_ARGS__))

static sqlite3_stmt *rows(struct trace *trace, const char *sql, const uint64_t numbers[4]) {
    return DATABASE_SQL(&trace->database, sql, value_number(numbers[0]), value_number(numbers[1]),
                        value_number(numbers[2]), value_number(numbers[3]));
}

uint64_t lookup_last_call(struct trace *trace) {
    return NUMBER(0, "SELECT max(id) FROM t_call", 0);
}

uint64_t lookup_call_count(struct trace *trace) {
    return NUMBER(0, "SELECT count(*) FROM t_call", 0);
}

uint64_t lookup_gap_after(struct trace *trace, uint64_t call) {
    return NUMBER(INT64_MAX,
                  "SELECT min(call) FROM t_gap WHERE call > ? AND call NOT IN (SELECT call FROM t_build)",
                  call);
}

char *lookup_gap_reason(struct trace *trace, uint64_t call) {
    return TEXT("SELECT ifnull(reason, '') FROM t_gap WHERE NOT ?1 OR call = ?1", call);
}

bool lookup_timing(struct trace *trace, uint64_t call, struct timing *out) {
    sqlite3_stmt *row = ROWS("SELECT status, queued, queued + submit_wait, queued + submit_wait + start_wait,"
                             " queued + submit_wait + start_wait + duration FROM t_timing WHERE call = ?",
                             call);
    *out = (struct timing){.call = call};
    if (!database_step(&trace->database, row))
        return false;
    int64_t *fields[] = {&out->status, &out->queued, &out->submit, &out->start, &out->end};
    for (int i = 0; i < (sqlite3_column_type(row, 4) == SQLITE_NULL ? 1 : (int)COUNT_OF(fields)); i++)
        *fields[i] = sqlite3_column_int64(row, i);
    sqlite3_reset(row);
    return true;
}

bool lookup_any_command_failed(struct trace *trace) {
    return NUMBER(0, "SELECT 1 FROM t_timing WHERE status < 0", 0);
}

sqlite3_stmt *lookup_durations(struct trace *trace) {
    return ROWS("SELECT call, status, duration FROM t_timing ORDER BY call", 0);
}

sqlite3_stmt *lookup_busy_times(struct trace *trace) {
    return ROWS("SELECT queued + submit_wait + start_wait, duration FROM t_timing WHERE queued AND duration "
                "NOTNULL ORDER BY call",
                0);
}

char *lookup_site_text(struct trace *trace, uint64_t site) {
    return database_text(&trace->database, ROWS("SELECT place FROM t_place WHERE site = ?", site));
}

sqlite3_stmt *lookup_copies(struct trace *trace) {
    return ROWS("SELECT call, direction, bytes, iif(verdict IS NULL, NULL, wasted) FROM t_copy ORDER BY call",
                0);
}

uint64_t lookup_elided_bytes(struct trace *trace, uint64_t call) {
    return NUMBER(0, "SELECT max(bytes, 0) FROM t_elided WHERE call = ?", call);
}

char *lookup_elision_proof(struct trace *trace, uint64_t call) {
    return TEXT("SELECT reason FROM t_elided WHERE call = ?", call);
}

sqlite3_stmt *lookup_waste(struct trace *trace, const char *table) {
    return database_format(&trace->database, "%s SELECT * FROM %s", waste_sql, table);
}

struct program_facts lookup_program(struct trace *trace, uint64_t program) {
    return (struct program_facts){
        NUMBER(0, "SELECT text NOTNULL FROM t_source WHERE program = ?", program),
        NUMBER(0, "SELECT 1 FROM t_file WHERE build IN (SELECT id FROM t_build WHERE program = ?)", program),
        NUMBER(0, "SELECT b.program FROM t_source s JOIN t_build b ON b.id = s.origin WHERE s.program = ?",
               program),
        NUMBER(0,
               "SELECT c.function = 'clCompileProgram' FROM t_source s JOIN t_build b ON b.id = s.origin"
               " JOIN calls c ON c.id = b.call WHERE s.program = ?",
               program)};
}

uint64_t lookup_build(struct trace *trace, uint64_t call) {
    return NUMBER(0, "SELECT id FROM t_build WHERE call = ?", call);
}

bool lookup_build_has_kernels(struct trace *trace, uint64_t build) {
    return NUMBER(0, "SELECT 1 FROM t_kernel WHERE build = ?", build);
}

char *lookup_recorded_devices(struct trace *trace) {
    return database_text(&trace->database,
                         DATABASE_QUERY(&trace->database,
                                        "SELECT group_concat(DISTINCT name || ' (' || platform || ')') FROM "
                                        "devices WHERE id IN (SELECT device FROM queues)"));
}

sqlite3_stmt *lookup_unused_programs(struct trace *trace) {
    return DATABASE_QUERY(
        &trace->database,
        "WITH failed AS (SELECT DISTINCT iif(json_valid(args), args, '{}') AS args FROM calls WHERE id IN "
        "(SELECT id FROM t_call WHERE status IS NOT 0)),"
        " used AS (SELECT program FROM t_kernel WHERE id IN (SELECT kernel FROM t_argset))"
        " SELECT b.program FROM t_build b JOIN calls c ON c.id = b.call WHERE EXISTS (SELECT 1 FROM used) "
        "AND b.program NOT IN used"
        " AND b.program NOT IN (SELECT k.program FROM failed JOIN t_kernel k ON k.id = args ->> 'kernel'"
        "  UNION SELECT args ->> 'program' FROM failed WHERE args ->> 'program')"
        " GROUP BY 1 HAVING min(c.function = 'clBuildProgram' AND c.status IS 'CL_SUCCESS')");
}

uint64_t lookup_binaries_without_source(struct trace *trace) {
    return NUMBER(0, "SELECT count(*) FROM t_source WHERE text IS NULL AND origin IS NULL", 0);
}

sqlite3_stmt *lookup_source_sizes(struct trace *trace) {
    return ROWS("SELECT 'program ' || program, length(CAST(text AS BLOB)) FROM t_source WHERE text NOTNULL",
                0);
}

sqlite3_stmt *lookup_binary_sizes(struct trace *trace) {
    return ROWS("SELECT 'a compiled program', size FROM t_data WHERE memory IS NULL", 0);
}

sqlite3_stmt *lookup_builds(struct trace *trace) {
    return ROWS("SELECT p.id, call_id, options, log, status, end_ns - start_ns AS duration_ns, kernels"
                " FROM programs p LEFT JOIN calls c ON c.id = call_id LEFT JOIN ("
                "  SELECT build, group_concat(DISTINCT name) AS kernels FROM t_kernel GROUP BY build)"
                " ON build = p.id",
                0);
}

char *lookup_kernel_name(struct trace *trace, uint64_t launch) {
    return TEXT("SELECT kernel FROM launches WHERE call_id = ?", launch);
}

sqlite3_stmt *lookup_launched_kernels(struct trace *trace) {
    return ROWS("SELECT DISTINCT CAST(ifnull(name, '') AS TEXT) FROM t_kernel"
                " WHERE id IN (SELECT kernel FROM t_argset) ORDER BY 1",
                0);
}

sqlite3_stmt *lookup_launched_types(struct trace *trace) {
    return ROWS("SELECT DISTINCT p.type FROM t_kernel k LEFT JOIN t_parameter p ON p.kernel = k.id"
                " WHERE k.id IN (SELECT kernel FROM t_argset)"
                " AND ifnull(p.type LIKE '%*' OR p.type LIKE 'image%', 1)",
                0);
}

bool lookup_is_type_target(struct trace *trace, const char *target) {
    static const char SQL[] =
        "SELECT 1 FROM t_memory WHERE CAST(id AS TEXT) = ?1 UNION ALL"
        " SELECT 1 FROM t_kernel k JOIN t_parameter p ON p.kernel = k.id WHERE k.name || '.' || p.name = ?1"
        " UNION ALL SELECT 1 FROM (SELECT name, parameters,"
        "  CAST(substr(?1, length(name) + 2) AS INTEGER) AS n FROM t_kernel)"
        " WHERE name || '.' || n = ?1 AND n BETWEEN 0 AND parameters - 1";
    return database_integer(&trace->database, DATABASE_SQL(&trace->database, SQL, value_text(target)), 0);
}

sqlite3_stmt *lookup_first_parameter(struct trace *trace, uint64_t memory, uint64_t other) {
    return ROWS("SELECT p.kernel, p.idx FROM t_argset a CROSS JOIN main.t_binding i ON i.binding = a.binding"
                " CROSS JOIN main.t_bound b ON b.id = i.bound"
                " JOIN t_parameter p ON p.kernel = a.kernel AND p.idx = i.idx"
                " WHERE b.memory IN (?1, ?2) AND p.name <> '' ORDER BY b.memory <> ?1, a.id",
                memory, other);
}

uint64_t lookup_address(struct trace *trace, uint64_t allocation) {
    return NUMBER(0, "SELECT address FROM t_memory WHERE id = ?", allocation);
}

sqlite3_stmt *lookup_memory_in_use(struct trace *trace) {
    return ROWS("WITH changes (call, bytes) AS ("
                "  SELECT created_by, bytes FROM memory WHERE parent_id IS NULL"
                "  UNION ALL SELECT released_by, -bytes FROM memory WHERE parent_id IS NULL)"
                " SELECT c.start, total(bytes) OVER (ORDER BY c.start, c.id)"
                " FROM changes JOIN t_call c ON c.id = call ORDER BY c.start, c.id",
                0);
}

bool lookup_has_payloads(struct trace *trace, enum data_role role) {
    return NUMBER(0, "SELECT 1 FROM t_data WHERE role = ?", role);
}

uint64_t lookup_last_payload_call(struct trace *trace) {
    return NUMBER(1, "SELECT max(call) FROM t_data", 0);
}

sqlite3_stmt *lookup_data_size(struct trace *trace) {
    return ROWS("SELECT 'in all before compression', total(size) FROM t_data WHERE memory", 0);
}

uint64_t lookup_payload_rank(struct trace *trace, const struct data *data, uint64_t lowest) {
    return NUMBER(0, "SELECT count(*) FROM t_data WHERE call = ? AND role = ? AND idx >= ? AND idx < ?",
                  data->call, data->role, lowest, data->index);
}

uint64_t lookup_payload_index(struct trace *trace, const struct data *data, uint64_t lowest, uint64_t rank) {
    return NUMBER(
        -1, "SELECT idx FROM t_data WHERE call = ? AND role = ? AND idx >= ? ORDER BY idx LIMIT 1 OFFSET ?",
        data->call, data->role, lowest, rank);
}

sqlite3_stmt *lookup_telling_payloads(struct trace *trace, uint64_t first_call, uint64_t most) {
    return ROWS("SELECT call, role, idx FROM t_data WHERE memory IS NOT NULL AND role <> ?2"
                " WINDOW w AS (PARTITION BY memory ORDER BY call DESC)"
                " ORDER BY call <> ?1, iif(lead(1) OVER w, row_number() OVER w, min(row_number() OVER w, 2)),"
                " call DESC LIMIT ?3",
                first_call, DATA_MAPPED, most);
}

uint64_t lookup_payloads_of_objects(struct trace *trace) {
    return NUMBER(0, "SELECT count(*) FROM t_data WHERE memory IS NOT NULL AND role <> ?", DATA_MAPPED);
}

void lookup_global_size(struct trace *trace, uint64_t launch, uint64_t size[3]) {
    sqlite3_stmt *row = ROWS("SELECT global_size ->> 0, global_size ->> 1, global_size ->> 2 FROM launches "
                             "WHERE call_id = ? AND json_valid(global_size)",
                             launch);
    bool found = database_step(&trace->database, row);
    for (int i = 0; i < 3; i++)
        size[i] = found ? sqlite3_column_int64(row, i) : 0;
}

bool lookup_has_times(struct trace *trace) {
    return NUMBER(0, "SELECT 1 FROM t_timing WHERE duration > 0", 0);
}

bool lookup_is_serial(struct trace *trace) {
    return NUMBER(0, "SELECT count(*) < 2 AND NOT total(properties LIKE '%OUT_OF_ORDER%') FROM t_queue", 0);
}

const struct kernel_facts *lookup_kernel_facts(struct trace *trace, uint64_t launch) {
    char *name = lookup_kernel_name(trace, launch);
    uint64_t build = NUMBER(0, "SELECT program FROM launches WHERE call_id = ?", launch);
    const struct kernel_facts *facts =
        name ? source_facts_kernel(parsing_facts(&trace->parsing, build), name) : NULL;
    free(name);
    return facts;
}

char *lookup_kernel_place(struct trace *trace, uint64_t launch, uint64_t *line) {
    struct database *database = &trace->database;
    const struct kernel_facts *facts = lookup_kernel_facts(trace, launch);
    if (!facts || !(*line = facts->line))
        return NULL;
    return database_text(database, DATABASE_SQL(database,
                                                "SELECT ifnull((SELECT path FROM t_file WHERE build = ?1 AND "
                                                "number = ?2 AND number), 'program' || ?1 || '.cl')",
                                                value_number(facts->build), value_number(facts->file)));
}

sqlite3_stmt *lookup_host_changes(struct trace *trace, enum host_change kind) {
    return ROWS("SELECT call, origin, memory, offset, bytes FROM t_host_change WHERE kind = ? ORDER BY call",
                kind);
}

void lookup_host_addresses(struct trace *trace, uint64_t call, uint64_t *source, uint64_t *destination) {
    sqlite3_stmt *row = ROWS("SELECT source, destination FROM t_host_address WHERE call = ?", call);
    bool found = database_step(&trace->database, row);
    *source = found ? sqlite3_column_int64(row, 0) : 0;
    *destination = found ? sqlite3_column_int64(row, 1) : 0;
}

uint64_t lookup_first_launch_of_build(struct trace *trace, uint64_t build_call) {
    return NUMBER(0, "SELECT call_id FROM launches WHERE program = (SELECT id FROM t_build WHERE call = ?)",
                  build_call);
}

uint64_t lookup_kernel_id(struct trace *trace, uint64_t launch) {
    return NUMBER(0, "SELECT kernel_id FROM launches WHERE call_id = ?", launch);
}

bool lookup_is_creation(struct trace *trace, uint64_t call) {
    return NUMBER(0, "SELECT function GLOB 'clCreate*' FROM calls WHERE id = ?", call);
}

struct hash lookup_code_hash(struct trace *trace, uint64_t build) {
    char *text = TEXT("SELECT ifnull(source, '') || ifnull(options, '') || ifnull((SELECT "
                      "group_concat(source) FROM includes WHERE program = ?1), '')"
                      " FROM programs WHERE id = ?1",
                      build);
    struct hash hash = hash_bytes(text ? text : "", text ? strlen(text) : 0);
    free(text);
    return hash;
}
