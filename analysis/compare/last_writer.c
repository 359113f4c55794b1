#include "analysis/compare/last_writer.h"

/* Past these, an object or a rectangle is followed as one piece, which can only make a comparison stricter or
 * blame another launch. */
enum { MAX_SPANS = 1 << 14, MAX_ROWS = 1 << 13 };

static const struct writer NOBODY = {.layout.element.lanes = 1};

/* The base of a layout is its span's origin, so that it moves with a copy. */
static struct written written_of(struct span span) {
    struct written written = {span.start, span.end, span.value ? *(struct writer *)span.value : NOBODY};
    written.writer.layout.base = span.origin;
    return written;
}

static void put(struct byte_map *map, uint64_t storage, struct written written) {
    byte_map_put(map, storage,
                 (struct span){written.start, written.end, written.writer.layout.base, &written.writer});
}

struct written last_writer_find(const struct last_writer *writers, uint64_t storage, uint64_t at) {
    return written_of(byte_map_at(&writers->walk->bytes, storage, at));
}

void last_writer_impose_layout(const struct last_writer *writers, const struct memory *memory,
                               struct layout *layout) {
    const struct element *given = tolerance_type_of_memory(writers->asked, memory);
    if (given)
        *layout = layout_of(*given, memory->offset);
    else if (memory->kind == MEMORY_IMAGE)
        *layout = (struct layout){element_from_image(memory), .base = memory->offset};
}

static unsigned roughness_in(const struct byte_map *map, const struct region *region) {
    unsigned roughness = 0;
    EACH_SPAN (span, map, region->memory, region->offset, region_end(region))
        roughness |= written_of(span).writer.roughness;
    return roughness;
}

/* Of what a launch can store through an effect: from its own functions, from the inputs that feed it, and
 * from what it may leave there. */
static unsigned roughness_of(const struct byte_map *map, const struct effects *effects,
                             const struct effect *effect) {
    const struct parameter_facts *facts = effect->argument ? effect->argument->facts : NULL;
    unsigned roughness = facts ? facts->roughness : 0;
    EACH_EFFECT (input, effects)
        if (input == effect ||
            ((input->access & ACCESS_READ) && (!facts || (facts->fed_by & parameter_bit(input->index)))))
            roughness |= roughness_in(map, &input->region);
    return roughness;
}

static struct writer writer_of(const struct last_writer *writers, const struct byte_map *map,
                               const struct turn *launch, const struct effect *effect) {
    const struct argument *argument = effect->argument;
    const struct element *given =
        argument ? tolerance_type_of_argument(writers->asked, launch->effects->kernel->name, argument->name,
                                              effect->index)
                 : NULL;
    struct writer writer = {
        WRITER_LAUNCH, launch->call->id, effect->index,
        .layout = layout_of(given ? *given : argument_element(argument), effect->memory->offset),
        .roughness = writers->has_rough ? roughness_of(map, launch->effects, effect) : 0};
    if (!given) {
        writer.layout.aggregate = argument_aggregate(argument);
        writer.layout.padded |= writer.layout.aggregate != NULL;
        last_writer_impose_layout(writers, effect->memory, &writer.layout);
    }
    if (argument)
        writer.layout.base += argument->offset % layout_stride(&writer.layout);
    if (argument && argument->facts) {
        writer.roughness |= argument->facts->roughness;
        writer.padding_launch =
            writer.layout.aggregate && (argument->facts->flags & PARAMETER_RECAST) ? writer.launch : 0;
        writer.padding_argument = writer.argument;
    }
    return writer;
}

struct writer last_writer_of_launch(const struct last_writer *writers, const struct turn *launch,
                                    const struct effect *effect) {
    return writer_of(writers, &writers->walk->bytes, launch, effect);
}

/* A launch that only reads takes no blame, but it tells the type of what the host wrote. */
static void apply_reader(struct byte_map *map, const struct effect *effect, struct writer reader) {
    const struct region *region = &effect->region;
    EACH_SPAN (span, map, region->memory, region->offset, region_end(region)) {
        struct written piece = written_of(span);
        piece.writer.layout = reader.layout;
        if (piece.writer.kind == WRITER_HOST)
            put(map, region->memory, piece);
    }
}

/* What an earlier writer tells of the bytes outlasts a launch that says less: their type, if this launch
 * reaches them through a stored pointer, and that its padding is no padding. */
static void apply_writer(struct byte_map *map, const struct effect *effect, struct writer writer) {
    const struct region *region = &effect->region;
    if (!writer.layout.padded && (effect->argument || layout_is_known(&writer.layout))) {
        put(map, region->memory, (struct written){region->offset, region_end(region), writer});
        return;
    }
    EACH_SPAN (span, map, region->memory, region->offset, region_end(region)) {
        struct writer earlier = written_of(span).writer, now = writer;
        if (!writer.layout.padded)
            now.layout = earlier.layout;
        if (now.layout.padded && earlier.kind == WRITER_LAUNCH && !now.padding_launch) {
            bool is_alike = layout_pads_alike(&earlier.layout, &now.layout);
            now.padding_launch = is_alike ? earlier.padding_launch : earlier.launch;
            now.padding_argument = is_alike ? earlier.padding_argument : earlier.argument;
        }
        put(map, region->memory, (struct written){span.start, span.end, now});
    }
}

/* Uploads that follow each other make one span. */
static void apply_upload(struct byte_map *map, const struct region *to) {
    EACH_RUN (run, to) {
        struct written before = written_of(byte_map_at(map, to->memory, run.start - (run.start > 0)));
        bool joins = before.writer.kind == WRITER_HOST && !before.writer.launch &&
                     !layout_is_known(&before.writer.layout) && before.end <= run.end;
        put(map, to->memory,
            (struct written){
                joins ? before.start : run.start, run.end, {WRITER_HOST, .layout = NOBODY.layout}});
    }
}

/* Gives all of [start, end) the writer of one byte, as if that were a launch. */
static void blur(struct byte_map *map, const struct region *from, uint64_t storage, uint64_t start,
                 uint64_t end) {
    struct writer writer = written_of(byte_map_at(map, from->memory, from->offset)).writer;
    writer.kind = WRITER_LAUNCH;
    writer.layout.base += start - from->offset;
    put(map, storage, (struct written){start, end, writer});
}

/* A write that may leave any byte as it was, which is an unmap, takes no blame from a launch. */
static void apply_transfer(struct byte_map *map, const struct effect *source,
                           const struct effect *destination) {
    const struct region *from = &source->region, *to = &destination->region;
    if (!destination->memory || !destination->certain || !region_size(to))
        return;
    bool is_small = (region_is_linear(from) && region_is_linear(to)) || to->rows * to->slices <= MAX_ROWS;
    if (!source->memory && (is_small || region_is_linear(to)))
        apply_upload(map, to);
    else if (source->memory && is_small)
        byte_map_copy(map, from, to);
    else if (source->memory)
        blur(map, from, to->memory, to->offset, region_end(to));
    if (byte_map_count(map, to->memory) > MAX_SPANS)
        blur(map, to, to->memory, 0, UINT64_MAX);
}

static void apply(void *context, struct byte_walk *walk) {
    struct last_writer *writers = context;
    const struct effects *effects = walk->turn->effects;
    if (!effects->kernel) {
        apply_transfer(&walk->bytes, &effects->source, &effects->destination);
        return;
    }
    EACH_EFFECT (effect, effects) {
        struct writer writer = writer_of(writers, &walk->bytes, walk->turn, effect);
        writers->has_rough |= writer.roughness;
        if (effect->access)
            (effect->access & ACCESS_WRITE ? apply_writer : apply_reader)(&walk->bytes, effect, writer);
    }
}

void last_writer_start(struct last_writer *writers, struct trace *trace, const struct tolerance *asked,
                       bool as_run) {
    *writers = (struct last_writer){
        asked, .seeker = {trace, sizeof(struct writer), apply, writers, .as_run = as_run}};
}

const struct byte_walk *last_writer_seek(struct last_writer *writers, uint64_t call) {
    return writers->walk = byte_seeker_go(&writers->seeker, call);
}

void last_writer_end(struct last_writer *writers) {
    byte_seeker_end(&writers->seeker);
}
