#include "schema/anonymous.h"

#include <stdlib.h>

#include "core/api/call.h"
#include "core/source/redact.h"
#include "schema/parsing.h"

#define IS_CALL_OF(names) "function IN (SELECT id FROM t_function WHERE name IN (" names "))"
#define IS_BUILD IS_CALL_OF("'clBuildProgram', 'clCompileProgram', 'clLinkProgram'")
/* Their answers may be options, logs and sources. */
#define ASKS_FOR_TEXT IS_CALL_OF("'clGetProgramBuildInfo', 'clGetProgramInfo'") " AND length(outputs) > 11"

/* The columns that may hold any of it, each with what takes its place. Those of one table stand together. */
static const struct {
    const char *table, *column, *replacement;
} COLUMNS[] = {
    {"t_session", "value",
     "CASE WHEN key IN ('host', 'environment', 'run') THEN NULL WHEN key = 'command' THEN "
     "redact_command(value)"
     " WHEN key = 'cut_short' THEN redact_message(value) ELSE value END"},
    {"t_gap", "reason", "redact_message(reason)"},
    {"t_module", "path", "redact_path(path)"},
    {"t_site", "file", "redact_path(file)"},
    {"t_source", "text", "redact_source(text)"},
    {"t_file", "path", "redact_path(path)"},
    {"t_file", "text",
     "iif(is_unread(build, number), '#error cltape left this file out, since no compiler read it', "
     "redact_source(text))"},
    {"t_build", "options", "redact_options(options)"},
    {"t_build", "log", "redact_message(log)"},
    {"t_argset", "json",
     "CASE WHEN " IS_BUILD
     " AND json_valid(json) THEN json_replace(json, '$.options', redact_options(json ->> '$.options'))"
     " WHEN " ASKS_FOR_TEXT
     " AND json_valid(json) THEN json_replace(json, '$.param_value', NULL) ELSE json END"},
    {"t_argset", "inputs",
     "iif(" IS_BUILD ", redact_inputs((SELECT name FROM t_function WHERE id = function), inputs), inputs)"},
    {"t_argset", "outputs", "iif(" ASKS_FOR_TEXT ", NULL, outputs)"},
};

typedef void redactor(struct buffer *out, const char *text);

static void give(sqlite3_context *context, struct buffer *out, bool as_blob) {
    if (out->failed)
        sqlite3_result_error_nomem(context);
    else if (as_blob)
        sqlite3_result_blob64(context, buffer_text(out), out->size, SQLITE_TRANSIENT);
    else
        sqlite3_result_text64(context, buffer_text(out), out->size, SQLITE_TRANSIENT, SQLITE_UTF8);
    buffer_free(out);
}

static void redact_text(sqlite3_context *context, int count, sqlite3_value **values) {
    const char *text = (const char *)sqlite3_value_text(values[count - 1]);
    struct buffer out = {0};
    if (!text)
        return;
    ((redactor *)sqlite3_user_data(context))(&out, text);
    give(context, &out, false);
}

/* Takes the name of a function that has options, and the encoded inputs of a call. */
static void redact_inputs(sqlite3_context *context, int count, sqlite3_value **values) {
    const char *name = (const char *)sqlite3_value_text(values[0]);
    const void *encoded = sqlite3_value_blob(values[count - 1]);
    struct call call = {.function = name ? api_find(name) : NULL};
    struct buffer lists = {0}, options = {0}, out = {0};
    if (encoded && call.function &&
        values_decode(encoded, sqlite3_value_bytes(values[count - 1]), call.inputs, call.function->count,
                      &lists)) {
        char *recorded = value_size(call_input(&call, ROLE_OPTIONS))
                             ? value_strdup(call_input(&call, ROLE_OPTIONS))
                             : NULL;
        if (recorded) {
            redact_options(&options, recorded);
            call.inputs[api_position(call.function, ROLE_OPTIONS)] = value_text(buffer_text(&options));
        }
        values_encode(&out, call.inputs, call.function->count);
        free(recorded);
    }
    give(context, &out, true);
    buffer_free(&lists);
    buffer_free(&options);
}

static void is_unread(sqlite3_context *context, int count, sqlite3_value **values) {
    bool found = false;
    BUFFER_EACH (const struct build_file, file, (const struct buffer *)sqlite3_user_data(context))
        found |= file->build == (uint64_t)sqlite3_value_int64(values[0]) &&
                 file->file == (uint64_t)sqlite3_value_int64(values[count - 1]);
    sqlite3_result_int(context, found);
}

static void free_unread(void *unread) {
    buffer_free(unread);
    free(unread);
}

/* A buffer of struct build_file, from malloc. */
static struct buffer *list_unread(struct database *database) {
    struct buffer *unread = calloc(1, sizeof *unread);
    struct parsing parsing = {.database = database};
    sqlite3_stmt *row = DATABASE_QUERY(database, "SELECT DISTINCT build FROM t_file WHERE number > 0");
    while (unread && database_step(database, row)) {
        const struct source_facts *facts = parsing_facts(&parsing, sqlite3_column_int64(row, 0));
        buffer_append(unread, facts->unread.data, facts->unread.size);
    }
    parsing_free(&parsing);
    return unread;
}

static void define_functions(struct database *database) {
    static const struct {
        const char *name;
        redactor *redact;
    } FUNCTIONS[] = {{"redact_command", redact_command},
                     {"redact_message", redact_message},
                     {"redact_options", redact_options},
                     {"redact_path", redact_path},
                     {"redact_source", redact_source}};
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    int failed =
        sqlite3_create_function(database->db, "redact_inputs", 2, flags, NULL, redact_inputs, NULL, NULL);
    struct buffer *unread = failed ? NULL : list_unread(database);
    failed = !unread || sqlite3_create_function_v2(database->db, "is_unread", 2, flags, unread, is_unread,
                                                   NULL, NULL, free_unread);
    for (size_t i = 0; !failed && i < COUNT_OF(FUNCTIONS); i++)
        failed = sqlite3_create_function(database->db, FUNCTIONS[i].name, 1, flags,
                                         (void *)FUNCTIONS[i].redact, redact_text, NULL, NULL);
    if (failed)
        database_fail(database);
}

static const char *replacement_for(const char *table, const char *column) {
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        if (!strcmp(COLUMNS[i].table, table) && !strcmp(COLUMNS[i].column, column))
            return COLUMNS[i].replacement;
    return column;
}

static void run(struct database *database, struct buffer *sql) {
    if (sql->failed)
        error_set(&database->error, "%s: out of memory", database->path);
    database_script(database, buffer_text(sql));
    buffer_free(sql);
}

/* A temporary view hides the table of its name from every query, those of the public views too. */
void anonymous_read(struct trace *trace) {
    struct database *database = &trace->database;
    struct buffer sql = {0};
    define_functions(database);
    buffer_puts(&sql, "PRAGMA query_only = OFF;");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const char *table = COLUMNS[i].table;
        if (i && !strcmp(table, COLUMNS[i - 1].table))
            continue;
        sqlite3_stmt *columns = database_format(database, "SELECT * FROM main.%s", table);
        buffer_printf(&sql, "CREATE TEMP VIEW %s AS SELECT", table);
        for (int at = 0; at < sqlite3_column_count(columns); at++) {
            const char *column = sqlite3_column_name(columns, at);
            buffer_printf(&sql, "%s %s AS %s", at ? "," : "", replacement_for(table, column), column);
        }
        buffer_printf(&sql, " FROM main.%s;", table);
        sqlite3_finalize(columns);
    }
    buffer_puts(&sql, "PRAGMA query_only = ON");
    run(database, &sql);
}

void anonymous_store(struct store *store) {
    struct buffer sql = {0};
    define_functions(&store->database);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        buffer_printf(&sql, "UPDATE %1$s SET %2$s = %3$s WHERE %2$s IS NOT %3$s;", COLUMNS[i].table,
                      COLUMNS[i].column, COLUMNS[i].replacement);
    run(&store->database, &sql);
}
