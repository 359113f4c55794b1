#include "viewer/reports/judgement_json.h"
#include "analysis/compare/kernel_times.h"
#include "core/base/json.h"

#include <inttypes.h>
#include <math.h>

/* An array of the remarks of one or two lists. */
static void put_remarks(struct json out, const char *key, const struct remarks *first,
                        const struct remarks *second) {
    struct buffer line = {0};
    const struct remarks *lists[] = {first, second, NULL};
    json_open(out, key, '[');
    for (const struct remarks **list = lists; *list; list++) {
        for (size_t i = 0; i < remarks_count(*list); i++) {
            buffer_clear(&line);
            remark_print(&line, &BUFFER_ITEMS(&(*list)->items, struct remark)[i]);
            json_text(out, NULL, buffer_text(&line));
        }
    }
    json_close(out, ']');
    buffer_free(&line);
}

/* As text, since JSON has no NaN and its readers round 64-bit integers. */
static void put_lane(struct json out, const char *key, struct element element, const void *bytes) {
    struct buffer text = {0};
    element_print(&text, element, bytes);
    json_text(out, key, buffer_text(&text));
    buffer_free(&text);
}

static void put_sample(struct json out, const struct difference *difference, size_t index) {
    const struct memory *memory = &difference->memory;
    const struct sample *sample = &difference->deviation.samples[index];
    struct buffer place = {0};
    buffer_printf(&place, "%s[%" PRIu64 "]%s", difference->argument_name ? difference->argument_name : "",
                  sample->index, difference->places[index]);
    json_text(out, "place", buffer_text(&place));
    buffer_free(&place);
    uint64_t coordinates[3];
    int dimensions = memory_coordinates(memory, sample->offset, coordinates);
    json_number(out, "offset", sample->offset);
    json_number(out, "element", sample->index);
    json_number(out, "lane", sample->lane);
    if (dimensions) {
        json_open(out, "coordinates", '[');
        for (int i = 0; i < dimensions; i++)
            json_number(out, NULL, coordinates[i]);
        json_close(out, ']');
    }
    put_lane(out, "reference", sample->element, sample->reference);
    put_lane(out, "tested", sample->element, sample->tested);
}

static void put_deviation(struct json out, const struct difference *difference) {
    const struct deviation *deviation = &difference->deviation;
    put_sample(out, difference, 0);
    struct buffer type = {0};
    element_print_type(&type, deviation->samples[0].element);
    json_text(out, "type", buffer_text(&type));
    buffer_free(&type);
    json_bool(out, "in_snapshot", difference->in_snapshot);
    json_number(out, "count", deviation->count);
    json_number(out, "out_of", difference->numbers);
    json_real(out, "max_absolute_error", deviation->max_absolute);
    json_optional(out, "max_ulp_error", isfinite(deviation->max_absolute), deviation->max_ulp);
    json_real(out, "relative_l2_error", difference->relative_l2);
    json_open(out, "samples", '[');
    for (size_t i = 0; i < deviation->sample_count; i++) {
        json_open(out, NULL, '{');
        put_sample(out, difference, i);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_difference(struct json out, const char *key, const struct difference *difference) {
    json_open(out, key, '{');
    json_text(out, "cause", cause_name(difference->cause));
    json_number(out, "call", difference->call);
    json_optional(out, "launch", difference->launch, difference->launch);
    json_text(out, "kernel", difference->kernel);
    json_text(out, "kernel_file", difference->place.file);
    json_optional(out, "kernel_line", difference->place.file, difference->place.line);
    json_optional(out, "memory", difference->memory.id, difference->memory.id);
    json_optional(out, "argument", difference->argument >= 0, difference->argument);
    json_text(out, "argument_name", difference->argument_name);
    if (difference->deviation.count)
        put_deviation(out, difference);
    else
        json_null(out, "offset");
    if (difference->other_launch) {
        json_number(out, "launch_b", difference->other_launch);
        json_optional(out, "transfer_a", difference->transfer[REFERENCE], difference->transfer[REFERENCE]);
        json_optional(out, "transfer_b", difference->transfer[TESTED], difference->transfer[TESTED]);
    }
    json_text(out, "message", difference->text);
    json_text(out, "rule", difference->rule);
    json_optional(out, "rule_call", difference->rule_call, difference->rule_call);
    json_optional(out, "rule_other_call", difference->rule_other_call, difference->rule_other_call);
    if (difference->cause == CAUSE_DEPENDS_ON_UNWRITTEN) {
        json_optional(out, "unwritten_memory", difference->unwritten_memory, difference->unwritten_memory);
        json_optional(out, "unwritten_launch", difference->unwritten_launch, difference->unwritten_launch);
    }
    json_close(out, '}');
}

static void put_listed(struct json out, const struct outcome *outcome) {
    json_open(out, "differences", '[');
    BUFFER_EACH (const struct listed_difference, listed, &outcome->listed) {
        json_open(out, NULL, '{');
        json_text(out, "kernel", listed->kernel);
        json_optional(out, "launch", listed->launch, listed->launch);
        json_number(out, "call", listed->result.call);
        json_optional(out, "memory", listed->memory, listed->memory);
        json_number(out, "count", listed->count);
        json_text(out, "cause", cause_name(listed->cause));
        json_bool(out, "inherited", listed->is_inherited);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_spreads(struct json out, const struct outcome *outcome) {
    json_open(out, "timing_spread", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&outcome->spreads, struct spread); i++) {
        const struct spread *spread = &BUFFER_ITEMS(&outcome->spreads, struct spread)[i];
        json_open(out, NULL, '{');
        json_text(out, "kernel", spread->kernel);
        json_number(out, "program", spread->program);
        json_number(out, "launches", spread->launches);
        json_real(out, "min_ns", spread->least_ns);
        json_real(out, "median_ns", spread->median_ns);
        json_real(out, "max_ns", spread->most_ns);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_diff(struct json out, const struct judgement *judgement) {
    static const char *const KEYS[SIDES] = {"a", "b"};
    const struct parting *parting = judgement_parting(judgement);
    size_t count = BUFFER_COUNT(&judgement->kernel_times, struct kernel_time);
    const struct kernel_time *times = BUFFER_ITEMS(&judgement->kernel_times, struct kernel_time);
    json_open(out, "kernel_times", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(out, NULL, '{');
        json_text(out, "kernel", times[i].kernel);
        for (int side = 0; side < SIDES; side++) {
            json_open(out, KEYS[side], '{');
            json_optional(out, "program", times[i].programs[side], times[i].programs[side]);
            json_number(out, "launches", times[i].launches[side]);
            json_real(out, "total_ns", times[i].total_ns[side] > 0 ? times[i].total_ns[side] : NAN);
            json_close(out, '}');
        }
        json_close(out, '}');
    }
    json_close(out, ']');
    json_text(out, "kernel_times_note", TIMES_NOTE);
    put_remarks(out, "missing", &judgement->unpaired[REFERENCE], NULL);
    put_remarks(out, "inserted", &judgement->unpaired[TESTED], NULL);
    if (!parting)
        return;
    json_open(out, "parting", '{');
    for (int side = 0; side < SIDES; side++) {
        json_open(out, KEYS[side], '{');
        json_optional(out, "call", parting->texts[side], parting->calls[side]);
        json_text(out, "text", parting->texts[side]);
        json_close(out, '}');
    }
    json_close(out, '}');
}

void judgement_json(struct buffer *text, const struct judgement *judgement) {
    struct json out = {text, .spaced = true};
    const struct outcome *outcome = &judgement->outcome;
    const struct difference *first = judgement_first_difference(judgement);
    json_open(out, NULL, '{');
    json_text(out, "verdict", verdict_name(judgement_verdict(judgement)));
    json_text(out, "device", outcome->devices[TESTED]);
    json_text(out, "reference_device", outcome->devices[REFERENCE]);
    json_text(out, "stand_in_for", judgement->stand_in_for);
    json_text(out, "tolerance", buffer_text(&outcome->tolerance));
    json_number(out, "compared", outcome->compared);
    json_number(out, "differing", outcome->differing);
    json_number(out, "within_tolerance", outcome->inexact);
    json_number(out, "unwritten_bytes", outcome->unwritten_bytes);
    if (first)
        put_difference(out, "first_difference", first);
    if (outcome->differing && first != &outcome->first)
        put_difference(out, "first_differing_result", &outcome->first);
    put_remarks(out, "failures", &judgement->failures, NULL);
    put_remarks(out, "reasons", &judgement->reasons, &outcome->reasons);
    put_remarks(out, "adaptations", &judgement->adaptations, NULL);
    put_remarks(out, "varying_kernels", &outcome->varying_kernels, NULL);
    put_remarks(out, "unread_kernels", &outcome->unread_kernels, NULL);
    json_text(out, "settings", judgement->waivers.file ? judgement->waivers.file->path : NULL);
    json_number(out, "waived", judgement_waived(judgement));
    put_remarks(out, "waivers", &outcome->waived, &judgement->waived);
    put_remarks(out, "unused_waivers", &judgement->unused_waivers, NULL);
    json_number(out, "unbuilt_programs", judgement->unbuilt);
    json_optional(out, "checkpoint", judgement->checkpoint, judgement->checkpoint);
    if (outcome->lists_all)
        put_listed(out, outcome);
    if (outcome->isolated)
        put_remarks(out, "differing_kernels", &outcome->differing_kernels, NULL);
    if (outcome->repeated)
        put_spreads(out, outcome);
    if (judgement->is_diff)
        put_diff(out, judgement);
    json_close(out, '}');
    buffer_puts(text, "\n");
}
