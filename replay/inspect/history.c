#include "replay/inspect/history.h"

#include "core/base/message.h"
#include "core/base/text.h"
#include "core/model/schedule.h"
#include "replay/run/pass.h"
#include "viewer/reports/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static bool find_element(const struct array *array, const char *text, uint64_t *index, struct error *error) {
    uint64_t count = region_size(&array->region) / layout_stride(&array->layout), step = 1;
    const uint64_t *extent = array->memory.extent;
    bool is_pixel = array->memory.kind == MEMORY_IMAGE && strchr(text, ','), fits = true;
    char *end = (char *)text - 1;
    *index = 0;
    for (int i = 0; fits && i < (is_pixel ? 3 : 1) && (!i || *end == ','); step *= extent[i++]) {
        fits = isdigit((unsigned char)end[1]);
        uint64_t number = strtoull(end + 1, &end, 10);
        fits &= number < (is_pixel ? extent[i] : count);
        *index += number * step;
    }
    return (fits && !*end && *index < count) ||
           error_set(error, "--history needs an element below %" PRIu64 "%s, not '%s'", count,
                     array->memory.kind == MEMORY_IMAGE ? ", or a pixel's X,Y" : "", text);
}

static void put_change(struct buffer *text, bool json, const struct turn *turn, const struct array *array,
                       const char *bytes) {
    const char *kernel = turn->effects->kernel ? turn->effects->kernel->name : NULL,
               *function = turn->call->function->name;
    if (json) {
        struct json out = {text, true};
        json_open(out, NULL, '{');
        json_number(out, "call", turn->call->id);
        json_text(out, "function", function);
        json_text(out, "kernel", kernel);
        values_json(out, "value", &array->layout, bytes);
        json_close(out, '}');
        return;
    }
    buffer_printf(text, "  call %" PRIu64 " ", turn->call->id);
    text_plain(text, kernel ? kernel : function, strlen(kernel ? kernel : function), false);
    buffer_puts(text, ": ");
    values_text(text, &array->layout, bytes);
    buffer_puts(text, "\n");
}

/* The looks come in the order of the calls, which a user event can make another than that of the commands. */
static void put_changes(struct buffer *text, bool json, struct trace *trace, const struct array *array,
                        const struct buffer *looks) {
    uint64_t stride = layout_stride(&array->layout), call;
    struct table by_call = {0};
    for (size_t at = 0; at + sizeof call + stride <= looks->size; at += sizeof call + stride) {
        memcpy(&call, looks->data + at, sizeof call);
        table_put(&by_call, call, looks->data + at + sizeof call);
    }
    const char *last = NULL, *bytes;
    struct schedule schedule = {0};
    struct walk walk;
    walk_start(&walk, trace, 0);
    walk_as_run(&walk, (uint64_t[OVERTAKEN_FENCES]){0});
    for (const struct turn *turn; (turn = walk_next_turn(&walk, &schedule));) {
        if (!turn->runs || !(bytes = table_get(&by_call, turn->call->id)))
            continue;
        if (last ? memcmp(last, bytes, stride) != 0 : !memory_starts_unwritten(&array->root))
            put_change(text, json, turn, array, bytes);
        last = bytes;
    }
    walk_end(&walk);
    schedule_free(&schedule);
    table_free(&by_call, NULL);
}

static void print(struct trace *trace, const struct pass *pass, const struct array *array, uint64_t index,
                  bool json) {
    struct buffer text = {0}, origin = {0}, type = {0}, looks = {0};
    struct json out = {&text, true};
    pass_load_probed(pass, DATA_RESULT, 0, &looks);
    buffer_printf(&origin, "replayed on %s", pass->report->device);
    values_print_type(&type, &array->layout);
    if (json) {
        json_open(out, NULL, '{');
        json_number(out, "memory", array->memory.id);
        json_number(out, "element", index);
        json_text(out, "type", buffer_text(&type));
        json_text(out, "origin", buffer_text(&origin));
        json_open(out, "history", '[');
    } else {
        buffer_printf(&text, "Element %" PRIu64 " of %s, ", index,
                      memory_name(array->memory.kind, array->memory.id).text);
        buffer_printf(&type, ", %s", buffer_text(&origin));
        text_plain(&text, type.data, type.size, false);
        buffer_puts(&text, "\n");
    }
    size_t heading = text.size;
    put_changes(&text, json, trace, array, &looks);
    printf("%s%s", buffer_text(&text), json ? "]}\n" : text.size == heading ? "  nothing writes it\n" : "");
    buffer_free(&text);
    buffer_free(&origin);
    buffer_free(&type);
    buffer_free(&looks);
}

bool history_print(struct trace *trace, struct pass_settings settings, const struct array *array,
                   const char *element, bool json, struct error *error) {
    uint64_t index, stride = layout_stride(&array->layout);
    if (!find_element(array, element, &index, error))
        return false;
    if (array->root.kind == MEMORY_IMAGE && stride != array->root.pixel_size)
        return error_set(error, "--history follows whole pixels, so --type must have %" PRIu32 " bytes",
                         array->root.pixel_size);
    struct followed_bytes followed = {
        array->root, region_linear(array->root.id, region_locate(&array->region, index * stride), stride)};
    struct pass pass;
    settings.followed = &followed;
    settings.quiet = true;
    if (pass_run(&settings, trace, &pass, error) && pass.report->ending != PASS_DONE)
        error_set(error, "the replay ends at call %" PRIu64 ": %s", (uint64_t)pass.report->call,
                  pass_stop_reason(pass.report));
    if (!error_is_set(error))
        print(trace, &pass, array, index, json);
    if (!error_is_set(error) && pass.report->last_call)
        message_note("the history ends at call %" PRIu64 ": %s", pass.report->last_call,
                     pass_stop_reason(pass.report));
    pass_free(&pass);
    return trace_ok(trace, error) && !error_is_set(error);
}
