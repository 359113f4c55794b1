#include "viewer/reports/findings.h"

#include "analysis/waivers.h"
#include "core/base/message.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* Warnings and notes of one rule that a terminal shows. */
enum { MOST_SHOWN = 3 };

const char *const finding_keys[FINDING_KEYS] = {
    "rule",       "severity", "call",     "other_call", "file",        "line",        "other_file",
    "other_line", "kernel",   "argument", "work_item",  "source_file", "source_line", "source_text",
    "memory",     "offset",   "bytes",    "count",      "message",     "fix"};

void finding_values(const struct finding *f, struct value values[FINDING_KEYS]) {
    struct value all[FINDING_KEYS] = {value_text(finding_rule_name(f->rule)),
                                      value_text(severity_name(f->severity)),
                                      value_id(f->call),
                                      value_id(f->other_call),
                                      value_text(f->place.file),
                                      value_id(f->place.line),
                                      value_text(f->other_place.file),
                                      value_id(f->other_place.line),
                                      value_text(f->kernel),
                                      f->has_argument ? value_number(f->argument) : VALUE_OF_NULL,
                                      value_text(*f->work_item ? f->work_item : NULL),
                                      value_text(f->source_file),
                                      value_id(f->source_line),
                                      value_text(f->source_text),
                                      value_id(f->memory),
                                      f->bytes ? value_number(f->offset) : VALUE_OF_NULL,
                                      value_id(f->bytes),
                                      value_number(f->count),
                                      value_of_buffer(&f->message),
                                      value_of_buffer(&f->fix)};
    memcpy(values, all, sizeof all);
}

static void put_text(struct buffer *out, const char *text) {
    text_plain(out, text, strlen(text), false);
}

static void put_call(struct buffer *out, uint64_t call, const struct call_place *place) {
    buffer_printf(out, "call %" PRIu64, call);
    if (place->file || place->module) {
        buffer_puts(out, place->file ? " at " : " in ");
        put_text(out, place->file ? place->file : place->function ? place->function : place->module);
    }
    if (place->file)
        buffer_printf(out, ":%" PRIu64, place->line);
}

static void put_finding(struct buffer *out, const struct finding *finding) {
    buffer_printf(out, "%s: %s, ", severity_name(finding->severity), finding_rule_name(finding->rule));
    put_call(out, finding->call, &finding->place);
    if (finding->count > 1)
        buffer_printf(out, ", %" PRIu64 " times", finding->count);
    buffer_puts(out, "\n  ");
    put_text(out, buffer_text(&finding->message));
    if (finding->source_line) {
        buffer_printf(out, "\n  line:  %s:%" PRIu64 ": ", finding->source_file, finding->source_line);
        put_text(out, finding->source_text);
    }
    if (*finding->work_item)
        buffer_printf(out, "\n  item:  %s", finding->work_item);
    if (finding->other_call) {
        buffer_puts(out, "\n  other: ");
        put_call(out, finding->other_call, &finding->other_place);
    }
    if (finding->bytes && finding->severity == SEVERITY_ERROR)
        buffer_printf(out, "\n  bytes: %" PRIu64 " to %" PRIu64, finding->offset,
                      finding->offset + finding->bytes - 1);
    buffer_puts(out, "\n  fix:   ");
    put_text(out, buffer_text(&finding->fix));
    buffer_puts(out, "\n");
}

static void put_remarks(struct buffer *out, const char *label, const struct remarks *remarks) {
    struct buffer line = {0};
    BUFFER_EACH (const struct remark, remark, &remarks->items) {
        buffer_clear(&line);
        remark_print(&line, remark);
        buffer_puts(out, label);
        put_text(out, buffer_text(&line));
        buffer_puts(out, "\n");
    }
    buffer_free(&line);
}

static void put_trace(struct buffer *out, const struct findings *findings) {
    size_t shown[FINDING_RULE_COUNT] = {0};
    EACH_FINDING (item, findings)
        if ((*item)->severity == SEVERITY_ERROR ||
            shown[(*item)->rule]++ < ((*item)->severity == SEVERITY_NOTE ? 1 : MOST_SHOWN))
            put_finding(out, *item);
    for (enum finding_rule rule = 0; rule < FINDING_RULE_COUNT; rule++) {
        size_t most = rule == FINDING_LEAK ? 1 : MOST_SHOWN;
        if (shown[rule] > most)
            buffer_printf(out, "and %zu more of %s, which --json lists\n", shown[rule] - most,
                          finding_rule_name(rule));
    }
    put_remarks(out, "unchecked: ", &findings->unchecked);
    put_remarks(out, "waived: ", &findings->waived);
    if (findings->settings) {
        buffer_puts(out, "settings: ");
        put_text(out, findings->settings);
        buffer_puts(out, "\n");
    }
    for (enum severity severity = 0; severity <= SEVERITY_NOTE; severity++) {
        size_t count = findings_count(findings, severity);
        buffer_printf(out, "%zu %s%s%s", count, severity_name(severity), count == 1 ? "" : "s",
                      severity < SEVERITY_NOTE ? ", " : "");
    }
    buffer_printf(out, remarks_total(&findings->waived) ? "; %" PRIu64 " waived\n" : "\n",
                  remarks_total(&findings->waived));
}

void findings_text(struct buffer *out, const struct traced_findings *traces, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (count > 1) {
            buffer_puts(out, i ? "\n" : "");
            put_text(out, traces[i].path);
            buffer_puts(out, ":\n");
        }
        put_trace(out, &traces[i].findings);
    }
    struct remarks unused = {0};
    waivers_list_unused(&unused, false);
    put_remarks(out, "note: ", &unused);
    remarks_free(&unused);
}

static void put_members(struct json out, const struct finding *finding, const char *path) {
    struct value values[FINDING_KEYS];
    finding_values(finding, values);
    json_open(out, NULL, '{');
    for (size_t i = 0; i < FINDING_KEYS; i++) {
        if (values[i].tag == VALUE_NUMBER)
            json_number(out, finding_keys[i], values[i].number);
        else if (values[i].tag == VALUE_BYTES && values[i].bytes == finding->work_item)
            json_item(out, finding_keys[i]), buffer_puts(out.out, finding->work_item);
        else if (values[i].tag == VALUE_BYTES)
            json_bytes(out, finding_keys[i], values[i].bytes, values[i].count);
        else
            json_null(out, finding_keys[i]);
    }
    json_text(out, "trace", path);
    json_close(out, '}');
}

void findings_json(struct json out, const struct traced_findings *traces, size_t count) {
    json_open(out, "findings", '[');
    for (int errors = 1; errors >= 0; errors--)
        for (const struct traced_findings *trace = traces; trace < traces + count; trace++)
            EACH_FINDING (item, &trace->findings)
                if (((*item)->severity == SEVERITY_ERROR) == errors)
                    put_members(out, *item, trace->path);
    json_close(out, ']');
    struct buffer line = {0};
    json_open(out, "unchecked", '[');
    for (const struct traced_findings *trace = traces; trace < traces + count; trace++) {
        BUFFER_EACH (const struct remark, remark, &trace->findings.unchecked.items) {
            buffer_clear(&line);
            buffer_printf(&line, "%s%s", count > 1 ? trace->path : "", count > 1 ? ": " : "");
            remark_print(&line, remark);
            json_text(out, NULL, buffer_text(&line));
        }
    }
    json_close(out, ']');
    buffer_free(&line);
    uint64_t waived = 0;
    struct remarks unused = {0};
    for (size_t i = 0; i < count; i++)
        waived += remarks_total(&traces[i].findings.waived);
    waivers_list_unused(&unused, false);
    json_number(out, "waived", waived);
    json_text(out, "settings", count ? traces->findings.settings : NULL);
    json_open(out, "unused_waivers", '[');
    BUFFER_EACH (const struct remark, remark, &unused.items)
        json_text(out, NULL, remark->text);
    json_close(out, ']');
    remarks_free(&unused);
}

void findings_print(const struct traced_findings *traces, size_t count, bool json, bool sarif) {
    struct buffer text = {0};
    struct json out = {&text, .spaced = true};
    if (json) {
        json_open(out, NULL, '{');
        findings_json(out, traces, count);
        json_close(out, '}');
        buffer_puts(&text, "\n");
    } else {
        (sarif ? findings_sarif : findings_text)(&text, traces, count);
    }
    if (text.failed)
        message_out_of_memory();
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

void findings_make_anonymous(struct traced_findings *traced) {
    struct findings *findings = &traced->findings;
    traced->path = basename(traced->path);
    findings->settings = findings->settings ? basename(findings->settings) : NULL;
    EACH_FINDING (item, findings) {
        char *paths[] = {(*item)->place.file, (*item)->place.module, (*item)->other_place.file,
                         (*item)->other_place.module};
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            if (paths[i])
                memmove(paths[i], basename(paths[i]), strlen(basename(paths[i])) + 1);
    }
}
