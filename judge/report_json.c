/* The report for scripts. docs/comparing.md lists its keys. */
#include "judge/findings.h"

#include <inttypes.h>
#include <math.h>

/* Starts the next item of an array or, with a key, of an object. */
static void item(struct buffer *out, const char *key) {
    if (out->size && !strchr("[{", out->data[out->size - 1]))
        buffer_puts(out, ", ");
    if (key)
        buffer_printf(out, "\"%s\": ", key);
}

static void put_raw(struct buffer *out, const char *key, const char *json) {
    item(out, key);
    buffer_puts(out, json);
}

static void put_text(struct buffer *out, const char *key, const char *text) {
    put_raw(out, key, text ? "" : "null");
    if (text)
        text_json(out, text, strlen(text));
}

static void put_number_if(struct buffer *out, const char *key, uint64_t number, bool known) {
    put_raw(out, key, known ? "" : "null");
    if (known)
        text_number(out, number);
}

static void put_number(struct buffer *out, const char *key, uint64_t number) {
    put_number_if(out, key, number, true);
}

static void put_real(struct buffer *out, const char *key, double number) {
    put_raw(out, key, isfinite(number) ? "" : "null");
    if (isfinite(number))
        buffer_printf(out, "%.15g", number);
}

/* An array of the remarks of one or two lists. */
static void put_remarks(struct buffer *out, const char *key, const struct remarks *first,
                        const struct remarks *second) {
    struct buffer line = {0};
    const struct remarks *lists[] = {first, second, NULL};
    put_raw(out, key, "[");
    for (const struct remarks **list = lists; *list; list++) {
        for (size_t i = 0; i < remarks_count(*list); i++) {
            buffer_clear(&line);
            remark_print(&line, &BUFFER_ITEMS(&(*list)->items, struct remark)[i]);
            put_text(out, NULL, buffer_text(&line));
        }
    }
    buffer_puts(out, "]");
    buffer_free(&line);
}

/* As text, since JSON has no NaN and its readers round 64-bit integers. */
static void put_lane(struct buffer *out, const char *key, struct element element, const void *bytes) {
    put_raw(out, key, "\"");
    element_print(out, element, bytes);
    buffer_puts(out, "\"");
}

static void put_sample(struct buffer *out, const struct memory *memory, const struct sample *sample) {
    uint64_t coordinates[3];
    int dimensions = report_coordinates(memory, sample->offset, coordinates);
    put_number(out, "offset", sample->offset);
    put_number(out, "element", sample->index);
    put_number(out, "lane", sample->lane);
    if (dimensions) {
        put_raw(out, "coordinates", "[");
        for (int i = 0; i < dimensions; i++)
            put_number(out, NULL, coordinates[i]);
        buffer_puts(out, "]");
    }
    put_lane(out, "reference", sample->element, sample->reference);
    put_lane(out, "tested", sample->element, sample->tested);
}

static void put_deviation(struct buffer *out, const struct difference *difference) {
    const struct deviation *deviation = &difference->deviation;
    put_number(out, "memory", difference->memory.id);
    put_sample(out, &difference->memory, deviation->samples);
    put_raw(out, "type", "\"");
    report_type(out, deviation->samples[0].element);
    buffer_puts(out, "\"");
    put_raw(out, "in_snapshot", difference->in_snapshot ? "true" : "false");
    put_number_if(out, "argument", difference->argument, difference->argument >= 0);
    put_text(out, "argument_name", difference->argument_name);
    put_number(out, "count", deviation->count);
    put_number(out, "out_of", difference->numbers);
    put_real(out, "max_absolute_error", deviation->max_absolute);
    put_number_if(out, "max_ulp_error", deviation->max_ulp, isfinite(deviation->max_absolute));
    put_real(out, "relative_l2_error", difference->relative_l2);
    put_raw(out, "samples", "[");
    for (size_t i = 0; i < deviation->sample_count; i++) {
        put_raw(out, NULL, "{");
        put_sample(out, &difference->memory, &deviation->samples[i]);
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]");
}

static void put_difference(struct buffer *out, const char *key, const struct difference *difference) {
    put_raw(out, key, "{");
    put_text(out, "cause", cause_name(difference->cause));
    put_number(out, "call", difference->call);
    put_number_if(out, "launch", difference->launch, difference->launch);
    put_text(out, "kernel", difference->kernel);
    if (difference->deviation.count) {
        put_deviation(out, difference);
    } else {
        put_raw(out, "memory", "null");
        put_raw(out, "offset", "null");
    }
    put_text(out, "message", difference->text);
    if (difference->cause == CAUSE_DEPENDS_ON_UNWRITTEN) {
        put_number_if(out, "unwritten_memory", difference->unwritten_memory, difference->unwritten_memory);
        put_number_if(out, "unwritten_launch", difference->unwritten_launch, difference->unwritten_launch);
    }
    buffer_puts(out, "}");
}

static void put_spreads(struct buffer *out, const struct findings *findings) {
    put_raw(out, "timing_spread", "[");
    for (size_t i = 0; i < BUFFER_COUNT(&findings->spreads, struct spread); i++) {
        const struct spread *spread = &BUFFER_ITEMS(&findings->spreads, struct spread)[i];
        put_raw(out, NULL, "{");
        put_text(out, "kernel", spread->kernel);
        put_number(out, "program", spread->program);
        put_number(out, "launches", spread->launches);
        put_real(out, "min_ns", spread->least_ns);
        put_real(out, "median_ns", spread->median_ns);
        put_real(out, "max_ns", spread->most_ns);
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]");
}

static void put_diff(struct buffer *out, const struct judgement *judgement) {
    static const char *const KEYS[SIDES] = {"a", "b"};
    const struct parting *parting = diff_parting(judgement);
    size_t count;
    const struct kernel_time *times = diff_kernel_times(judgement, &count);
    put_raw(out, "kernel_times", "[");
    for (size_t i = 0; i < count; i++) {
        put_raw(out, NULL, "{");
        put_text(out, "kernel", times[i].kernel);
        for (int side = 0; side < SIDES; side++) {
            put_raw(out, KEYS[side], "{");
            put_number_if(out, "program", times[i].programs[side], times[i].programs[side]);
            put_number(out, "launches", times[i].launches[side]);
            put_real(out, "total_ns", times[i].total_ns[side] > 0 ? times[i].total_ns[side] : NAN);
            buffer_puts(out, "}");
        }
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]");
    put_text(out, "kernel_times_note", TIMES_NOTE);
    if (!parting)
        return;
    put_raw(out, "parting", "{");
    for (int side = 0; side < SIDES; side++) {
        put_raw(out, KEYS[side], "{");
        put_number_if(out, "call", parting->calls[side], parting->texts[side]);
        put_text(out, "text", parting->texts[side]);
        buffer_puts(out, "}");
    }
    buffer_puts(out, "}");
}

void report_json(struct buffer *out, const struct judgement *judgement) {
    const struct findings *findings = &judgement->findings;
    const struct difference *first = judgement_first_difference(judgement);
    buffer_puts(out, "{");
    put_text(out, "verdict", outcome_name(judgement_outcome(judgement)));
    put_text(out, "device", findings->devices[TESTED]);
    put_text(out, "reference_device", findings->devices[REFERENCE]);
    put_text(out, "stand_in_for", judgement->stand_in_for);
    put_text(out, "tolerance", buffer_text(&findings->tolerance));
    put_number(out, "compared", findings->compared);
    put_number(out, "differing", findings->differing);
    put_number(out, "within_tolerance", findings->inexact);
    put_number(out, "unwritten_bytes", findings->unwritten_bytes);
    if (first)
        put_difference(out, "first_difference", first);
    if (findings->differing && first != &findings->first)
        put_difference(out, "first_differing_result", &findings->first);
    put_remarks(out, "failures", &judgement->failures, NULL);
    put_remarks(out, "reasons", &judgement->reasons, &findings->reasons);
    put_remarks(out, "adaptations", &judgement->adaptations, NULL);
    put_remarks(out, "varying_kernels", &findings->varying_kernels, NULL);
    put_remarks(out, "unread_kernels", &findings->unread_kernels, NULL);
    if (findings->isolated)
        put_remarks(out, "differing_kernels", &findings->differing_kernels, NULL);
    if (findings->repeated)
        put_spreads(out, findings);
    if (judgement->is_diff)
        put_diff(out, judgement);
    buffer_puts(out, "}\n");
}
