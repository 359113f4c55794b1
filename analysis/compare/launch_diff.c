#include "analysis/compare/launch_diff.h"

#include "analysis/compare/provenance.h"
#include "analysis/compare/tally.h"
#include "analysis/payload_reader.h"
#include "core/base/message.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MARGIN = 16, REMEMBERED = 1 << 12 };

/* Where the bytes of a stretch are to be had. */
struct place_in_trace {
    int side;
    struct provenance from;
    uint64_t position;
};

struct launch_diff {
    struct outcome *outcome;
    const struct compare_request *request;
    struct provenance_walk walks[SIDES];
    struct payload_reader readers[SIDES];
    struct walk kernels;    /* of A, which never moves */
    struct table same_code; /* the pairs of builds that were compared */
    bool has_other_code, has_results;
    struct hash equal[REMEMBERED]; /* pairs of stretches */
    unsigned char views[SIDES][CHUNK_SIZE + 2 * MARGIN];
};

/* What is being compared: an argument of A's launch. */
struct subject {
    uint64_t launch, index;
    const struct argument *argument;
    struct memory memory;
    bool is_input;
};

static struct layout layout_for(const struct subject *subject) {
    struct layout layout = layout_of(argument_element(subject->argument), 0);
    if (subject->memory.kind == MEMORY_IMAGE)
        return (struct layout){.element = element_from_image(&subject->memory)};
    layout.padded |= (layout.aggregate = argument_aggregate(subject->argument)) != NULL;
    return layout;
}

/* Judges the views, which start at `offset` of the subject. Numbers that they cut are judged as bytes. */
static void tally_views(struct launch_diff *d, const struct subject *subject, uint64_t offset, size_t size,
                        struct tally *total) {
    struct views sides[SIDES] = {{d->views[REFERENCE], .fill = -1}, {d->views[TESTED], .fill = -1}};
    struct layout layout = layout_for(subject);
    struct leaf first = layout_leaf(&layout, offset, NULL), last = layout_leaf(&layout, offset + size, NULL);
    size_t head = MIN(size, first.into ? element_size(first.element) - first.into : 0),
           cuts[] = {0, head, MAX(head, size - MIN(size, last.into)), size};
    for (size_t i = 0; i + 1 < COUNT_OF(cuts); i++) {
        struct tally part = {0};
        tally_block(&part,
                    &(struct block){sides, MARGIN + cuts[i], MARGIN + cuts[i + 1],
                                    i == 1 ? layout : layout_of(element_from_name(NULL), 0),
                                    (offset + cuts[i]) % layout_stride(&layout), .writer = WRITER_HOST,
                                    .rule = tolerance_rule(&d->request->tolerance, d->request->same_device),
                                    .same_device = d->request->same_device});
        for (size_t n = 0; n < part.wrong.sample_count; n++)
            part.wrong.samples[n].offset = offset + part.wrong.samples[n].position - MARGIN;
        tally_add(total, &part);
    }
}

static bool load(struct launch_diff *d, const struct place_in_trace *place, uint64_t skip, size_t size,
                 unsigned char *to) {
    const struct provenance *from = &place->from;
    struct payload_reader *reader = &d->readers[place->side];
    for (size_t i = 0; from->kind == FROM_PATTERN && i < size; i++)
        to[i] = d->walks[place->side]
                    .patterns.data[from->pattern + (place->position + skip + i) % from->pattern_size];
    reader->chunk = NULL;
    return from->kind == FROM_PATTERN || (payload_reader_open(reader, from->call, from->role, from->index) &&
                                          payload_reader_copy(reader, place->position + skip, size, to));
}

static void add_doubt(struct launch_diff *d, const struct subject *subject, const char *text) {
    remarks_add(&d->outcome->reasons, text, subject->launch);
}

static void compare_bytes(struct launch_diff *d, const struct subject *subject,
                          const struct place_in_trace places[SIDES], uint64_t offset, uint64_t size,
                          struct tally *tally) {
    uint64_t words[] = {
        size,           places[0].side,      places[0].from.call,  places[0].from.index, places[0].position,
        places[1].side, places[1].from.call, places[1].from.index, places[1].position};
    struct hash key = hash_bytes(words, sizeof words), *remembered = &d->equal[key.low % REMEMBERED];
    bool is_equal = true;
    for (uint64_t done = 0, length; !hash_equal(*remembered, key) && done < size; done += length) {
        length = MIN(size - done, CHUNK_SIZE - (offset + done) % CHUNK_SIZE);
        if (!load(d, &places[REFERENCE], done, length, d->views[REFERENCE] + MARGIN) ||
            !load(d, &places[TESTED], done, length, d->views[TESTED] + MARGIN)) {
            add_doubt(d, subject, "a trace lacks the bytes of a transfer");
            return;
        }
        if (memcmp(d->views[REFERENCE] + MARGIN, d->views[TESTED] + MARGIN, length) != 0) {
            tally_views(d, subject, offset + done, length, tally);
            is_equal = false;
        }
    }
    if (is_equal)
        *remembered = key;
}

static void describe_source(struct buffer *text, int side, const struct provenance *from) {
    buffer_printf(text, "in %c it ", "AB"[side]);
    if (from->kind == FROM_NOTHING)
        buffer_puts(text, "was never written");
    else
        buffer_printf(text, "comes from %s %" PRIu64, from->kind == FROM_LAUNCH ? "launch" : "call",
                      from->call);
}

/* `from` is NULL where no transfer is concerned. */
static void add_difference(struct launch_diff *d, const struct subject *subject, uint64_t other_launch,
                           const struct tally *tally, const struct provenance from[SIDES]) {
    struct difference *first = &d->outcome->first;
    struct layout layout = layout_for(subject);
    struct buffer text = {0};
    if (d->outcome->differing++)
        return;
    *first =
        (struct difference){subject->is_input ? CAUSE_INPUT : CAUSE_VALUE,
                            subject->launch,
                            subject->launch,
                            lookup_kernel_name(d->request->calls, subject->launch),
                            .in_snapshot = true,
                            .memory = subject->memory,
                            .argument = subject->index < DATA_INDIRECT ? (int64_t)subject->index : -1,
                            .argument_name = message_copy(subject->argument ? subject->argument->name : NULL),
                            .numbers = tally->numbers,
                            .relative_l2 = NAN,
                            .deviation = tally->wrong,
                            .other_launch = other_launch};
    for (size_t i = 0; i < first->deviation.sample_count; i++)
        difference_name_sample(&layout, first->deviation.samples[i].offset, first, i);
    buffer_printf(&text, "that is launch %" PRIu64 " in B", other_launch);
    for (int side = 0; from && side < SIDES; side++) {
        buffer_puts(&text, side ? ", and " : "; ");
        describe_source(&text, side, &from[side]);
    }
    /* The side whose bytes are the later has a transfer that the other lacks. */
    for (int side = 0; from && side < SIDES; side++) {
        const struct provenance *own = &from[side], *other = &from[!side];
        bool is_later = other->kind == FROM_NOTHING || own->launches > other->launches ||
                        (own->launches == other->launches && other->role == DATA_INPUT &&
                         lookup_is_creation(d->walks[!side].walk.walk.trace, other->call) &&
                         !lookup_is_creation(d->walks[side].walk.walk.trace, own->call));
        if ((own->kind == FROM_PAYLOAD || own->kind == FROM_PATTERN) && is_later) {
            first->transfer[side] = own->call;
            buffer_printf(&text, ": %c lacks that transfer of %c's", "AB"[!side], "AB"[side]);
        }
    }
    first->text = text.data;
}

/* Narrows `length` to what one place has. False if no trace shows these bytes. */
static bool find_place(struct launch_diff *d, int side, struct span span, uint64_t *length,
                       struct place_in_trace *place) {
    const struct provenance *from = span.value;
    uint64_t position = span.start - span.origin;
    *place = (struct place_in_trace){side, *from, position};
    for (int i = 0; from->kind == FROM_LAUNCH && i < (d->has_other_code ? 1 : SIDES); i++) {
        struct span seen =
            byte_map_within(&d->walks[side ^ i].seen, provenance_output(from), position, position + *length);
        *length = seen.end - seen.start;
        if (seen.value) {
            *place =
                (struct place_in_trace){side ^ i, *(struct provenance *)seen.value, position - seen.origin};
            break;
        }
    }
    return place->from.kind == FROM_PAYLOAD || place->from.kind == FROM_PATTERN;
}

/* Compares from the start of the two spans on. Returns how far it got. */
static uint64_t compare_spans(struct launch_diff *d, const struct subject *subject, struct span spans[SIDES],
                              uint64_t offset, uint64_t other_launch) {
    static struct provenance unknown;
    struct provenance from[SIDES];
    struct place_in_trace places[SIDES];
    struct tally tally = {0};
    uint64_t length = MIN(spans[0].end - spans[0].start, spans[1].end - spans[1].start);
    for (int side = 0; side < SIDES; side++)
        from[side] =
            *(struct provenance *)(spans[side].value = spans[side].value ? spans[side].value : &unknown);
    bool is_same_output = from[0].kind == FROM_LAUNCH && from[1].kind == FROM_LAUNCH &&
                          provenance_output(&from[0]) == provenance_output(&from[1]) &&
                          spans[0].start - spans[0].origin == spans[1].start - spans[1].origin;
    if ((is_same_output && !d->has_other_code) ||
        (from[0].kind == FROM_NOTHING && from[1].kind == FROM_NOTHING))
        return length;
    bool is_known = find_place(d, REFERENCE, spans[REFERENCE], &length, &places[REFERENCE]);
    is_known &= find_place(d, TESTED, spans[TESTED], &length, &places[TESTED]);
    bool is_missing = (from[0].kind == FROM_NOTHING || from[1].kind == FROM_NOTHING) &&
                      from[0].kind != FROM_UNKNOWN && from[1].kind != FROM_UNKNOWN;
    const struct parameter_facts *facts = subject->argument ? subject->argument->facts : NULL;
    if (is_known)
        compare_bytes(d, subject, places, offset, length, &tally);
    if (tally.wrong.count || (is_missing && facts && (facts->seen & ACCESS_READ)))
        add_difference(d, subject, other_launch, &tally, from);
    else if (!is_known || tally.doubtful)
        add_doubt(d, subject,
                  is_known ? "an input differs in a way that could be rounding"
                           : "an input comes from different places in A and B, and a trace lacks its bytes: "
                             "record with --snapshots");
    d->outcome->inexact += tally.inexact > 0;
    return length;
}

static void compare_memory(struct launch_diff *d, const struct subject *subject,
                           const struct effect *effects[SIDES], uint64_t other_launch) {
    uint64_t skips[SIDES], size = UINT64_MAX;
    for (int side = 0; side < SIDES; side++) {
        skips[side] = MIN(effects[side]->argument ? effects[side]->argument->offset : 0,
                          region_size(&effects[side]->region));
        size = MIN(size, region_size(&effects[side]->region) - skips[side]);
    }
    for (uint64_t done = 0; done < size && !d->outcome->differing;) {
        struct span spans[SIDES];
        for (int side = 0; side < SIDES; side++) {
            struct region_run run = region_run_at(&effects[side]->region, skips[side] + done);
            spans[side] = byte_map_within(&d->walks[side].walk.bytes, effects[side]->region.memory, run.start,
                                          MIN(run.end, run.start + size - done));
        }
        done += compare_spans(d, subject, spans, done, other_launch);
    }
}

static void compare_value(struct launch_diff *d, const struct subject *subject, const struct argument *other,
                          uint64_t other_launch) {
    const struct buffer *values[] = {&subject->argument->bytes, &other->bytes};
    struct tally tally = {0};
    size_t size = MIN(MIN(values[0]->size, values[1]->size), CHUNK_SIZE);
    for (int side = 0; side < SIDES; side++)
        memcpy(d->views[side] + MARGIN, buffer_text(values[side]), size);
    if (memcmp(d->views[0] + MARGIN, d->views[1] + MARGIN, size) != 0)
        tally_views(d, subject, 0, size, &tally);
    if (tally.wrong.count || values[0]->size != values[1]->size ||
        !argument_memory(subject->argument) != !argument_memory(other))
        add_difference(d, subject, other_launch, &tally, NULL);
}

static void note_code(struct launch_diff *d, const struct turn *turns[SIDES]) {
    uint64_t builds[] = {turns[0]->effects->kernel->build, turns[1]->effects->kernel->build},
             key = (builds[0] << 32 ^ builds[1]) + 1;
    if (table_get(&d->same_code, key))
        return;
    table_put(&d->same_code, key, d);
    d->has_other_code |= !hash_equal(lookup_code_hash(d->walks[0].walk.walk.trace, builds[0]),
                                     lookup_code_hash(d->walks[1].walk.walk.trace, builds[1]));
}

static void compare_inputs(struct launch_diff *d, const struct turn *turns[SIDES]) {
    const struct kernel *kernel = turns[REFERENCE]->effects->kernel, *other = turns[TESTED]->effects->kernel;
    uint64_t launch = turns[REFERENCE]->call->id, other_launch = turns[TESTED]->call->id;
    for (size_t i = 0; i < kernel->count; i++)
        compare_value(d, &(struct subject){launch, i, &kernel->arguments[i], .is_input = true},
                      &other->arguments[i], other_launch);
    EACH_EFFECT (effect, turns[REFERENCE]->effects) {
        const struct effect *pair[SIDES] = {effect};
        struct subject subject = {launch, effect->index, effect->argument, *effect->memory, true};
        EACH_EFFECT (counterpart, turns[TESTED]->effects)
            pair[TESTED] = counterpart->index == effect->index ? counterpart : pair[TESTED];
        if (pair[TESTED] && ((effect->access | pair[TESTED]->access) & ACCESS_READ))
            compare_memory(d, &subject, pair, other_launch);
        else if (!pair[TESTED] && !d->outcome->differing)
            add_doubt(d, &subject, "only A's launch can reach an allocation through a stored pointer");
    }
    d->outcome->compared++;
    note_code(d, turns);
}

/* An output that both traces show is a shared read-back. */
static void on_sight(void *context, struct provenance_walk *walk, const struct sighting_of_output *sighting) {
    struct launch_diff *d = context;
    int side = (int)(walk - d->walks);
    EACH_SPAN (span, &d->walks[!side].seen, provenance_output(&sighting->output), sighting->span.start,
               d->outcome->differing ? 0 : sighting->span.end) {
        if (!span.value)
            continue;
        struct place_in_trace places[SIDES];
        const struct provenance *theirs = span.value, *ours = sighting->span.value;
        places[side] = (struct place_in_trace){side, *ours, span.start - sighting->span.origin};
        places[!side] = (struct place_in_trace){!side, *theirs, span.start - span.origin};
        uint64_t launches[SIDES];
        launches[side] = sighting->output.call;
        launches[!side] = theirs->shows;
        const struct kernel *kernel =
            walk_kernel(&d->kernels, lookup_kernel_id(d->request->calls, launches[REFERENCE]));
        uint64_t index = sighting->output.index;
        struct subject subject = {launches[REFERENCE], index,
                                  kernel && index < kernel->count ? &kernel->arguments[index] : NULL,
                                  .is_input = false};
        struct tally tally = {0};
        compare_bytes(d, &subject, places, span.start, span.end - span.start, &tally);
        subject.memory.id = d->readers[REFERENCE].payload.data.memory;
        d->has_results = true;
        d->outcome->compared++;
        if (tally.wrong.count)
            add_difference(d, &subject, launches[TESTED], &tally, NULL);
        else if (tally.doubtful)
            add_doubt(d, &subject, "an output differs in a way that could be rounding");
    }
}

static bool correspond(const struct turn *a, const struct turn *b) {
    static const enum api_role ROLES[] = {ROLE_GLOBAL_SIZE, ROLE_GLOBAL_OFFSET};
    bool same = a && b && !strcmp(a->effects->kernel->name, b->effects->kernel->name) &&
                a->effects->kernel->count == b->effects->kernel->count;
    for (size_t i = 0; same && i < 3 * COUNT_OF(ROLES); i++)
        same = value_item(call_input(a->call, ROLES[i / 3]), i % 3) ==
               value_item(call_input(b->call, ROLES[i / 3]), i % 3);
    return same;
}

void launch_diff_compare(struct judgement *judgement, const struct compare_request *request,
                         uint64_t parting[SIDES]) {
    struct launch_diff *d = message_allocate(sizeof *d);
    const struct turn *turns[SIDES] = {0};
    d->outcome = &judgement->outcome;
    d->request = request;
    walk_start(&d->kernels, request->calls, 0);
    for (int side = 0; side < SIDES; side++) {
        provenance_start(&d->walks[side],
                         d->readers[side].trace = (side ? request->tested : request->reference).runs[0]);
        d->walks[side].on_sight = on_sight;
        d->walks[side].context = d;
    }
    while (!d->outcome->differing) {
        for (int side = 0; side < SIDES; side++)
            turns[side] = provenance_next_launch(&d->walks[side]);
        if (!correspond(turns[REFERENCE], turns[TESTED]))
            break;
        compare_inputs(d, turns);
    }
    for (int side = 0; side < SIDES; side++) {
        parting[side] = turns[side] && !d->outcome->differing ? turns[side]->call->id : 0;
        provenance_end(&d->walks[side]);
        payload_reader_free(&d->readers[side]);
    }
    if (!d->outcome->compared && !parting[REFERENCE] && !parting[TESTED])
        remarks_add(&d->outcome->reasons, "the traces have no launches", 0);
    else if (d->has_other_code && !d->has_results)
        remarks_add(&d->outcome->reasons, "the kernels are not the same, and no output is in both traces", 0);
    walk_end(&d->kernels);
    table_free(&d->same_code, NULL);
    free(d);
}
