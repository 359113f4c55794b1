#include "viewer/reports/findings.h"

#include <ctype.h>
#include <inttypes.h>

static void put_message(struct json out, const char *key, const char *text) {
    json_open(out, key, '{');
    json_text(out, "text", text);
    json_close(out, '}');
}

static void put_uri(struct json out, const char *path) {
    struct buffer uri = {0};
    buffer_puts(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_printf(&uri, (isascii(*at) && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_text(out, "uri", buffer_text(&uri));
    buffer_free(&uri);
}

/* A call with no source line lies in the trace. */
static void put_location(struct json out, const char *key, uint64_t call, const struct call_place *place,
                         const char *trace) {
    struct buffer name = {0};
    buffer_printf(&name, "call %" PRIu64, call);
    json_open(out, key, '[');
    json_open(out, NULL, '{');
    put_message(out, "message", buffer_text(&name));
    json_open(out, "physicalLocation", '{');
    json_open(out, "artifactLocation", '{');
    put_uri(out, place->file ? place->file : trace);
    json_close(out, '}');
    if (place->file && place->line) {
        json_open(out, "region", '{');
        json_number(out, "startLine", place->line);
        json_close(out, '}');
    }
    json_close(out, '}');
    json_close(out, '}');
    json_close(out, ']');
    buffer_free(&name);
}

static void put_result(struct json out, const struct finding *finding, const char *trace) {
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", buffer_text(&finding->message), buffer_text(&finding->fix));
    json_open(out, NULL, '{');
    json_text(out, "ruleId", finding_rule_name(finding->rule));
    json_number(out, "ruleIndex", finding->rule);
    json_text(out, "level", severity_name(finding->severity));
    put_message(out, "message", buffer_text(&text));
    json_number(out, "occurrenceCount", finding->count);
    put_location(out, "locations", finding->call, &finding->place, trace);
    if (finding->other_call)
        put_location(out, "relatedLocations", finding->other_call, &finding->other_place, trace);
    json_close(out, '}');
    buffer_free(&text);
}

static void put_tool(struct json out) {
    json_open(out, "tool", '{');
    json_open(out, "driver", '{');
    json_text(out, "name", "cltape");
    json_text(out, "version", CLTAPE_VERSION);
    json_open(out, "rules", '[');
    for (enum finding_rule rule = 0; rule < FINDING_RULE_COUNT; rule++) {
        json_open(out, NULL, '{');
        json_text(out, "id", finding_rule_name(rule));
        put_message(out, "shortDescription", finding_rule_summary(rule));
        json_close(out, '}');
    }
    json_close(out, ']');
    json_close(out, '}');
    json_close(out, '}');
}

void findings_sarif(struct buffer *text, const struct traced_findings *traces, size_t count) {
    struct json out = {text, .spaced = true};
    json_open(out, NULL, '{');
    json_text(out, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_text(out, "version", "2.1.0");
    json_open(out, "runs", '[');
    json_open(out, NULL, '{');
    put_tool(out);
    json_open(out, "results", '[');
    for (const struct traced_findings *trace = traces; trace < traces + count; trace++)
        EACH_FINDING (item, &trace->findings)
            put_result(out, *item, trace->path);
    json_close(out, ']');
    json_close(out, '}');
    json_close(out, ']');
    json_close(out, '}');
    buffer_puts(text, "\n");
}
