#include "viewer/reports/explanation.h"

#include "core/base/text.h"
#include "viewer/reports/grid.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const BLAMES[] = {NULL, "program", "driver", "nobody", "unknown"};
static const char *const OUTCOMES[] = {"removes", "remains", "not_run"};

static void put_line(struct buffer *out, const char *title, const char *text) {
    buffer_puts(out, title);
    text_plain(out, text, strlen(text), false);
    buffer_puts(out, "\n");
}

static void put_experiments(struct buffer *out, const struct explanation *explanation) {
    static const char *const TEXTS[] = {"removes it", "remains", "not run"};
    struct grid grid = {.margin = "  "};
    BUFFER_EACH (const struct experiment, experiment, &explanation->experiments) {
        struct buffer change = {0};
        buffer_printf(&change, experiment->note ? "%s (%s)" : "%s", experiment->change, experiment->note);
        const char *cells[] = {TEXTS[experiment->outcome], buffer_text(&change)};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            grid_cell(&grid, i, cells[i], strlen(cells[i]), GRID_PLAIN, false);
        buffer_free(&change);
    }
    buffer_puts(out, "Experiments on the difference\n");
    grid_flush(&grid, out);
    buffer_puts(out, "\n");
    grid_free(&grid);
}

void explanation_text(struct buffer *out, const struct explanation *e) {
    const struct findings *findings = &e->traced.findings;
    if (e->judgement) {
        put_line(out, "Tested:    ", e->judgement->outcome.devices[TESTED]);
        put_line(out, "Reference: ", e->judgement->outcome.devices[REFERENCE]);
    }
    buffer_printf(out, "Verdict:   %s\n\n", verdict_name(e->verdict));
    if (findings->items.size || findings->settings || remarks_count(&findings->unchecked)) {
        findings_text(out, &e->traced, 1);
        buffer_puts(out, "\n");
    }
    if (e->experiments.size)
        put_experiments(out, e);
    if (e->watched) {
        watched_parting_text(out, e->watched);
        buffer_puts(out, "\n");
    }
    if (e->cause)
        buffer_printf(out, "Cause: %s\nBlame: %s%s\n", e->cause, e->blame <= BLAME_DRIVER ? "the " : "",
                      BLAMES[e->blame]);
    if (e->kernel) {
        buffer_printf(out, "Where: launch %" PRIu64 " of ", e->launch);
        put_line(out, "", e->kernel);
    }
    if (e->line.number) {
        buffer_printf(out, "       %s:%" PRIu64 ": ", e->line.file, e->line.number);
        put_line(out, "", e->line.text);
    }
    put_line(out, e->cause ? "Why:   " : "", buffer_text(&e->message));
    if (e->fix.size)
        put_line(out, "Next:  ", buffer_text(&e->fix));
}

void explanation_json(struct buffer *text, const struct explanation *e) {
    struct json out = {text, .spaced = true};
    json_open(out, NULL, '{');
    json_text(out, "verdict", verdict_name(e->verdict));
    json_text(out, "cause", e->cause);
    json_text(out, "blame", BLAMES[e->blame]);
    json_optional(out, "launch", e->launch, e->launch);
    json_text(out, "kernel", e->kernel);
    json_text(out, "source_file", e->line.number ? e->line.file : NULL);
    json_optional(out, "source_line", e->line.number, e->line.number);
    json_text(out, "source_text", e->line.number ? e->line.text : NULL);
    json_text(out, "message", buffer_text(&e->message));
    json_text(out, "fix", e->fix.size ? e->fix.data : NULL);
    findings_json(out, &e->traced, 1);
    json_open(out, "experiments", '[');
    BUFFER_EACH (const struct experiment, experiment, &e->experiments) {
        json_open(out, NULL, '{');
        json_text(out, "name", experiment->name);
        json_text(out, "change", experiment->change);
        json_text(out, "outcome", OUTCOMES[experiment->outcome]);
        json_text(out, "note", experiment->note);
        json_close(out, '}');
    }
    json_close(out, ']');
    watched_parting_json(out, "first_difference", e->watched ? e->watched : &(struct watched){0});
    json_close(out, '}');
    buffer_puts(text, "\n");
}

void explanation_free(struct explanation *explanation) {
    BUFFER_EACH (struct experiment, experiment, &explanation->experiments)
        free(experiment->change);
    buffer_free(&explanation->experiments);
    buffer_free(&explanation->message);
    buffer_free(&explanation->fix);
    findings_free(&explanation->traced.findings);
    free(explanation->kernel);
}
