#include "replay/extract/report.h"

#include "schema/lookup.h"
#include "viewer/reports/judgement_text.h"
#include "viewer/reports/revealed.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LISTED = 40 };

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
        revealed_line(out, "  ", after ? "expected:" : "input:", buffer_text(&text));
    }
    if (count > MOST_LISTED)
        buffer_printf(out, "  %-14sand %zu more, which the `marks` view lists\n", "", count - MOST_LISTED);
    buffer_free(&text);
}

void report_contents(struct buffer *out, const struct extraction *extraction, struct trace *extract,
                     const char *path) {
    revealed_list(out, extract, path);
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
    revealed_rows(out, "    ", extract,
                  DATABASE_QUERY(&extract->database,
                                 "SELECT kernel || ', global size ' || global_size || ', "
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
        revealed_line(out, "    ", side ? "tested on:" : "expected on:", buffer_text(&text));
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
