#include "judge/writers.h"

#include <stdlib.h>

#include "tool/message.h"

/* Past these, an object or a rectangle is followed as one piece, which can only make a comparison stricter or
 * blame another launch. */
enum { MAX_SPANS = 1 << 14, MAX_ROWS = 1 << 13 };

static const struct writer NOBODY = {.layout.element.lanes = 1};

static void free_spans(void *spans) {
    if (spans)
        buffer_free(spans);
    free(spans);
}

static void on_destroy(void *context, const struct memory *memory, uint64_t call) {
    (void)call;
    free_spans(table_remove(&((struct writers *)context)->roots, memory->id));
}

void writers_start(struct writers *writers, struct trace *trace, const struct tolerance *asked) {
    *writers = (struct writers){.asked = asked};
    walk_start(&writers->walk, trace, 0);
    writers->walk.objects.on_destroy = on_destroy;
    writers->walk.objects.context = writers;
}

void writers_end(struct writers *writers) {
    walk_end(&writers->walk);
    table_free(&writers->roots, free_spans);
    buffer_free(&writers->moved);
}

/* The index of the first span that ends after `at`. */
static size_t first_after(const struct buffer *spans, uint64_t at) {
    size_t low = 0, high = BUFFER_COUNT(spans, struct span);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (BUFFER_ITEMS(spans, struct span)[middle].end > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct span writers_find(const struct writers *writers, uint64_t root, uint64_t at) {
    const struct buffer *spans = table_get(&writers->roots, root);
    size_t index = spans ? first_after(spans, at) : 0;
    return spans && index < BUFFER_COUNT(spans, struct span) ? BUFFER_ITEMS(spans, struct span)[index]
                                                             : (struct span){0, UINT64_MAX, NOBODY};
}

/* Neighbours of this sort are merged. */
static bool is_upload(const struct writer *writer) {
    return writer->kind == WRITER_HOST && !writer->launch && writer->layout.element.type == ELEMENT_BYTES;
}

/* The spans of an object cover every offset, so the new one always splits or replaces some. */
static void put(struct writers *writers, uint64_t root, struct span span) {
    struct buffer *spans = table_get(&writers->roots, root);
    if (!spans && (spans = table_add(&writers->roots, root, sizeof *spans)))
        buffer_append(spans, &(struct span){0, UINT64_MAX, NOBODY}, sizeof span);
    if (!spans || !buffer_reserve(spans, 2 * sizeof span) || !spans->size)
        message_out_of_memory();
    if (span.start >= span.end)
        return;
    struct span *items = BUFFER_ITEMS(spans, struct span), pieces[3];
    size_t count = BUFFER_COUNT(spans, struct span), made = 0;
    size_t first = first_after(spans, span.start), last = first_after(spans, span.end - 1);
    if (count >= MAX_SPANS) {
        first = 0;
        last = count - 1;
        span = (struct span){0, UINT64_MAX, span.writer};
        span.writer.kind = WRITER_LAUNCH;
    }
    if (is_upload(&span.writer)) {
        struct span before = writers_find(writers, root, span.start - (span.start > 0));
        if (is_upload(&before.writer))
            first = first_after(spans, span.start = before.start);
    }
    if (items[first].start < span.start)
        pieces[made++] = (struct span){items[first].start, span.start, items[first].writer};
    pieces[made++] = span;
    if (items[last].end > span.end)
        pieces[made++] = (struct span){span.end, items[last].end, items[last].writer};
    memmove(&items[first + made], &items[last + 1], (count - last - 1) * sizeof span);
    memcpy(&items[first], pieces, made * sizeof span);
    spans->size = (first + made + count - last - 1) * sizeof span;
}

/* The part of the span at `at` that lies in [at, end). */
static struct span piece_at(const struct writers *writers, uint64_t root, uint64_t at, uint64_t end) {
    struct span span = writers_find(writers, root, at);
    return (struct span){at, span.end < end ? span.end : end, span.writer};
}

static struct layout layout_of(struct element element, uint64_t base) {
    return (struct layout){element, element.lanes == 3, base};
}

void writers_impose_layout(const struct writers *writers, const struct memory *memory,
                           struct layout *layout) {
    const struct element *given = tolerance_type_of_memory(writers->asked, memory);
    if (given)
        *layout = layout_of(*given, memory->offset);
    else if (memory->kind == MEMORY_IMAGE)
        *layout = (struct layout){element_from_image(memory), false, memory->offset};
}

struct writer writers_of_use(const struct writers *writers, const struct kernel *kernel,
                             const struct use *use) {
    const struct argument *argument = use->argument;
    const struct element *given =
        argument ? tolerance_type_of_argument(writers->asked, kernel->name, argument->name, use->index)
                 : NULL;
    struct writer writer = {
        use->access & ACCESS_WRITE ? WRITER_LAUNCH : WRITER_CONST, writers->walk.call.id, use->index,
        .layout = layout_of(given ? *given : element_from_name(argument ? argument->type : NULL),
                            use->memory->offset)};
    if (!given)
        writers_impose_layout(writers, use->memory, &writer.layout);
    if (argument)
        writer.layout.base += argument->offset % (element_size(writer.layout.element) *
                                                  (writer.layout.element.lanes + writer.layout.padded));
    return writer;
}

/* A launch that should only read takes no blame from one that could write, but it tells the type of what the
 * host wrote. */
static void apply_reader(struct writers *writers, const struct use *use, struct writer reader) {
    uint64_t root = use->memory->root, end = use->memory->offset + use->memory->size;
    bool could_write = use->access & ACCESS_ASSUMED;
    for (uint64_t at = use->memory->offset; at < end;) {
        struct span piece = piece_at(writers, root, at, end);
        enum writer_kind kind = piece.writer.kind;
        at = piece.end;
        if (kind == WRITER_LAUNCH || (!could_write && kind != WRITER_HOST))
            continue;
        if (could_write)
            piece.writer = reader;
        piece.writer.layout = reader.layout;
        piece.writer.kind = kind == WRITER_HOST ? WRITER_HOST : WRITER_CONST;
        put(writers, root, piece);
    }
}

/* What an earlier writer tells of the bytes outlasts a launch that says less: their type, if this launch
 * reaches them through a stored pointer, and that their fourth lanes are no padding. */
static void apply_writer(struct writers *writers, const struct use *use, struct writer writer) {
    uint64_t root = use->memory->root, end = use->memory->offset + use->memory->size;
    bool inherits = writer.layout.padded || (!use->argument && writer.layout.element.type == ELEMENT_BYTES);
    for (uint64_t at = use->memory->offset; at < end;) {
        struct span piece = inherits ? piece_at(writers, root, at, end) : (struct span){at, end, NOBODY};
        struct writer earlier = piece.writer;
        piece.writer = writer;
        if (inherits && !writer.layout.padded)
            piece.writer.layout = earlier.layout;
        if (piece.writer.layout.padded && earlier.kind == WRITER_LAUNCH) {
            piece.writer.fourth_launch = earlier.layout.padded ? earlier.fourth_launch : earlier.launch;
            piece.writer.fourth_argument = earlier.layout.padded ? earlier.fourth_argument : earlier.argument;
        }
        at = piece.end;
        put(writers, root, piece);
    }
}

static void apply_launch(struct writers *writers) {
    const struct objects *objects = &writers->walk.objects;
    const struct kernel *kernel = objects_kernel(objects, call_number(&writers->walk.call, ROLE_KERNEL));
    struct use use;
    for (size_t cursor = 0; objects_next_use(objects, kernel, &cursor, &use);) {
        struct writer writer = writers_of_use(writers, kernel, &use);
        if (writer.kind == WRITER_LAUNCH)
            apply_writer(writers, &use, writer);
        else
            apply_reader(writers, &use, writer);
    }
}

/* Moves `size` bytes to `to` in the destination's root, from `from` in the source's root or from the host. */
static void apply_row(struct writers *writers, const struct memory *src, uint64_t from,
                      const struct memory *dst, uint64_t to, uint64_t size) {
    if (!src) {
        put(writers, dst->root, (struct span){to, to + size, {WRITER_HOST, .layout = NOBODY.layout}});
        return;
    }
    buffer_clear(&writers->moved);
    for (uint64_t at = from; at < from + size;) {
        struct span piece = piece_at(writers, src->root, at, from + size);
        at = piece.end;
        piece.start += to - from;
        piece.end += to - from;
        piece.writer.layout.base += to - from;
        buffer_append(&writers->moved, &piece, sizeof piece);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&writers->moved, struct span); i++)
        put(writers, dst->root, BUFFER_ITEMS(&writers->moved, struct span)[i]);
}

static void apply_transfer(struct writers *writers, const struct transfer *transfer) {
    const struct region *from = &transfer->src, *to = &transfer->dst;
    const struct memory *src = objects_memory(&writers->walk.objects, from->memory),
                        *dst = objects_memory(&writers->walk.objects, to->memory);
    uint64_t size = region_size(to), row = region_is_linear(from) && region_is_linear(to) ? size : to->width;
    if (!dst || !size)
        return;
    if (size / row <= MAX_ROWS) {
        for (uint64_t at = 0; at < size; at += row)
            apply_row(writers, src, src ? src->offset + region_locate(from, at) : 0, dst,
                      dst->offset + region_locate(to, at), row);
    } else if (src) {
        struct span span = writers_find(writers, src->root, src->offset + from->offset);
        span.start = dst->offset + to->offset;
        span.end = span.start + region_span(to);
        span.writer.kind = WRITER_LAUNCH;
        span.writer.layout.base += span.start - (src->offset + from->offset);
        put(writers, dst->root, span);
    }
}

/* An unmap changes nothing here: the program may have left any of the mapped bytes as they were. */
bool writers_next(struct writers *writers) {
    const struct call *call = &writers->walk.call;
    struct transfer transfer;
    bool ran = call->function && (!call->returned || call->status == CL_SUCCESS);
    if (ran && call->function->operation == OP_LAUNCH)
        apply_launch(writers);
    else if (ran && call->function->operation != OP_UNMAP &&
             objects_transfer(&writers->walk.objects, call, &transfer))
        apply_transfer(writers, &transfer);
    return walk_next(&writers->walk);
}

bool writers_advance(struct writers *writers, uint64_t id) {
    const struct call *call = &writers->walk.call;
    while (!call->function || call->id < id)
        if (!writers_next(writers))
            return false;
    return call->id == id;
}
