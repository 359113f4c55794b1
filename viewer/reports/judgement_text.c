
#include "viewer/reports/judgement_text.h"
#include "analysis/compare/kernel_times.h"
#include "core/base/message.h"
#include "viewer/reports/judgement_json.h"

#include <inttypes.h>

enum { LISTED = 10 };

static const char *const EXPLANATIONS[] = {
    [CAUSE_VALUE] = "values differ",
    [CAUSE_STATUS] = "a status code differs",
    [CAUSE_NOT_WRITTEN] = "the reference wrote these bytes, and the tested run did not",
    [CAUSE_DEPENDS_ON_UNWRITTEN] = "the result depends on memory that nothing wrote",
    [CAUSE_VARIES] = "the result varies from run to run",
    [CAUSE_INVALID_ACCESS] = "a kernel made an invalid memory access",
    [CAUSE_UNDEFINED] = "a kernel did what OpenCL leaves undefined",
    [CAUSE_PROBE] = "a status code differs",
    [CAUSE_UNORDERED] = "two commands conflict, and nothing orders them",
    [CAUSE_INPUT] = "a launch has another input",
    [CAUSE_PRINTED] = "a kernel prints something else",
    [CAUSE_SLOWER] = "a kernel has become slower",
    [CAUSE_CRASH] = "the run crashed",
    [CAUSE_HANG] = "the run hung"};

static void put_text(struct buffer *out, const char *text) {
    text_plain(out, text, strlen(text), false);
}

static void put_line(struct buffer *out, const char *label, const char *text) {
    if (!text || !*text)
        return;
    buffer_printf(out, "%-11s", label);
    put_text(out, text);
    buffer_puts(out, "\n");
}

static void put_remarks(struct buffer *out, const char *label, const struct remarks *remarks, size_t most) {
    struct buffer line = {0};
    size_t count = remarks_count(remarks);
    for (size_t i = 0; i < count && i < most; i++) {
        buffer_clear(&line);
        remark_print(&line, &BUFFER_ITEMS(&remarks->items, struct remark)[i]);
        put_line(out, label, buffer_text(&line));
    }
    uint64_t more = (count > most ? count - most : 0) + remarks->dropped;
    if (more)
        buffer_printf(out, "%-11sand %" PRIu64 " more\n", label, more);
    buffer_free(&line);
}

static void put_sample(struct buffer *out, const struct difference *difference, const struct sample *sample) {
    struct buffer place = {0}, values[SIDES] = {0};
    uint64_t coordinates[3];
    int dimensions = memory_coordinates(&difference->memory, sample->offset, coordinates);
    for (int i = 0; i < dimensions; i++)
        buffer_printf(&place, "%s%" PRIu64 "%s", i ? ", " : "(", coordinates[i],
                      i + 1 < dimensions ? "" : ")");
    if (dimensions && sample->element.lanes > 1)
        buffer_printf(&place, ".s%" PRIx32, sample->lane);
    if (!dimensions) {
        put_text(&place, difference->argument_name ? difference->argument_name : "");
        buffer_printf(&place, "[%" PRIu64 "]", sample->index);
        put_text(&place, difference->places[sample - difference->deviation.samples]);
    }
    element_print(&values[REFERENCE], sample->element, sample->reference);
    element_print(&values[TESTED], sample->element, sample->tested);
    buffer_printf(out, "  %-24s %10" PRIu64 " %24s %24s\n", buffer_text(&place), sample->offset,
                  buffer_text(&values[REFERENCE]),
                  sample->cause == CAUSE_NOT_WRITTEN ? "not written" : buffer_text(&values[TESTED]));
    buffer_free(&place);
    buffer_free(&values[REFERENCE]);
    buffer_free(&values[TESTED]);
}

static void put_deviation(struct buffer *out, const struct difference *difference) {
    const struct deviation *deviation = &difference->deviation;
    struct element element = deviation->samples[0].element;
    buffer_printf(out, "  %s, read as ",
                  !difference->memory.id ? "a value"
                                         : memory_name(difference->memory.kind, difference->memory.id).text);
    put_text(out, difference->type);
    buffer_printf(out, ": %" PRIu64 " of %" PRIu64 " values differ\n", deviation->count, difference->numbers);
    if (element.type == ELEMENT_BYTES && difference->launch) {
        buffer_printf(out, "  if these bytes hold floats, say so: --type %" PRIu64 "=float\n",
                      difference->memory.id);
    } else if (element.type != ELEMENT_BYTES) {
        buffer_printf(out, "  largest error %.6g", deviation->max_absolute);
        if (element_is_float(element) && deviation->max_ulp != UINT64_MAX)
            buffer_printf(out, " and %" PRIu64 " ULP", deviation->max_ulp);
        buffer_printf(out, difference->other_launch ? "\n" : ", relative L2 error %.3g\n",
                      difference->relative_l2);
    }
    buffer_printf(out, "  %-24s %10s %24s %24s\n", "element", "offset", "reference", "tested");
    for (size_t i = 0; i < deviation->sample_count; i++)
        put_sample(out, difference, &deviation->samples[i]);
}

static void put_difference(struct buffer *out, const char *title, const struct difference *difference) {
    bool guessed = difference->deviation.count && !difference->in_snapshot;
    buffer_printf(out, "\n%s, at call %" PRIu64 ": %s\n", title, difference->call,
                  EXPLANATIONS[difference->cause]);
    if (difference->launch) {
        buffer_printf(out, "  launch %" PRIu64 ", kernel ", difference->launch);
        put_text(out, difference->kernel ? difference->kernel : "?");
        if (difference->argument >= 0)
            buffer_printf(out, ", argument %" PRId64 "%s", difference->argument,
                          difference->argument_name ? " " : "");
        if (difference->argument_name)
            put_text(out, difference->argument_name);
        buffer_puts(out, guessed ? " (the last that could write these bytes)\n" : "\n");
    }
    if (difference->place.file) {
        buffer_puts(out, "  the kernel is at ");
        put_text(out, difference->place.file);
        buffer_printf(out, ":%" PRIu64 "\n", difference->place.line);
    }
    if (difference->text) {
        buffer_puts(out, "  ");
        put_text(out, difference->text);
        buffer_puts(out, "\n");
    }
    if (difference->deviation.count)
        put_deviation(out, difference);
}

static void put_spreads(struct buffer *out, const struct outcome *outcome) {
    for (size_t i = 0; i < BUFFER_COUNT(&outcome->spreads, struct spread); i++) {
        const struct spread *spread = &BUFFER_ITEMS(&outcome->spreads, struct spread)[i];
        if (!i)
            buffer_printf(out, "\n%10s %10s %10s %10s  %s\n", "launches", "least", "median", "most",
                          "kernel");
        buffer_printf(out, "%10" PRIu64 " %10s %10s %10s  ", spread->launches,
                      text_duration(spread->least_ns).text, text_duration(spread->median_ns).text,
                      text_duration(spread->most_ns).text);
        put_text(out, spread->kernel);
        buffer_printf(out, " (program %" PRIu64 ")\n", spread->program);
    }
}

static void put_kernel_times(struct buffer *out, const struct judgement *judgement) {
    size_t count = BUFFER_COUNT(&judgement->kernel_times, struct kernel_time);
    const struct kernel_time *times = BUFFER_ITEMS(&judgement->kernel_times, struct kernel_time);
    if (count)
        buffer_printf(out, "\n%10s %10s %10s %10s %7s  %s\n", "launches A", "time A", "launches B", "time B",
                      "B/A", "kernel");
    for (size_t i = 0; i < count && i < LISTED; i++) {
        const double *total = times[i].total_ns;
        for (int side = 0; side < SIDES; side++)
            buffer_printf(out, "%10" PRIu64 " %10s ", times[i].launches[side],
                          total[side] > 0 ? text_duration(total[side]).text : "-");
        if (total[0] > 0 && total[1] > 0)
            buffer_printf(out, "%7.2f  ", total[1] / total[0]);
        else
            buffer_printf(out, "%7s  ", "-");
        put_text(out, times[i].kernel);
        buffer_printf(out, " (program %" PRIu64 ")\n",
                      times[i].programs[times[i].programs[REFERENCE] ? REFERENCE : TESTED]);
    }
    if (count > LISTED)
        buffer_printf(out, "and %zu more kernels, which --json lists\n", count - LISTED);
    put_line(out, "noise:", count ? TIMES_NOTE : NULL);
}

static void put_parting(struct buffer *out, const struct parting *parting) {
    buffer_puts(out, "\nThe calls part at\n");
    for (int side = 0; side < SIDES; side++) {
        buffer_printf(out, "  %c: ", "AB"[side]);
        if (parting->texts[side])
            buffer_printf(out, "call %" PRIu64 ", ", parting->calls[side]);
        put_text(out, parting->texts[side] ? parting->texts[side] : "no further command");
        buffer_puts(out, "\n");
    }
}

static void put_unread(struct buffer *out, const struct remarks *kernels) {
    struct buffer line = {0};
    for (size_t i = 0; i < remarks_count(kernels); i++)
        buffer_printf(&line, "%s%s", i ? ", " : "no compared result holds the output of ",
                      BUFFER_ITEMS(&kernels->items, struct remark)[i].text);
    put_line(out, "unread:", buffer_text(&line));
    buffer_free(&line);
}

static void put_verdict(struct buffer *out, const struct judgement *judgement) {
    struct buffer line = {0};
    buffer_puts(&line, verdict_name(judgement_verdict(judgement)));
    if (judgement->stand_in_for)
        buffer_printf(&line, ", on %s, which stands in for the recorded %s",
                      judgement->outcome.devices[TESTED], judgement->stand_in_for);
    if (judgement_waived(judgement))
        buffer_printf(&line, ", with %" PRIu64 " waived", judgement_waived(judgement));
    put_line(out, "verdict:", buffer_text(&line));
    buffer_free(&line);
}

static void put_listed(struct buffer *out, const struct outcome *outcome) {
    const char *last = NULL;
    BUFFER_EACH (const struct listed_difference, listed, &outcome->listed) {
        const char *kernel = listed->kernel ? listed->kernel : "no kernel";
        if (!last || strcmp(last, kernel) != 0) {
            buffer_puts(out, "\nDifferences of ");
            put_text(out, last = kernel);
            buffer_puts(out, "\n");
        }
        buffer_printf(out, "  call %" PRIu64 ": %" PRIu64 " values of memory %" PRIu64 ", %s\n",
                      listed->result.call, listed->count, listed->memory,
                      listed->is_inherited ? "inherited from a wrong input" : "new");
    }
}

void judgement_text(struct buffer *out, const struct judgement *judgement) {
    const struct outcome *outcome = &judgement->outcome;
    const struct difference *first = judgement_first_difference(judgement);
    put_line(out, "reference:", outcome->devices[REFERENCE]);
    put_line(out, "tested:", outcome->devices[TESTED]);
    put_line(out, "tolerance:", buffer_text(&outcome->tolerance));
    put_line(out, "settings:", judgement->waivers.file ? judgement->waivers.file->path : NULL);
    if (judgement->checkpoint)
        buffer_printf(out, "%-11sat a checkpoint, call %" PRIu64 "; what came before is not compared\n",
                      "starts:", judgement->checkpoint);
    put_remarks(out, "adapted:", &judgement->adaptations, SIZE_MAX);
    if (judgement->unbuilt)
        buffer_printf(out, "%-11s%" PRIu64 " program%s that launch%s nothing; --all-builds builds all\n",
                      "left out:", judgement->unbuilt, judgement->unbuilt > 1 ? "s" : "",
                      judgement->unbuilt > 1 ? "" : "es");
    put_spreads(out, outcome);
    put_kernel_times(out, judgement);
    if (first)
        put_difference(out, "First difference", first);
    if (outcome->differing && first != &outcome->first)
        put_difference(out, "First differing result", &outcome->first);
    put_listed(out, outcome);
    if (judgement_parting(judgement))
        put_parting(out, &judgement->parting);

    buffer_puts(out, "\n");
    if (remarks_count(&judgement->failures) > (first == &judgement->failure))
        put_remarks(out, "failed:", &judgement->failures, LISTED);
    put_remarks(out, "missing:", &judgement->unpaired[REFERENCE], LISTED);
    put_remarks(out, "inserted:", &judgement->unpaired[TESTED], LISTED);
    put_remarks(out, "differs:", &outcome->differing_kernels, SIZE_MAX);
    put_remarks(out, "varies:", &outcome->varying_kernels, SIZE_MAX);
    put_unread(out, &outcome->unread_kernels);
    put_remarks(out, "waived:", &outcome->waived, SIZE_MAX);
    put_remarks(out, "waived:", &judgement->waived, SIZE_MAX);
    put_remarks(out, "note:", &judgement->unused_waivers, SIZE_MAX);
    put_remarks(out, "unjudged:", &judgement->reasons, LISTED);
    put_remarks(out, "unjudged:", &outcome->reasons, LISTED);
    buffer_printf(out, "%-11s%" PRIu64 " compared, %" PRIu64 " differing", "results:", outcome->compared,
                  outcome->differing);
    if (outcome->inexact)
        buffer_printf(out, ", %" PRIu64 " within the tolerance but not identical", outcome->inexact);
    if (outcome->unwritten_bytes)
        buffer_printf(out, "; %" PRIu64 " unwritten bytes left out", outcome->unwritten_bytes);
    buffer_puts(out, "\n");
    put_verdict(out, judgement);
}

void judgement_print(const struct judgement *judgement, FILE *out, bool json) {
    struct buffer report = {0};
    (json ? judgement_json : judgement_text)(&report, judgement);
    if (report.failed)
        message_out_of_memory();
    fputs(buffer_text(&report), out);
    buffer_free(&report);
}
