#include "viewer/reports/suite.h"

#include "analysis/settings_file.h"
#include "core/base/json.h"
#include "core/base/text.h"

#include <inttypes.h>

struct sums {
    size_t count, by_status[EXIT_INCOMPLETE + 1];
    uint64_t waived;
    double seconds;
    const char *verdict;
};

static struct sums add_up(const struct buffer *entries) {
    struct sums sums = {.verdict = "match"};
    int worst = 0;
    EACH_ENTRY (entry, entries) {
        sums.count++;
        sums.by_status[entry->outcome.status]++;
        sums.waived += entry->outcome.waived;
        sums.seconds += entry->seconds;
        if (entry->outcome.rank > worst) {
            worst = entry->outcome.rank;
            sums.verdict = entry->outcome.verdict;
        }
    }
    return sums;
}

static void put_plain(struct buffer *out, const char *text) {
    text_plain(out, text, strlen(text), false);
}

void suite_line(struct buffer *out, const struct suite_entry *entry) {
    buffer_printf(out, "%-11s", entry->outcome.verdict);
    put_plain(out, entry->path);
    if (entry->outcome.waived)
        buffer_printf(out, " (%" PRIu64 " waived)", entry->outcome.waived);
    buffer_puts(out, *entry->outcome.line ? ": " : "");
    put_plain(out, entry->outcome.line);
    buffer_puts(out, "\n");
}

void suite_total(struct buffer *out, const struct buffer *entries, const struct remarks *notes) {
    struct sums sums = add_up(entries);
    buffer_puts(out, "\n");
    for (const struct settings_file *file = NULL; (file = settings_file_next(file));) {
        buffer_puts(out, "settings:  ");
        put_plain(out, file->path);
        buffer_puts(out, "\n");
    }
    BUFFER_EACH (const struct remark, note, &notes->items) {
        buffer_puts(out, "note:      ");
        put_plain(out, note->text);
        buffer_puts(out, "\n");
    }
    buffer_printf(out,
                  "traces:    %zu: %zu passed, %zu failed, %zu incomplete, %zu not replayed\nverdict:   %s",
                  sums.count, sums.by_status[EXIT_MATCH], sums.by_status[EXIT_DIFFER],
                  sums.by_status[EXIT_INCOMPLETE], sums.by_status[EXIT_TROUBLE], sums.verdict);
    buffer_printf(out, sums.waived ? ", with %" PRIu64 " waived\n" : "\n", sums.waived);
}

void suite_json(struct buffer *text, const struct buffer *entries, const struct remarks *notes) {
    struct json out = {text, .spaced = true};
    struct sums sums = add_up(entries);
    json_open(out, NULL, '{');
    json_text(out, "verdict", sums.verdict);
    json_number(out, "waived", sums.waived);
    json_open(out, "unused_waivers", '[');
    BUFFER_EACH (const struct remark, note, &notes->items)
        json_text(out, NULL, note->text);
    json_close(out, ']');
    json_open(out, "traces", '[');
    EACH_ENTRY (entry, entries) {
        json_open(out, NULL, '{');
        json_text(out, "trace", entry->path);
        if (entry->json.size) { /* the members of its own report follow */
            buffer_puts(text, ", ");
            buffer_append(text, entry->json.data + 1, strrchr(entry->json.data, '}') - entry->json.data - 1);
        } else {
            json_text(out, "verdict", entry->outcome.verdict);
            json_text(out, "message", buffer_text(&entry->text));
            json_number(out, "waived", entry->outcome.waived);
        }
        json_close(out, '}');
    }
    buffer_puts(text, "]}\n");
}

/* XML has no place for control characters, nor for U+FFFE and U+FFFF. */
static void put_xml(struct buffer *out, const char *text, bool lines) {
    struct buffer plain = {0};
    text_plain(&plain, text, strlen(text), lines);
    for (const char *at = buffer_text(&plain); *at; at++) {
        if (!strncmp(at, "\xEF\xBF\xBE", 3) || !strncmp(at, "\xEF\xBF\xBF", 3))
            buffer_puts(out, "?"), at += 2;
        else
            buffer_printf(out, strchr("<>&\"'", *at) ? "&#%d;" : "%c", *at);
    }
    buffer_free(&plain);
}

void suite_junit(struct buffer *out, const struct buffer *entries) {
    struct sums sums = add_up(entries);
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"cltape "
                  "replay\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\" time=\"%.3f\">\n",
                  sums.count, sums.by_status[EXIT_DIFFER],
                  sums.by_status[EXIT_TROUBLE] + sums.by_status[EXIT_INCOMPLETE], sums.seconds);
    EACH_ENTRY (entry, entries) {
        const char *tag = entry->outcome.status == EXIT_MATCH    ? "system-out"
                          : entry->outcome.status == EXIT_DIFFER ? "failure"
                                                                 : "error";
        buffer_puts(out, "<testcase classname=\"replay\" name=\"");
        put_xml(out, entry->path, false);
        buffer_printf(out, "\" time=\"%.3f\"><%s", entry->seconds, tag);
        if (entry->outcome.status != EXIT_MATCH) {
            buffer_printf(out, " type=\"%s\" message=\"", entry->outcome.verdict);
            put_xml(out, entry->outcome.line, false);
            buffer_puts(out, "\"");
        }
        buffer_puts(out, ">");
        put_xml(out, buffer_text(&entry->text), true);
        buffer_printf(out, "</%s></testcase>\n", tag);
    }
    buffer_puts(out, "</testsuite>\n</testsuites>\n");
}
