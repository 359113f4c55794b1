#include "viewer/page/page.h"

#include "analysis/compare/diff.h"
#include "analysis/lint/lint.h"
#include "core/base/text.h"
#include "schema/anonymous.h"
#include "schema/conclusions.h"
#include "schema/lookup.h"
#include "viewer/page/timeline.h"
#include "viewer/reports/findings.h"
#include "viewer/reports/judgement_text.h"
#include "viewer/reports/summary.h"
#include "viewer/reports/wasted_copies.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

extern const char page_html[];
static const char DATA_PLACE[] = "@DATA@";

/* The most bytes that each part of a page takes. The traces share them equally, but for the sources, which
 * are stored once for all. Together they stay under 15 MB. */
enum {
    FOR_TIMELINE_AND_TABLES = 12500000, /* the timeline gets what the tables leave */
    FOR_PREVIEWS = 1000000,
    FOR_SOURCES = 900000,
    FOR_MEMORY = 600000,
    FOR_PROGRAMS = 300000,
    FOR_EACH_OTHER_TABLE = 60000,
    LEAST_SHARE = 1500
};

struct page {
    struct page_data data;
    struct json json; /* writes to `data` */
    size_t count, for_sources;
    uint64_t differing_call;
    bool anonymous;
};

static const struct {
    const char *key, *sql;
    size_t allowance;
} TABLES[] = {
    {"devices", "SELECT * FROM devices ORDER BY id NOT IN (SELECT device FROM queues), id",
     FOR_EACH_OTHER_TABLE},
    {"kernels", "SELECT name, program, file, line FROM kernels WHERE line", FOR_EACH_OTHER_TABLE},
    {"queues", "SELECT id, device FROM queues", FOR_EACH_OTHER_TABLE},
    {"memory",
     "SELECT m.*, uploaded, downloaded, wasted FROM memory m LEFT JOIN ("
     "  SELECT memory, total(iif(direction = 'to_device', bytes, 0)) AS uploaded,"
     "         total(iif(direction = 'from_device', bytes, 0)) AS downloaded, total(wasted_bytes) AS wasted"
     "  FROM copies GROUP BY memory) ON memory = m.id ORDER BY bytes DESC, id",
     FOR_MEMORY},

};

/* Among hundreds of traces, each still gets the first rows of its tables. */
static size_t share(const struct page *page, size_t bytes) {
    return MAX(bytes / page->count, LEAST_SHARE);
}

/* Text that one of the reports printed. */
struct printed {
    FILE *stream;
    char *text;
    size_t size;
};

static bool begin_printing(struct printed *printed, struct error *error) {
    printed->stream = open_memstream(&printed->text, &printed->size);
    return printed->stream || error_set(error, "out of memory");
}

static void add_printed(struct page *page, const char *key, struct printed *printed, struct trace *trace) {
    fclose(printed->stream);
    data_report(page->json, key, &trace->database, printed->text, share(page, FOR_EACH_OTHER_TABLE));
    free(printed->text);
}

static struct trace *open_trace(const struct page *page, const char *path, struct error *error) {
    struct trace *trace = conclusions_open(path, error);
    if (trace && page->anonymous)
        anonymous_read(trace);
    return trace;
}

static void add_reports(struct page *page, const char *name, struct trace *trace) {
    struct error *error = &trace->database.error;
    struct printed printed;
    if (begin_printing(&printed, error)) {
        summary_print_json(trace, name, printed.stream);
        add_printed(page, "summary", &printed, trace);
    }
    if (begin_printing(&printed, error)) {
        wasted_copies_print(trace, printed.stream, true, &(struct error){0});
        add_printed(page, "waste", &printed, trace);
    }
}

static void add_findings(struct page *page, const char *name, struct trace *trace) {
    struct traced_findings traced = {.path = name};
    struct buffer report = {0};
    struct json out = json_compact(&report);
    lint_trace(&traced.findings, trace, &(struct lint_request){0});
    json_open(out, NULL, '{');
    findings_json(out, &traced, 1);
    json_close(out, '}');
    data_report(page->json, "lint", &trace->database, buffer_text(&report),
                share(page, FOR_EACH_OTHER_TABLE));
    findings_free(&traced.findings);
    buffer_free(&report);
}

static void add_sources(struct page *page, struct database *database) {
    struct json json = page->json;
    struct buffer note = {0};
    sqlite3_stmt *row =
        DATABASE_QUERY(database, "SELECT id, NULL, source FROM programs WHERE source IS NOT NULL"
                                 " UNION ALL SELECT program, path, source FROM includes");
    json_open(json, "sources", '[');
    size_t start = json.out->size;
    while (json.out->size - start < share(page, FOR_EACH_OTHER_TABLE) && database_step(database, row)) {
        struct value text = database_column(row, 2);
        json_quote(&note, text.bytes, value_size(&text));
        json_open(json, NULL, '{');
        data_number(json, "program", sqlite3_column_double(row, 0));
        data_text(json, "path", (const char *)sqlite3_column_text(row, 1));
        data_number(json, "text", (double)data_note(&page->data, &note, &page->for_sources));
        json_close(json, '}');
    }
    json_close(json, ']');
    buffer_free(&note);
}

static bool add_trace(struct page *page, char *path, struct error *error) {
    struct trace *trace = open_trace(page, path, error);
    if (!trace)
        return false;
    const char *name = page->anonymous ? basename(path) : path;
    struct database *database = &trace->database;
    struct json json = page->json;
    size_t start = json.out->size, room = share(page, FOR_TIMELINE_AND_TABLES);
    json_open(json, NULL, '{');
    data_text(json, "file", name);
    json_signed(json, "startUnixNs", trace_integer(trace, "start_unix_ns", 0));
    int64_t status = trace_integer(trace, "exit_status", 0);
    data_text(json, "signal",
              status > 128 && status <= 128 + SIGRTMAX ? text_signal((int)status - 128).text : NULL);
    add_reports(page, name, trace);
    add_findings(page, name, trace);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        data_rows(json, TABLES[i].key, database, DATABASE_QUERY(database, TABLES[i].sql),
                  share(page, TABLES[i].allowance));
    data_rows(json, "programs", database, lookup_builds(trace), share(page, FOR_PROGRAMS));
    add_sources(page, database);
    struct previews previews = {0};
    timeline_write(&page->data, trace, &previews, room - MIN(json.out->size - start, room / 2));
    previews_write(&previews, &page->data, trace, page->differing_call, share(page, FOR_PREVIEWS));
    json_close(json, '}');

    bool sound = trace_ok(trace, error);
    trace_close(trace);
    return sound;
}

static void add_map(struct json json, const struct difference_map *map) {
    struct buffer packed = {0};
    for (size_t i = 0; i < map->columns * map->rows; i++)
        data_pack(&packed, map->cells[i]);
    json_open(json, "map", '{');
    json_text(json, "cells", buffer_text(&packed));
    json_number(json, "width", map->width);
    json_number(json, "height", map->height);
    json_number(json, "side", map->side);
    json_close(json, '}');
    buffer_free(&packed);
}

static void add_difference(struct page *page, struct trace *a, struct trace *b,
                           const struct tolerance *tolerance, struct error *error) {
    struct judgement *judgement = judgement_new();
    struct printed printed;
    if (diff_compare(judgement, a, b, DIFF_BY_COMMANDS, tolerance, error) &&
        begin_printing(&printed, error)) {
        judgement_print(judgement, printed.stream, true);
        add_printed(page, "difference", &printed, a);
        const struct difference *first = judgement_first_difference(judgement);
        if (first && first->deviation.count) {
            page->differing_call = first->call;
            add_map(page->json, &first->map);
        }
        trace_ok(a, error);
    }
    judgement_free(judgement);
}

static void compare(struct page *page, char *const *paths, const struct tolerance *tolerance,
                    struct error *error) {
    struct trace *a = open_trace(page, paths[0], error), *b = a ? open_trace(page, paths[1], error) : NULL;
    int64_t rank = b ? trace_integer(a, "rank", -1) : -1, other = b ? trace_integer(b, "rank", -1) : -1;
    if (b && (rank == other || rank < 0 || other < 0))
        add_difference(page, a, b, tolerance, error);
    trace_close(a);
    trace_close(b);
}

static bool write_page(char *const *paths, size_t count, const struct tolerance *tolerance, bool anonymous,
                       const char *answer, FILE *out, struct error *error) {
    struct page page = {.count = count, .anonymous = anonymous, .for_sources = FOR_SOURCES};
    struct json json = page.json = json_compact(&page.data.json);
    json_open(json, NULL, '{');
    json_text(json, "version", CLTAPE_VERSION);
    if (answer) {
        json_item(json, "answer");
        buffer_append(json.out, answer, strrchr(answer, '}') + 1 - answer);
    }
    if (count == 2)
        compare(&page, paths, tolerance, error);
    json_open(json, "traces", '[');
    for (size_t i = 0; i < count && !error_is_set(error); i++)
        add_trace(&page, paths[i], error);
    json_close(json, ']');
    json_open(json, "notes", '[');
    json_null(json, NULL);
    buffer_append(json.out, page.data.notes.data, page.data.notes.size);
    json_close(json, ']');
    json_close(json, '}');
    if (json.out->failed || page.data.notes.failed)
        error_set(error, "out of memory");
    const char *place = strstr(page_html, DATA_PLACE);
    if (!error_is_set(error))
        fprintf(out, "%.*s%s%s", (int)(place - page_html), page_html, buffer_text(json.out),
                place + strlen(DATA_PLACE));
    data_free(&page.data);
    return !error_is_set(error);
}

bool page_write(char *const *paths, size_t count, const struct tolerance *tolerance, bool anonymous,
                FILE *out, struct error *error) {
    return write_page(paths, count, tolerance, anonymous, NULL, out, error);
}

bool page_write_answer(const char *path, const char *answer, FILE *out, struct error *error) {
    return write_page((char *[]){(char *)path}, 1, NULL, true, answer, out, error);
}
