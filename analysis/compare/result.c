#include "analysis/compare/result.h"

#include "core/base/message.h"
#include "schema/lookup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { REMEMBERED_TALLIES = 1 << 10 };

/* The tally of a whole chunk, under a hash of all that it depends on. */
struct remembered {
    struct hash key;
    struct tally tally;
};

/* Bytes of a result that lie together and have one writer. */
struct stretch {
    uint64_t before, after; /* how far it reaches from the position asked for */
    uint64_t in_layout;     /* that position, counted from element 0 */
    struct writer writer;
};

/* One way through a result. */
struct pass {
    struct tally *tally;
    uint64_t done;               /* the bytes before this are tallied */
    struct difference_map *maps; /* as in struct block */
};

void result_start(struct result *result, const struct compare_request *request, bool fills) {
    *result = (struct result){
        .request = request, .remembered = message_allocate(REMEMBERED_TALLIES * sizeof *result->remembered)};
    runs_start(&result->runs, request, fills);
    result->waivers =
        (struct waivers){request->tolerance.file, request->calls->database.path, request->tested.device};
    last_writer_start(&result->writers, request->calls, &request->tolerance, false);
    char *derived = trace_text(request->calls, "derived");
    result->is_extract = derived && !strncmp(derived, "extract", strlen("extract"));
    free(derived);
}

void result_end(struct result *result) {
    last_writer_end(&result->writers);
    runs_end(&result->runs);
    buffer_free(&result->key);
    table_free(&result->dependent_launches, NULL);
    free(result->remembered);
}

static bool place(struct result *result) {
    const struct data *data = &result->data;
    const struct byte_walk *walk = last_writer_seek(&result->writers, data->call);
    struct effect effect;
    if (!walk->turn)
        return database_damaged(&result->request->calls->database,
                                "call %" PRIu64 " has a result but is missing", data->call);
    bool is_known = effects_of_payload(walk->turn->effects, &walk->walk.objects, data, &effect);
    result->memory = is_known ? *effect.memory : (struct memory){.id = data->memory};
    result->region =
        is_known ? effect_in_object(&effect) : region_linear(data->memory, data->offset, data->size);
    result->own = is_known && data->role == DATA_SNAPSHOT
                      ? last_writer_of_launch(&result->writers, walk->turn, &effect)
                      : (struct writer){0};
    return result->placed = true;
}

static struct stretch stretch_at(const struct result *result, uint64_t position) {
    const struct region *region = &result->region;
    uint64_t row = region_is_linear(region) ? result->data.size : region->width, in_row = position % row;
    uint64_t at = result->memory.offset + region_locate(region, position);
    struct written span = last_writer_find(&result->writers, result->memory.root, at);
    if (result->own.launch && (layout_is_known(&result->own.layout) || !span.writer.launch)) {
        span = (struct written){0, UINT64_MAX, result->own};
    } else if (result->own.launch && result->own.argument < DATA_INDIRECT) {
        span.writer = result->own;
    } else if (result->own.launch) {
        span.writer = (struct writer){WRITER_LAUNCH, result->own.launch, result->own.argument,
                                      .layout = span.writer.layout};
    }
    if (!span.writer.launch && !layout_is_known(&span.writer.layout))
        span.writer.layout.base = result->memory.offset;
    if (!result->own.launch)
        last_writer_impose_layout(&result->writers, &result->memory, &span.writer.layout);
    return (struct stretch){MIN(in_row, at - span.start), MIN(row - in_row, span.end - at),
                            at - span.writer.layout.base, span.writer};
}

struct writer result_writer(const struct result *result, uint64_t position) {
    struct stretch stretch = stretch_at(result, position);
    struct writer writer = stretch.writer;
    if (writer.padding_launch && layout_leaf(&writer.layout, stretch.in_layout, NULL).is_padding) {
        writer.launch = writer.padding_launch;
        writer.argument = writer.padding_argument;
    }
    return writer;
}

/* The numbers from the one that holds `position` to the one that holds the chunk's last byte, as far as they
 * have one type. A number that lies partly outside its stretch makes a block of bytes. */
static struct block block_at(const struct result *result, const struct pass *pass, size_t chunk,
                             uint64_t position) {
    const struct compare_request *request = result->request;
    struct stretch stretch = stretch_at(result, position);
    struct block block = {.sides = result->runs.views,
                          .layout = stretch.writer.layout,
                          .writer = stretch.writer.kind,
                          .rule = tolerance_rule(&request->tolerance, request->same_device),
                          .padding_is_data = stretch.writer.padding_launch,
                          .roughness = stretch.writer.roughness,
                          .same_device = request->same_device,
                          .same_kernels = request->same_kernels,
                          .holds_fill = result->is_extract,
                          .repeated = request->repeated,
                          .maps = pass->maps,
                          .origin = chunk * CHUNK_SIZE - VIEW_MARGIN};
    if (request->tolerance.file) {
        char *kernel = lookup_kernel_name(request->calls, stretch.writer.launch);
        block.rule =
            tolerance_rule(settings_file_tolerance(&request->tolerance, kernel), request->same_device);
        block.waiver = waivers_find(&result->waivers, kernel, "value");
        free(kernel);
    }
    struct leaf first = layout_leaf(&block.layout, stretch.in_layout, NULL);
    uint64_t size = element_size(first.element), into = first.into;
    block.start = position - block.origin;
    if (into > MIN(stretch.before, position - pass->done) || size - into > stretch.after) {
        block.cut = tolerance_applies(block.rule, first.element);
        block.layout = (struct layout){.element = element_from_name(NULL)};
        block.end = block.start + MIN(size - into, stretch.after + !stretch.after);
        return block;
    }
    uint64_t in_chunk = VIEW_MARGIN + chunk_size(result->data.size, chunk) - block.start;
    uint64_t reach = MIN(in_chunk, stretch.after) - 1;
    struct leaf last = layout_leaf(&block.layout, stretch.in_layout + reach, NULL);
    uint64_t end = reach - last.into + element_size(last.element), stride = layout_stride(&block.layout);
    block.end = block.start + (end <= stretch.after ? end : reach - last.into);
    block.start -= into;
    block.in_layout = ((int64_t)(stretch.in_layout - into) % (int64_t)stride + stride) % stride;
    return block;
}

static struct hash key_of(struct result *result, const struct block *block, size_t chunk) {
    struct element element = block->layout.element;
    uint64_t words[] = {element.type,
                        element.lanes,
                        element.normalized,
                        block->layout.padded,
                        block->in_layout,
                        element.packing,
                        (uintptr_t)block->layout.aggregate,
                        block->roughness,
                        block->writer,
                        block->cut,
                        block->maps != NULL,
                        block->padding_is_data,
                        (uintptr_t)block->rule.asked,
                        (uintptr_t)block->waiver};
    buffer_clear(&result->key);
    buffer_append(&result->key, words, sizeof words);
    for (const struct run *run = result->runs.items; run < result->runs.items + result->runs.count; run++) {
        struct hash hash = run->used ? payload_hash(&run->payload, chunk) : (struct hash){0};
        buffer_append(&result->key, &hash, sizeof hash);
    }
    if (result->key.failed)
        message_out_of_memory();
    return hash_bytes(result->key.data, result->key.size);
}

static void add_part(struct result *result, struct pass *pass, const struct block *block, struct tally part) {
    if ((part.depends[REFERENCE] || part.depends[TESTED]) && !part.varies[REFERENCE] && !part.varies[TESTED])
        table_put(&result->dependent_launches, result_writer(result, block->origin + block->start).launch,
                  result);
    for (size_t i = 0; i < DEVIATION_SAMPLES; i++) {
        part.wrong.samples[i].position += block->origin;
        part.latent.samples[i].position += block->origin;
    }
    tally_add(pass->tally, &part);
    pass->done = block->origin + block->end;
}

/* Uses the tally of an earlier, equal chunk, unless the map needs to know where in it numbers differ. */
static bool recall(const struct remembered *slot, struct hash key, struct pass *pass, size_t chunk) {
    const struct tally *tally = &slot->tally;
    bool is_within_cell = pass->maps && pass->maps->height == 1 && pass->maps->side >= CHUNK_SIZE;
    if (!hash_equal(slot->key, key) ||
        (pass->maps && !is_within_cell && (tally->wrong.count || tally->latent.count)))
        return false;
    if (is_within_cell) {
        difference_map_add(&pass->maps[false], chunk * CHUNK_SIZE, tally->wrong.count);
        difference_map_add(&pass->maps[true], chunk * CHUNK_SIZE, tally->latent.count);
    }
    return true;
}

static bool tally_chunk(struct result *result, struct pass *pass, size_t chunk) {
    uint64_t start = chunk * CHUNK_SIZE, size = chunk_size(result->data.size, chunk);
    bool loaded = false, has_margins = false;
    for (uint64_t at = pass->done > start ? pass->done : start; at < start + size; at = pass->done) {
        struct block block = block_at(result, pass, chunk, at);
        bool whole = block.start == VIEW_MARGIN && block.end == VIEW_MARGIN + size;
        bool straddles = block.start < VIEW_MARGIN || block.end > VIEW_MARGIN + size;
        struct hash key = whole ? key_of(result, &block, chunk) : (struct hash){0};
        struct remembered *slot = &result->remembered[key.low % REMEMBERED_TALLIES];
        if (whole && recall(slot, key, pass, chunk)) {
            add_part(result, pass, &block, slot->tally);
            continue;
        }
        if ((!loaded || straddles > has_margins) && !runs_load(&result->runs, chunk, has_margins = straddles))
            return false;
        loaded = true;
        struct tally part = {0};
        tally_block(&part, &block);
        if (block.waiver && (part.wrong.count || part.latent.count || part.doubtful || part.unsure ||
                             part.unreliable || part.cut))
            part =
                (struct tally){.numbers = part.numbers, .unwritten = part.unwritten, .waiver = block.waiver};
        if (whole)
            *slot = (struct remembered){key, part};
        add_part(result, pass, &block, part);
    }
    return true;
}

void result_tally(struct result *result, const struct data *data, struct tally *tally) {
    struct pass pass = {.tally = tally};
    *tally = (struct tally){0};
    result->data = *data;
    result->placed = false;
    for (size_t chunk = 0; chunk < chunk_count(data->size); chunk++) {
        if (!runs_agree(&result->runs, chunk)) {
            if (!(result->placed || place(result)) || !tally_chunk(result, &pass, chunk))
                return;
        } else if (!runs_intact(&result->runs, chunk)) {
            return;
        } else if (runs_only_fill(&result->runs, chunk)) {
            tally->unwritten += chunk_size(data->size, chunk);
        } else {
            tally->numbers++; /* at least: its type is not known */
        }
    }
}

/* An image has a shape of its own. A buffer has that of the launch that wrote it. */
static void start_map(struct result *result, struct difference_map *map) {
    const struct region *region = &result->region;
    uint64_t items[3] = {0};
    if (result->memory.kind == MEMORY_IMAGE && result->memory.pixel_size) {
        items[0] = region->width / result->memory.pixel_size;
        items[1] = items[0] ? result->data.size / region->width : 0;
    } else {
        lookup_global_size(result->request->calls, result_writer(result, 0).launch, items);
        items[1] *= MAX(items[2], 1);
    }
    difference_map_start(map, result->data.size, items[0], items[1]);
}

void result_measure(struct result *result, bool latent, struct difference *difference) {
    struct tally tally = {0};
    struct difference_map maps[2];
    struct pass pass = {.tally = &tally, .maps = maps};
    uint64_t size = result->data.size;
    start_map(result, &maps[false]);
    maps[true] = maps[false];
    for (size_t chunk = 0; chunk < chunk_count(size) && tally_chunk(result, &pass, chunk);)
        chunk++;

    difference->memory = result->memory;
    difference->size = size;
    difference->result = result->data;
    difference->numbers = tally.numbers;
    difference->relative_l2 =
        tally.error_squares ? (double)sqrtl(tally.error_squares / tally.reference_squares) : 0;
    difference->deviation = latent ? tally.latent : tally.wrong;
    difference->map = maps[latent];
    for (size_t i = 0; i < difference->deviation.sample_count; i++) {
        struct sample *sample = &difference->deviation.samples[i];
        struct stretch stretch = stretch_at(result, sample->position);
        difference_name_sample(&stretch.writer.layout, stretch.in_layout, difference, i);
        sample->offset = region_locate(&result->region, sample->position);
    }
}
