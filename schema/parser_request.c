#include "schema/parser_request.h"

#include "core/model/source_facts.h"

/* A library may be linked into a library, and a damaged trace may link a program into itself. */
enum { MOST_BUILDS = 1024 };

void parser_request_devices(struct buffer *out, struct database *database) {
    sqlite3_stmt *row = DATABASE_QUERY(
        database,
        "SELECT DISTINCT ifnull(CAST(substr(d ->> 'CL_DEVICE_VERSION', 8, 3) * 100 + 0.5 AS INTEGER), 0),"
        " ifnull(d ->> 'CL_DEVICE_EXTENSIONS', '') || ' ' || ifnull(d ->> 'CL_DEVICE_OPENCL_C_FEATURES', '')"
        " || iif(d ->> 'CL_DEVICE_IMAGE_SUPPORT', ' __IMAGE_SUPPORT__', '')"
        " || iif(d ->> 'CL_DEVICE_ENDIAN_LITTLE', ' __ENDIAN_LITTLE__', '')"
        " || iif(d ->> 'CL_DEVICE_PROFILE' = 'EMBEDDED_PROFILE', ' __EMBEDDED_PROFILE__', '')"
        " FROM (SELECT (SELECT json_group_object(name, value) FROM t_device_info WHERE device = q.device) AS "
        "d"
        " FROM (SELECT DISTINCT device FROM t_queue) q) ORDER BY 1, 2");
    while (database_step(database, row))
        VALUES_ROW(out, value_number(REQUEST_DEVICE), database_column(row, 0), database_column(row, 1));
}

/* The arguments of the call that made build ?1. */
#define ARGUMENTS                                                                                       \
    "(SELECT iif(json_valid(a.json), a.json, NULL) FROM t_build b JOIN t_call c ON c.id = b.call JOIN " \
    "t_argset a ON a.id = c.argset WHERE b.id = ?1)"

static void put_unit(struct buffer *out, struct database *database, struct sources *sources,
                     const struct source_change *change) {
    struct buffer options = {0};
    if (change)
        change->apply(change->context, sources, &options);
    else
        buffer_puts(&options, sources->options ? sources->options : "");
    VALUES_ROW(out, value_number(REQUEST_UNIT), value_number(sources->build), value_of_buffer(&options),
               value_number(2 * sources->forced));
    for (size_t i = 0; i < sources->count; i++)
        VALUES_ROW(out, value_number(REQUEST_FILE), value_text(sources->files[i].name),
                   value_of_buffer(&sources->files[i].text), value_number(i));
    sqlite3_stmt *header = DATABASE_SQL(
        database,
        "SELECT " ARGUMENTS " ->> format('$.header_include_names[%d]', h.key), s.text"
        " FROM json_each(" ARGUMENTS ", '$.input_headers') h JOIN t_source s ON s.program = h.value",
        value_number(sources->build));
    while (database_step(database, header))
        VALUES_ROW(out, value_number(REQUEST_FILE), database_column(header, 0), database_column(header, 1));
    buffer_free(&options);
}

/* Appends the builds that a build links, or whose binaries it loads. */
static void add_inputs(struct buffer *builds, struct database *database, uint64_t build) {
    sqlite3_stmt *row = DATABASE_SQL(
        database,
        "SELECT origin FROM t_source WHERE origin AND program = (SELECT program FROM t_build WHERE id = ?1) "
        "UNION ALL"
        " SELECT (SELECT max(id) FROM t_build WHERE program = i.value AND id < ?1) FROM json_each(" ARGUMENTS
        ", '$.input_programs') i",
        value_number(build));
    while (database_step(database, row))
        buffer_append(builds, &(uint64_t){sqlite3_column_int64(row, 0)}, sizeof(uint64_t));
}

bool parser_request_units(struct buffer *out, struct database *database, uint64_t build,
                          const struct source_change *change) {
    struct buffer builds = {0};
    bool found = false;
    buffer_append(&builds, &build, sizeof build);
    for (size_t i = 0; i < BUFFER_COUNT(&builds, uint64_t) && i < MOST_BUILDS; i++) {
        struct sources sources;
        build = BUFFER_ITEMS(&builds, uint64_t)[i];
        uint64_t program = database_integer(
            database, DATABASE_SQL(database, "SELECT program FROM t_build WHERE id = ?", value_number(build)),
            0);
        if (sources_load(database, build, program, &sources) && sources.count) {
            put_unit(out, database, &sources, change);
            found = true;
        } else {
            add_inputs(&builds, database, build);
        }
        sources_free(&sources);
    }
    buffer_free(&builds);
    return found;
}
