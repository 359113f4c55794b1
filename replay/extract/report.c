#include "replay/extract/report.h"

#include "schema/lookup.h"
#include "viewer/reports/judgement_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_LISTED = 40 };

static void put_line(struct buffer *out, const char *indent, const char *name, const char *text) {
    buffer_printf(out, "%s%-14s", indent, name);
    text_plain(out, text, strlen(text), false);
    buffer_puts(out, "\n");
}

/* A line for each row, which is a text. A second column is a size to put first. */
static void put_rows(struct buffer *out, const char *indent, struct trace *trace, sqlite3_stmt *row,
                     const char *name) {
    struct buffer text = {0};
    while (database_step(&trace->database, row)) {
        const char *value = (const char *)sqlite3_column_text(row, 0);
        buffer_clear(&text);
        if (sqlite3_column_count(row) > 1)
            buffer_printf(&text, "%s, ", text_size(sqlite3_column_int64(row, 1)).text);
        buffer_puts(&text, value ? value : "unknown");
        put_line(out, indent, name, buffer_text(&text));
    }
    buffer_free(&text);
}

static void put_pieces(struct buffer *out, const struct extraction *extraction, bool after) {
    struct buffer text = {0};
    size_t count = 0;
    SELECTION_EACH_PIECE (piece, &extraction->selection) {
        if (!(after ? piece->after.bytes && !extraction->assembly.hangs : piece->queue && piece->existed) ||
            ++count > MOST_LISTED)
            continue;
        buffer_clear(&text);
        buffer_printf(&text, "%s of %s, ", text_size(piece->size).text,
                      memory_name(piece->root.kind, piece->root.id).text);
        assembly_print_origin(&text, &extraction->assembly, piece, after);
        put_line(out, "  ", after ? "expected:" : "input:", buffer_text(&text));
    }
    if (count > MOST_LISTED)
        buffer_printf(out, "  %-14sand %zu more, which the `marks` view lists\n", "", count - MOST_LISTED);
    buffer_free(&text);
}

void report_contents(struct buffer *out, const struct extraction *extraction, struct trace *extract,
                     const char *path) {
    static const struct {
        const char *name, *sql;
        sqlite3_stmt *(*lookup)(struct trace *trace); /* where the views cannot tell */
    } PARTS[] = {
        {"calls:",
         .sql = "SELECT derived || ': ' || (SELECT count(*) || iif(count(*) = 1, ' launch', ' launches')"
                " FROM launches) FROM session"},
        {"source:", .lookup = lookup_source_sizes},
        {"included:", .sql = "SELECT DISTINCT path, length(CAST(source AS BLOB)) FROM includes"},
        {"binary:", .lookup = lookup_binary_sizes},
        {"options:", .sql = "SELECT DISTINCT options FROM programs WHERE trim(options) != ''"},
        {"build log:",
         .sql = "SELECT 'program ' || id, length(CAST(log AS BLOB)) FROM programs WHERE log != ''"},
        {"device:", .sql = "SELECT DISTINCT name || ', with its properties' FROM devices"},
        {"command line:", .sql = "SELECT ifnull(command, 'left out') FROM session"},
        {"host name:", .sql = "SELECT ifnull(host, 'left out') FROM session"},
        {"environment:",
         .sql = "SELECT trim(replace(environment, char(10), ' ')) FROM session WHERE environment != ''"},
        {"data:", .lookup = lookup_data_size}};
    struct stat file = {0};
    stat(path, &file);
    text_plain(out, path, strlen(path), false);
    buffer_printf(out, " (%s) holds:\n", text_size(file.st_size).text);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        put_rows(out, "  ", extract,
                 PARTS[i].sql ? DATABASE_QUERY(&extract->database, PARTS[i].sql) : PARTS[i].lookup(extract),
                 PARTS[i].name);
    put_pieces(out, extraction, false);
    put_pieces(out, extraction, true);
    if (extraction->leftovers)
        buffer_printf(out, "  %-14s%s that nothing wrote are expected to keep the fill 0x%X\n",
                      "unwritten:", text_size(extraction->leftovers).text, FILL_FIRST);
    if (extraction->unused)
        buffer_printf(out, "  %-14s%s of the inputs make no difference, and hold the fill instead\n",
                      "unused:", text_size(extraction->unused).text);
    if (extraction->kept)
        buffer_printf(out, "The inputs may hold bytes that make no difference: %s.\n", extraction->kept);
    if (database_step(&extract->database, lookup_binary_sizes(extract)))
        buffer_puts(out, "A compiled program may hold its source and the folders that it was built in.\n");
}

void report_block(struct buffer *out, const struct buffer *text) {
    for (const char *at = buffer_text(text), *end; *at; at = end + (*end != 0)) {
        end = strchrnul(at, '\n');
        buffer_puts(out, end > at ? "    " : "");
        text_plain(out, at, end - at, false);
        buffer_puts(out, "\n");
    }
}

static void put_tolerance(struct buffer *out, const struct tolerance *tolerance) {
    struct buffer word = {0};
    buffer_puts(out, tolerance->exact ? " --exact" : "");
    if (tolerance->has_ulp)
        buffer_printf(out, " --ulp %" PRIu64, tolerance->ulp);
    if (tolerance->has_rtol)
        buffer_printf(out, " --rtol %.15g", tolerance->rtol);
    if (tolerance->has_atol)
        buffer_printf(out, " --atol %.15g", tolerance->atol);
    for (size_t i = 0; i < BUFFER_COUNT(&tolerance->types, struct type_override); i++) {
        const struct type_override *type = &BUFFER_ITEMS(&tolerance->types, struct type_override)[i];
        buffer_clear(&word);
        buffer_printf(&word, "%s=", type->target);
        element_print_type(&word, type->element);
        buffer_puts(out, " --type ");
        text_shell(out, buffer_text(&word));
    }
    buffer_free(&word);
}

void report_markdown(struct buffer *out, struct trace *extract, const char *path,
                     const struct checked_replay *replay, const struct tolerance *tolerance) {
    static const char *const TITLES[] = {[VERDICT_MATCH] = "An OpenCL reproducer",
                                         [VERDICT_INCOMPLETE] = "An OpenCL reproducer",
                                         [VERDICT_DIFFER] = "Wrong result from OpenCL",
                                         [VERDICT_HUNG] = "Hang in OpenCL",
                                         [VERDICT_CRASHED] = "Crash in OpenCL"};
    struct trace *tested = BUFFER_ITEMS(&replay->tested, struct pass)->results;
    struct trace *sides[] = {extract, tested};
    struct buffer text = {0}, file = {0};
    struct value device = value_number(database_integer(
        &extract->database, DATABASE_QUERY(&extract->database, "SELECT device FROM queues ORDER BY id"), 0));
    char *name = NULL;
    buffer_printf(out, "### %s\n\n", TITLES[judgement_verdict(replay->judgement)]);
    put_rows(out, "    ", extract,
             DATABASE_QUERY(&extract->database, "SELECT kernel || ', global size ' || global_size || ', "
                                                "local size ' || ifnull(local_size, 'auto')"
                                                " FROM launches GROUP BY 1 ORDER BY min(call_id) LIMIT 10"),
             "kernel:");
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        struct database *database = &sides[side]->database;
        static const char INFO[] = "SELECT value FROM device_info WHERE device = ? AND name = ?";
        char *driver =
            database_text(database, DATABASE_SQL(database, INFO, device, value_text("CL_DRIVER_VERSION")));
        char *version =
            database_text(database, DATABASE_SQL(database, INFO, device, value_text("CL_DEVICE_VERSION")));
        free(name);
        name = database_text(database, DATABASE_SQL(database, INFO, device, value_text("CL_DEVICE_NAME")));
        buffer_clear(&text);
        buffer_printf(&text, "%s, driver %s, %s", name ? name : "unknown", driver ? driver : "unknown",
                      version ? version : "unknown");
        put_line(out, "    ", side ? "tested on:" : "expected on:", buffer_text(&text));
        free(driver);
        free(version);
    }
    buffer_puts(out, "\nReplaying the attached trace with cltape " CLTAPE_VERSION " gives:\n\n");
    buffer_clear(&text);
    judgement_text(&text, replay->judgement);
    report_block(out, &text);
    buffer_puts(out, "\nTo reproduce it, or to turn it into a C program that needs only OpenCL:\n\n");
    buffer_puts(&file, *basename(path) == '-' ? "./" : "");
    text_shell(&file, basename(path));
    buffer_clear(&text);
    buffer_printf(&text, "cltape replay %s --device ", buffer_text(&file));
    text_shell(&text, name ? name : "0:0");
    put_tolerance(&text, tolerance);
    buffer_printf(&text, "\ncltape export %s --format c -o reproducer\n", buffer_text(&file));
    report_block(out, &text);
    buffer_free(&text);
    buffer_free(&file);
    free(name);
}
