#include "replay/explain/bug_report.h"

#include "replay/extract/report.h"
#include "schema/anonymous.h"
#include "viewer/export/export.h"
#include "viewer/export/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define EXTRACT "extract.cltape"

static bool write_program(const struct folder *folder, struct trace *extract) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/reproducer", folder->path);
    bool written = (mkdir(buffer_text(&path), 0777) == 0 ||
                    error_set(folder->error, "cannot make %s: %s", path.data, strerror(errno))) &&
                   export_c(extract, buffer_text(&path), folder->error);
    buffer_free(&path);
    return written;
}

/* The extract expects the reference's outputs. */
static void write_extract(struct inquiry *inquiry, const struct folder *folder, struct buffer *text) {
    struct pass_settings reference = pass_reference_settings(&inquiry->request.settings, inquiry->against);
    struct extraction extraction = {reference, inquiry->request.settings.devices,
                                    .replayed_outputs = inquiry->against};
    uint64_t launch = inquiry->explanation.launch;
    if (!inquiry->against) {
        extraction.settings.devices = inquiry->request.settings.devices;
        extraction.settings.changes = inquiry->cure;
    }
    struct error lack = {0};
    struct buffer packed = {0};
    struct checked_replay replay = {0};
    struct checked_replay_request check = {inquiry->request.settings,
                                           .tolerance = inquiry->request.tolerance};
    char *path = extraction_run(&extraction, inquiry->trace, (struct call_range){launch, launch}, &lack);
    struct trace *extract = path ? trace_open(path, &lack) : NULL;
    buffer_printf(&packed, "%s/" EXTRACT, folder->path);
    check.settings.trace = path;
    check.settings.timings = check.settings.quiet = true;
    if (!extract) {
        message_note("the report has no extract: %s", lack.text);
    } else {
        folder_put(folder, EXTRACT, "", 0);
        if (store_pack(path, buffer_text(&packed), 0, folder->error) && write_program(folder, extract) &&
            checked_replay_run(&check, extract, &replay))
            report_markdown(text, extract, EXTRACT, &replay, &check.tolerance);
    }
    checked_replay_free(&replay);
    trace_close(extract);
    extraction_free(&extraction);
    buffer_free(&reference.devices);
    buffer_free(&packed);
    free(path);
}

bool bug_report_write(struct inquiry *inquiry, const char *path, bool anonymous, struct error *error) {
    struct folder folder = {path, inquiry->trace, error};
    struct buffer text = {0}, explained = {0};
    if (anonymous) {
        anonymous_read(inquiry->trace);
        findings_make_anonymous(&inquiry->explanation.traced);
    }
    if (inquiry->explanation.launch)
        write_extract(inquiry, &folder, &text);
    buffer_printf(&text, "%s### What `cltape explain` found\n\n", text.size ? "\n" : "");
    explanation_text(&explained, &inquiry->explanation);
    report_block(&text, &explained);
    folder_put(&folder, "report.md", text.data, text.size);
    buffer_free(&text);
    buffer_free(&explained);
    return !error_is_set(error);
}
