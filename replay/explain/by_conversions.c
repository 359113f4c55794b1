/* A float that is converted to an integer type that cannot hold it. */
#include "replay/explain/inquiry.h"
#include "replay/explain/trial.h"

#include "core/base/scratch.h"
#include "viewer/export/folder.h"

#include <stdlib.h>

struct copying {
    const struct changes *changes;
    struct folder folder;
};

static bool copy_edited(void *context, const struct sources *sources) {
    const struct copying *copying = context;
    for (size_t i = 0; i < sources->count; i++)
        if (changes_edit_file(copying->changes, &sources->files[i], copying->folder.error))
            folder_put(&copying->folder, sources->files[i].name, sources->files[i].text.data,
                       sources->files[i].text.size);
    return true;
}

/* Gives a side a folder with the rewritten sources. Returns whether they have any such conversion. */
static bool rewrite(struct inquiry *inquiry, struct changes *changes) {
    struct database *database = &inquiry->trace->database;
    struct error error = {0};
    struct buffer builds = {0}, answer = {0}, lists = {0};
    struct copying copying = {changes, {scratch_subfolder(&error), inquiry->trace, &error}};
    if (!copying.folder.path)
        return false;
    sqlite3_stmt *launched =
        DATABASE_SQL(database, "SELECT DISTINCT program FROM launches WHERE ? IN (0, call_id) LIMIT 32",
                     value_number(inquiry->is_launch_exact ? inquiry->explanation.launch : 0));
    while (database_step(database, launched))
        buffer_append(&builds, &(uint64_t){sqlite3_column_int64(launched, 0)}, sizeof(uint64_t));
    BUFFER_EACH (const uint64_t, build, &builds)
        parsing_ask(database,
                    &(struct parser_task){REQUEST_SATURATE, *build, "", .change = changes_of_source(changes)},
                    &answer, &(struct error){0});

    if (changes->sources)
        sources_each(database, copy_edited, &copying);
    struct value rows = value_of_buffer(&answer), row[4];
    while (values_take_row(&rows, row, COUNT_OF(row), &lists)) {
        char *name = value_strdup(&row[1]);
        if (!strchr(name, '/'))
            folder_put(&copying.folder, name, row[2].bytes, value_size(&row[2]));
        free(name);
    }
    bool found = answer.size && !error_is_set(&error);
    changes->sources = copying.folder.path;
    buffer_free(&builds);
    buffer_free(&answer);
    buffer_free(&lists);
    return found;
}

bool by_conversions(struct inquiry *inquiry) {
    if (inquiry->failed_build)
        return false;
    struct trial trial;
    trial_start(&trial, inquiry);
    bool has_any = rewrite(inquiry, &trial.changes[TESTED]);
    has_any |= inquiry->against && rewrite(inquiry, &trial.changes[REFERENCE]);
    if (has_any)
        trial_run(&trial, inquiry);
    else
        trial.note = "the source shows none";
    return trial_end(&trial, inquiry, "saturating_conversions",
                     "make each conversion of a float to an integer saturate") &&
           inquiry_conclude(inquiry, "conversion_overflow", BLAME_PROGRAM,
                            "Use convert_TYPE_sat(), or clamp the value first.",
                            "A float is converted to an integer type that cannot hold it, and each device "
                            "gives what it likes.");
}
