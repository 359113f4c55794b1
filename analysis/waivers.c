#include "analysis/waivers.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "schema/lookup.h"

static bool matches(const char *pattern, const char *text, int flags) {
    return !pattern || (text && !fnmatch(pattern, text, flags | FNM_EXTMATCH));
}

/* By its file's name, with or without the ending, or by its path. */
static bool is_for_trace(const struct waiver *waiver, const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return matches(waiver->trace, name, 0) || matches(waiver->trace, path, 0) ||
           (dot && matches(waiver->trace, strndupa(name, dot - name), 0));
}

static bool is_for(const struct waiver *waiver, const struct waivers *waivers) {
    return is_for_trace(waiver, waivers->trace) && matches(waiver->device, waivers->device, FNM_CASEFOLD);
}

const struct waiver *waivers_find(const struct waivers *waivers, const char *kernel, const char *rule) {
    if (!waivers->file)
        return NULL;
    BUFFER_EACH (const struct waiver, waiver, &waivers->file->waivers)
        if (is_for(waiver, waivers) && matches(waiver->kernel, kernel, 0) &&
            matches(waiver->rule, rule, FNM_CASEFOLD))
            return waiver;
    return NULL;
}

bool waivers_name_kernel(const struct waivers *waivers) {
    if (!waivers->file)
        return false;
    BUFFER_EACH (const struct waiver, waiver, &waivers->file->waivers)
        if (waiver->kernel && is_for(waiver, waivers))
            return true;
    return false;
}

static struct buffer line_of(const struct waiver *waiver) {
    struct buffer line = {0};
    buffer_printf(&line, "%s: %s", waiver->name, buffer_text(&waiver->reason));
    return line;
}

void waivers_count(struct remarks *waived, const struct waiver *waiver, uint64_t call) {
    struct buffer line = line_of(waiver);
    remarks_add(waived, buffer_text(&line), call);
    buffer_free(&line);
}

static bool names_finding(const struct waiver *waiver) {
    for (enum finding_rule rule = 0; waiver->rule && rule < FINDING_RULE_COUNT; rule++)
        if (matches(waiver->rule, finding_rule_name(rule), FNM_CASEFOLD))
            return true;
    return false;
}

void waivers_settle(const struct waivers *waivers, const struct remarks *waived, bool is_of_findings) {
    if (!waivers->file)
        return;
    BUFFER_EACH (const struct waiver, waiver, &waivers->file->waivers) {
        struct buffer line = line_of(waiver);
        bool is_in_play =
            names_finding(waiver) == is_of_findings && matches(waiver->device, waivers->device, FNM_CASEFOLD);
        if (is_in_play)
            waiver->use->has_met_device = true;
        if (is_in_play && is_for_trace(waiver, waivers->trace))
            waiver->use->could_apply = true;
        if (remarks_has(waived, buffer_text(&line)))
            waiver->use->has_applied = true;
        buffer_free(&line);
    }
}

void waivers_apply(struct waivers waivers, struct trace *trace, struct findings *findings) {
    if (!waivers.file)
        return;
    char *recorded = lookup_recorded_devices(trace);
    size_t kept = 0;
    waivers.device = waivers.device ? waivers.device : recorded;
    findings->settings = waivers.file->path;
    EACH_FINDING (item, findings) {
        const struct waiver *waiver =
            waivers_find(&waivers, (*item)->kernel, finding_rule_name((*item)->rule));
        if (waiver)
            waivers_count(&findings->waived, waiver, (*item)->call);
        else
            BUFFER_ITEMS(&findings->items, struct finding *)[kept++] = *item;
    }
    findings->items.size = kept * sizeof(struct finding *);
    waivers_settle(&waivers, &findings->waived, true);
    free(recorded);
}

void waivers_list_unused(struct remarks *unused, bool is_whole_suite) {
    for (const struct settings_file *file = NULL; (file = settings_file_next(file));)
        BUFFER_EACH (const struct waiver, waiver, &file->waivers)
            if (waiver->use && !waiver->use->has_applied &&
                (is_whole_suite ? waiver->use->has_met_device : waiver->use->could_apply))
                remarks_printf(unused, "the waiver %s (%s, line %d) no longer applies", waiver->name,
                               basename(file->path), waiver->line);
}
