#include "schema/parsing.h"

#include "core/base/message.h"
#include "schema/parser_process.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_EARLY = 2, POLL_MILLISECONDS = 5 };

struct parsed {
    uint64_t build;
    struct source_facts facts;
    struct parser_process process;
    struct hash devices; /* of the request */
    bool has_source, is_done;
};

static sqlite3_stmt *select_stored(struct parsing *parsing, uint64_t build) {
    return DATABASE_SQL(parsing->database, "SELECT facts FROM t_parsed WHERE build = ? AND version = ?",
                        value_number(build), value_number(SOURCE_FACTS_VERSION));
}

bool parsing_is_stored(struct parsing *parsing, uint64_t build) {
    sqlite3_stmt *row = select_stored(parsing, build);
    bool found = database_step(parsing->database, row);
    sqlite3_reset(row);
    return found;
}

static void give_up(struct parsed *parsed, const char *why) {
    struct buffer row = {0};
    VALUES_ROW(&row, value_number(FACT_PROBLEM), value_text(why));
    source_facts_add(&parsed->facts, value_of_buffer(&row));
    buffer_free(&row);
}

static struct hash hash_of_devices(struct parsing *parsing, struct buffer *request) {
    parser_request_devices(request, parsing->database);
    return hash_bytes(request->data, request->size);
}

static void start(struct parsing *parsing, struct parsed *parsed, const struct source_change *change) {
    struct buffer request = {0};
    struct error error = {0};
    parsed->devices = hash_of_devices(parsing, &request);
    if (!request.size)
        VALUES_ROW(&request, value_number(REQUEST_DEVICE), value_number(120));
    if (!(parsed->has_source = parser_request_units(&request, parsing->database, parsed->build, change)))
        error_set(&error, "the trace has no source for it");
    else if (request.failed || request.size > VALUE_MAX_COUNT)
        error_set(&error, "its source is too large");
    else if (parsing->may_wait && !parsing->may_wait(parsing->context, 0))
        error_set(&error, "the recording had no time to parse it");
    else
        parser_process_start(&parsed->process, &request, &error);
    if (error_is_set(&error))
        give_up(parsed, error.text);
    parsing->has_missed |= parsed->has_source && error_is_set(&error);
    buffer_free(&request);
}

static void finish(struct parsing *parsing, struct parsed *parsed) {
    struct buffer answer = {0};
    struct error error = {0};
    if (!parsed->process.pid)
        return;
    for (int waited = 0; !parser_process_wait(&parsed->process, POLL_MILLISECONDS);)
        if (parsing->may_wait && !parsing->may_wait(parsing->context, waited += POLL_MILLISECONDS) &&
            !error_set(&error, "the recording had no time to parse it"))
            break;
    if (!parser_process_finish(&parsed->process, &answer, &error)) {
        give_up(parsed, error.text);
        parsing->has_missed = true;
    } else {
        struct value row[] = {value_number(parsed->build), value_number(SOURCE_FACTS_VERSION),
                              value_of_buffer(&answer)};
        source_facts_add(&parsed->facts, row[2]);
        if (parsing->stores)
            database_run(parsing->database,
                         database_prepare(parsing->database,
                                          "INSERT OR REPLACE INTO t_parsed VALUES (?, ?, ?)", row,
                                          COUNT_OF(row), 1 << 2));
    }
    buffer_free(&answer);
}

static struct parsed *begin(struct parsing *parsing, uint64_t build) {
    struct parsed *parsed = table_get(&parsing->builds, build + 1);
    if (parsed || !(parsed = table_add(&parsing->builds, build + 1, sizeof *parsed)))
        return parsed;
    parsed->build = build;
    sqlite3_stmt *row = select_stored(parsing, build);
    if ((parsed->has_source = database_step(parsing->database, row)))
        source_facts_add(&parsed->facts, database_column(row, 0));
    else
        start(parsing, parsed, NULL);
    sqlite3_reset(row);
    return parsed;
}

const struct source_facts *parsing_facts(struct parsing *parsing, uint64_t build) {
    static const struct source_facts NO_MEMORY = {.problem = "out of memory"};
    struct parsed *parsed = begin(parsing, build);
    if (!parsed)
        return &NO_MEMORY;
    finish(parsing, parsed);
    if (parsing->change.apply && !parsed->is_done && !parsed->facts.problem) {
        start(parsing, parsed, &parsing->change);
        finish(parsing, parsed);
    }
    parsed->is_done = true;
    return &parsed->facts;
}

bool parsing_ask(struct database *database, const struct parser_task *task, struct buffer *answer,
                 struct error *error) {
    struct buffer request = {0}, all = {0}, lists = {0};
    struct parser_process process;
    if (task->devices)
        parser_request_devices(&request, task->devices);
    parser_request_devices(&request, database);
    VALUES_ROW(&request, value_number(task->kind), value_text(task->kernel));
    if (!parser_request_units(&request, database, task->build, &task->change)) {
        error_set(error, "the trace has no source for it; record with --force-source");
    } else if (parser_process_start(&process, &request, error)) {
        parser_process_wait(&process, -1);
        parser_process_finish(&process, &all, error);
    }
    struct value rows = value_of_buffer(&all), problem;
    if (values_take_row(&rows, &problem, 1, &lists) && value_size(&problem))
        error_set(error, "%.*s", (int)problem.count, problem.bytes);
    buffer_append(answer, rows.bytes, value_size(&rows));
    buffer_free(&request);
    buffer_free(&all);
    buffer_free(&lists);
    return !error_is_set(error);
}

void parsing_start_early(struct parsing *parsing, uint64_t build) {
    struct parsed **early = BUFFER_ITEMS(&parsing->early, struct parsed *);
    size_t running = 0;
    BUFFER_EACH (struct parsed *, item, &parsing->early) {
        if ((*item)->process.pid && parser_process_wait(&(*item)->process, 0))
            finish(parsing, *item);
        if ((*item)->process.pid)
            early[running++] = *item;
    }
    parsing->early.size = running * sizeof(struct parsed *);
    bool has_queue =
        database_integer(parsing->database, DATABASE_QUERY(parsing->database, "SELECT 1 FROM t_queue"), 0);
    struct parsed *parsed = running < MOST_EARLY && has_queue ? begin(parsing, build) : NULL;
    if (parsed)
        buffer_append(&parsing->early, &parsed, sizeof(struct parsed *));
}

static bool varies_by_device(const struct source_facts *facts) {
    const struct kernel_facts *any = table_next(&facts->kernels, &(size_t){0});
    return any && any->varies_by_device;
}

void parsing_check_devices(struct parsing *parsing) {
    if (!parsing->builds.count)
        return;
    struct buffer rows = {0};
    struct hash devices = hash_of_devices(parsing, &rows);
    struct parsed *parsed;
    for (size_t cursor = 0; (parsed = table_next(&parsing->builds, &cursor));) {
        if (hash_equal(parsed->devices, devices) || !parsed->devices.low)
            continue;
        finish(parsing, parsed);
        parsed->devices = devices;
        if (varies_by_device(&parsed->facts)) {
            database_run(parsing->database,
                         DATABASE_SQL(parsing->database, "DELETE FROM t_parsed WHERE build = ?",
                                      value_number(parsed->build)));
            give_up(parsed, "it was parsed for another device");
            parsing->has_missed = true;
        }
    }
    buffer_free(&rows);
}

void parsing_store_all(struct database *database, bool anew) {
    struct parsing parsing = {database, .stores = true};
    database_script(database, anew ? "DELETE FROM t_parsed" : "");
    for (sqlite3_stmt *row = DATABASE_QUERY(
             database, "SELECT DISTINCT build FROM t_kernel WHERE id IN (SELECT kernel FROM t_argset)");
         database_step(database, row);)
        parsing_facts(&parsing, sqlite3_column_int64(row, 0));
    parsing_free(&parsing);
}

void parsing_report_losses(struct parsing *parsing) {
    const struct parsed *parsed, *first = NULL;
    size_t count = 0;
    for (size_t cursor = 0; (parsed = table_next(&parsing->builds, &cursor));) {
        if (parsed->has_source && parsed->facts.problem) {
            first = !first || parsed->build < first->build ? parsed : first;
            count++;
        }
    }
    if (first)
        message_note("program %" PRIu64 "%s could not be parsed (%s), so every pointer there counts as read "
                     "and written, and typedefs and structs as bytes",
                     first->build, count > 1 ? " and others" : "", first->facts.problem);
}

static void free_parsed(void *item) {
    struct parsed *parsed = item;
    struct buffer unused = {0};
    if (parsed->process.pid)
        parser_process_finish(&parsed->process, &unused, &(struct error){0});
    buffer_free(&unused);
    source_facts_free(&parsed->facts);
    free(parsed);
}

void parsing_free(struct parsing *parsing) {
    table_free(&parsing->builds, free_parsed);
    buffer_free(&parsing->early);
}
