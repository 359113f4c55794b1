#include "analysis/arrays/arrays.h"

#include "analysis/compare/tolerance.h"
#include "analysis/compare/tolerance_options.h"
#include "core/base/message.h"
#include "core/model/effects.h"
#include "schema/lookup.h"
#include "schema/walk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { KEY_CALL = 0x7600, KEY_MEMORY, KEY_ARGUMENT, KEY_BEFORE, KEY_TYPE };

static const struct argp_option OPTIONS[] = {
    {"call", KEY_CALL, "N", 0, "memory as it was after this call", 0},
    {"before", KEY_BEFORE, NULL, 0, "as it was before the call instead", 0},
    {"memory", KEY_MEMORY, "ID", 0, "only this object, whether the call uses it or not", 0},
    {"argument", KEY_ARGUMENT, "NAME", 0, "only this argument of the launch, by name or index", 0},
    {"type", KEY_TYPE, "[TARGET=]TYPE", 0,
     "read it as this OpenCL C type, such as float4; TARGET is an id or KERNEL.ARGUMENT", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state) {
    struct array_request *request = state->input;
    if (key == KEY_CALL) {
        request->call = message_require_number("--call", text, 1);
    } else if (key == KEY_MEMORY) {
        request->memory = message_require_number("--memory", text, 1);
    } else if (key == KEY_ARGUMENT) {
        request->argument = text;
    } else if (key == KEY_BEFORE) {
        request->before = true;
    } else if (key == KEY_TYPE && strchr(text, '=')) {
        tolerance_add_type(&request->types, text);
    } else if (key == KEY_TYPE) {
        request->type = tolerance_require_type(text);
        request->has_type = true;
    } else if (key == ARGP_KEY_END && request->memory && request->argument) {
        exit(message_fail("give --memory or --argument, not both"));
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp array_argp = {.options = OPTIONS, .parser = parse};

struct listing {
    struct arrays *arrays;
    const struct array_request *request;
    struct walk walk;
};

static void give_type(const struct listing *l, struct array *array, const struct kernel *kernel,
                      size_t index) {
    const struct array_request *request = l->request;
    const struct argument *argument = kernel && index < kernel->count ? &kernel->arguments[index] : NULL;
    const struct element *given =
        array->memory.id ? tolerance_type_of_memory(&request->types, &array->memory) : NULL;
    if (!given && argument)
        given = tolerance_type_of_argument(&request->types, kernel->name, argument->name, index);
    if (!given && request->has_type && (array->memory.id || request->argument))
        given = &request->type;
    bool is_image = array->memory.kind == MEMORY_IMAGE;
    array->name = message_copy(argument && argument->name && *argument->name ? argument->name : NULL);
    array->layout = layout_of(given      ? *given
                              : is_image ? element_from_image(&array->memory)
                                         : argument_element(argument),
                              0);
    array->layout.padded &= given || !is_image;

    const struct data_type *type = given || is_image ? NULL : argument_aggregate(argument);
    uint64_t size = region_size(&array->region);
    if (!type || size < type->size || !region_is_linear(&array->region) ||
        (array->region.offset - array->memory.offset) % type->size)
        return;
    array->layout.aggregate = type; /* what lies after the last whole struct is no part of the array */
    array->region = region_linear(array->region.memory, array->region.offset, size / type->size * type->size);
}

static void add(struct listing *l, struct array array, const struct kernel *kernel, size_t index) {
    if (!region_size(&array.region))
        return;
    give_type(l, &array, kernel, index);
    buffer_append(&l->arrays->items, &array, sizeof array);
}

/* Outside a launch, an object is named and typed after the first kernel parameter that it, or `twin`, is
 * given to. */
static void add_object(struct listing *l, const struct effect *effect, uint64_t twin) {
    sqlite3_stmt *row = lookup_first_parameter(l->walk.trace, effect->memory->id, twin);
    const struct kernel *kernel = database_step(&l->walk.trace->database, row)
                                      ? walk_kernel(&l->walk, sqlite3_column_int64(row, 0))
                                      : NULL;
    add(l, (struct array){*effect->memory, .region = effect->region, .argument = -1}, kernel,
        kernel ? sqlite3_column_int64(row, 1) : 0);
}

static bool is_wanted(const struct array_request *request, const struct argument *argument, size_t index) {
    char number[24];
    snprintf(number, sizeof number, "%zu", index);
    if (request->memory)
        return argument_memory(argument) == request->memory;
    return !request->argument || !strcmp(request->argument, number) ||
           (argument->name && !strcmp(request->argument, argument->name));
}

static void add_argument(struct listing *l, const struct effects *effects, size_t index) {
    const struct argument *argument = &effects->kernel->arguments[index];
    struct array array = {
        .region = region_linear(0, 0, argument->kind == ARGUMENT_BYTES ? argument->bytes.size : 0),
        .argument = (int64_t)index};
    buffer_append(&array.value, argument->bytes.data, array.region.width);
    EACH_EFFECT (effect, effects) {
        if (effect->argument != argument)
            continue;
        const struct memory *memory = effect->memory;
        bool is_inside = !l->request->memory && argument->offset && argument->offset <= memory->size;
        array.memory = *memory;
        array.access = effect->access;
        array.region =
            is_inside
                ? effect_on(memory, region_linear(0, argument->offset, memory->size - argument->offset), 0)
                      .region
                : effect->region;
    }
    add(l, array, effects->kernel, index);
}

static void add_all(struct listing *l, const struct effects *effects) {
    const struct array_request *request = l->request;
    for (size_t i = 0;
         effects->kernel && i < effects->kernel->count && !(request->memory && l->arrays->items.size); i++)
        if (is_wanted(request, &effects->kernel->arguments[i], i))
            add_argument(l, effects, i);

    const struct memory *named = objects_memory(&l->walk.objects, request->memory),
                        *source = effects->source.memory;
    if (named && !l->arrays->items.size) {
        struct effect whole = effect_on(named, transfer_whole(named), 0);
        add_object(l, &whole, named->root);
    }
    if (request->memory || request->argument)
        return;
    EACH_EFFECT (effect, effects)
        if (effects->kernel && !effect->argument)
            add(l,
                (struct array){*effect->memory, .region = effect->region, .argument = -1,
                               .access = effect->access},
                NULL, 0);
    if (!effects->kernel && (source || effects->destination.memory))
        add_object(l, effects->destination.memory ? &effects->destination : &effects->source,
                   source ? source->id : 0);
}

static bool explain_none(const struct listing *l, struct error *error) {
    const struct array_request *request = l->request;
    const struct call *call = &l->walk.call;
    if (request->memory)
        return error_set(error,
                         "there is no memory object %" PRIu64 " at call %" PRIu64
                         "; the `memory` view says when each was made and released",
                         request->memory, call->id);
    if (request->argument)
        return error_set(error,
                         "call %" PRIu64 " (%s) has no argument '%s' with a value or with global memory",
                         call->id, l->arrays->title, request->argument);
    if (!call_accepted(call))
        return error_set(error, "call %" PRIu64 " (%s) failed, so it touched no memory", call->id,
                         call->function->name);
    return error_set(error,
                     "call %" PRIu64
                     " (%s) reads and writes no memory: choose a launch or a transfer, or add --memory",
                     call->id, call->function->name);
}

bool arrays_list(struct arrays *arrays, struct trace *trace, const struct array_request *request,
                 struct error *error) {
    struct listing l = {arrays, .request = request};
    const struct call *call = &l.walk.call;
    struct effects effects = {0};
    bool found = false;
    for (walk_start(&l.walk, trace, 0); !found && walk_next(&l.walk);)
        found = request->call ? call->id == request->call
                              : objects_memory(&l.walk.objects, request->memory) != NULL;
    *arrays = (struct arrays){.recall = {trace, .first = call->id, .last = call->id}};

    if (!trace_ok(trace, error) || !found) {
        error_set(error, "%s has no %s %" PRIu64, trace->database.path,
                  request->call ? "call" : "memory object", request->call ? request->call : request->memory);
    } else if (tolerance_check_targets(&request->types, trace, error)) {
        effects_find(&effects, &l.walk.objects, call);
        arrays->is_launch = effects.kernel;
        arrays->title = message_copy(effects.kernel ? effects.kernel->name : call->function->name);
        add_all(&l, &effects);
        if (arrays->items.failed)
            error_set(error, "out of memory");
        else if (!arrays->items.size)
            explain_none(&l, error);
    }
    EACH_ARRAY (array, arrays) {
        const struct memory *root = objects_memory(&l.walk.objects, array->region.memory);
        array->root = root ? *root : array->memory;
    }
    effects_free(&effects);
    walk_end(&l.walk);
    return !error_is_set(error);
}

void arrays_recall(struct arrays *arrays) {
    EACH_ARRAY (array, arrays)
        table_put(&arrays->recall.storages, array->region.memory, arrays);
    recall_find(&arrays->recall);
}

void arrays_read(const struct arrays *arrays, const struct array *array, enum recall_time time,
                 uint64_t position, uint64_t size, unsigned char *bytes, unsigned char *states) {
    const struct buffer *replayed = table_get(&arrays->replayed[time], array->region.memory);
    memset(bytes, 0, size);
    if (array->value.size) {
        memcpy(bytes, array->value.data + position, size);
        memset(states, RECALL_SEEN, size);
        return;
    }
    uint64_t row = region_is_linear(&array->region) ? 0 : array->region.width;
    for (uint64_t done = 0, length; done < size; done += length) {
        uint64_t start = region_locate(&array->region, position + done);
        length = row ? MIN(size - done, row - (position + done) % row) : size - done;
        recall_load(&arrays->recall, time, array->region.memory, start, length, bytes + done, states + done);
        for (uint64_t i = 0; replayed && start + length <= replayed->size && i < length; i++) {
            if (states[done + i] == RECALL_UNKNOWN ||
                (arrays->prefers_replayed && states[done + i] != RECALL_UNWRITTEN)) {
                bytes[done + i] = replayed->data[start + i];
                states[done + i] = ARRAY_REPLAYED;
            }
        }
    }
}

void arrays_scan(const struct arrays *arrays, const struct array *array, enum recall_time time,
                 uint64_t counts[ARRAY_STATES],
                 void (*take)(void *context, const unsigned char *bytes, const unsigned char *states,
                              size_t size),
                 void *context) {
    uint64_t stride = MAX(layout_stride(&array->layout), 1), total = region_size(&array->region),
             piece = MAX((1 << 20) / stride, 1) * stride;
    unsigned char *bytes = message_allocate(piece), *states = message_allocate(piece);
    for (uint64_t at = 0, size; (size = MIN(total - at, piece)) && !counts[RECALL_UNKNOWN]; at += size) {
        arrays_read(arrays, array, time, at, size, bytes, states);
        for (size_t i = 0; i < size; i++)
            counts[states[i]]++;
        if (take)
            take(context, bytes, states, size);
    }
    free(bytes);
    free(states);
}

bool arrays_lack(const struct arrays *arrays, const struct array *array, enum recall_time time) {
    uint64_t counts[ARRAY_STATES] = {0};
    arrays_scan(arrays, array, time, counts, NULL, NULL);
    return counts[RECALL_UNKNOWN];
}

static void free_bytes(void *bytes) {
    buffer_free(bytes);
    free(bytes);
}

void arrays_free(struct arrays *arrays) {
    EACH_ARRAY (array, arrays) {
        free(array->name);
        buffer_free(&array->value);
    }
    buffer_free(&arrays->items);
    free(arrays->title);
    recall_free(&arrays->recall);
    table_free(&arrays->replayed[RECALL_BEFORE], free_bytes);
    table_free(&arrays->replayed[RECALL_AFTER], free_bytes);
}
