#include "replay/inspect/logged_source.h"

#include "core/base/scratch.h"
#include "viewer/export/folder.h"

#include <inttypes.h>
#include <stdlib.h>

/* The words at the start of a log. A point's number and then its value follow for each entry. */
enum { LOG_USED, LOG_ROOM, LOG_IS_CUT, LOG_ITEM, LOG_HEAD = 8 };

enum { POINT_COLUMNS = 12 };

static void take_point(struct logged_source *source, const struct value *row) {
    struct element element = {value_as_number(&row[8]) % (ELEMENT_DOUBLE + 1),
                              .lanes = value_as_number(&row[9]) % 17};
    struct watch_point point = {value_as_number(&row[1]),  value_as_number(&row[2]),
                                value_as_number(&row[3]),  value_as_number(&row[4]),
                                value_as_number(&row[5]),  value_as_number(&row[6]),
                                value_strdup(&row[7]),     element,
                                value_as_number(&row[10]), (int64_t)value_as_number(&row[11])};
    buffer_append(&source->points, &point, sizeof point);
}

bool logged_source_make(struct logged_source *source, const struct lone_launch *lone,
                        const struct changes *changes, struct trace *device, struct error *error) {
    struct buffer lists = {0};
    struct error why = {0};
    *source = (struct logged_source){.lone = lone};
    parsing_ask(&lone->trace->database,
                &(struct parser_task){REQUEST_WATCH, lone->build, lone->kernel, changes_of_source(changes),
                                      &device->database},
                &source->answer, &why);
    struct value rows = value_of_buffer(&source->answer), row[POINT_COLUMNS];
    while (values_take_row(&rows, row, POINT_COLUMNS, &lists))
        if (value_as_number(row) == WATCH_POINT)
            take_point(source, row);
    buffer_free(&lists);
    return !error_is_set(&why) || error_set(error, "cannot watch %s: %s", lone->kernel, why.text);
}

static size_t words_of(struct element element) {
    return (element_size(element) * element.lanes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

/* Each unit of a linked program has its own copy, so `name` sets them apart. */
static void put_logger(struct buffer *out, const char *name, const char *type, struct element element,
                       bool hashes) {
    size_t words = words_of(element), lanes = element.lanes, lane_size = element_size(element);
    const char *extension = element.type == ELEMENT_DOUBLE ? "fp64"
                            : element.type == ELEMENT_HALF ? "fp16"
                                                           : NULL;
    if (extension)
        buffer_printf(out, "#pragma OPENCL EXTENSION cl_khr_%s : enable\n", extension);
    buffer_printf(out,
                  "%s %s(__global uint *l_, uint p_, %s v_) {\n  if (!l_) return v_;\n  union { %s v_; uint "
                  "w_[%zu]; } u_;\n  u_.w_[0] = 0; u_.v_ = v_;\n",
                  type, name, type, type, words);
    if (lanes * lane_size % sizeof(uint32_t)) /* what lies past the last lane is not defined */
        buffer_printf(out, "  u_.w_[%zu] &= 0x%xu;\n", words - 1,
                      (1u << 8 * (lanes * lane_size % sizeof(uint32_t))) - 1);
    if (!hashes)
        buffer_printf(out,
                      "  uint a_ = l_[%d];\n  if (a_ + %zu > l_[%d]) { l_[%d] = 1; l_[%d] = 0; return v_; "
                      "}\n  l_[%d] = a_ + %zu; l_[a_] = p_;\n",
                      LOG_USED, words + 1, LOG_ROOM, LOG_IS_CUT, LOG_ROOM, LOG_USED, words + 1);
    for (size_t i = 0; i < words; i++) {
        if (hashes)
            buffer_printf(out, "  if (u_.w_[%zu]) *l_ = rotate(*l_ ^ u_.w_[%zu], 13u) * 0x9e3779b1u + 1u;\n",
                          i, i);
        else
            buffer_printf(out, "  l_[a_ + %zu] = u_.w_[%zu];\n", i + 1, i);
    }
    buffer_puts(out, "  return v_;\n}\n");
}

static void put_start(struct buffer *out, const struct lone_launch *lone, bool hashes) {
    buffer_puts(out, "#define CLTAPE_START if (cltape_log) cltape_log = ");
    if (hashes) {
        buffer_printf(out, "cltape_log + %d", LOG_HEAD);
        for (uint64_t i = 0, step = 1; i < 3; step *= lone->global[i++])
            buffer_printf(out, " + (get_global_id(%" PRIu64 ") - %" PRIu64 ") * %" PRIu64, i, lone->offset[i],
                          step);
    } else {
        for (int i = 0; i < 3; i++)
            buffer_printf(out, "get_global_id(%d) == cltape_log[%d] %s ", i, LOG_ITEM + i,
                          i < 2 ? "&&" : "? cltape_log : 0");
    }
    buffer_puts(out, ";\n");
}

static void put_prelude(struct buffer *out, const struct logged_source *source, const struct logging *logging,
                        size_t unit) {
    struct table defined = {0};
    struct buffer type = {0};
    put_start(out, source->lone, !logging->item);
    for (size_t i = 0; i < logged_source_count(source); i++) {
        const struct watch_point *point = BUFFER_ITEMS(&source->points, struct watch_point) + i;
        if (!logging->is_logged[i]) {
            buffer_printf(out, "#define cltape_%zu(x) x\n", i);
            continue;
        }
        char name[48];
        buffer_clear(&type);
        element_print_type(&type, point->element);
        snprintf(name, sizeof name, "cltape_put_%s_%zu", buffer_text(&type), unit);
        uint64_t key = 1 + point->element.type + 16 * point->element.lanes;
        if (!table_get(&defined, key) && table_put(&defined, key, out))
            put_logger(out, name, buffer_text(&type), point->element, !logging->item);
        buffer_printf(out, "#define cltape_%zu(x) %s(cltape_log, %zuu, %sx)\n", i, name, i,
                      point->is_truth ? "!!" : "");
    }
    buffer_puts(out, "#line 1\n");
    table_free(&defined, NULL);
    buffer_free(&type);
}

static void write_files(const struct logged_source *source, const struct logging *logging,
                        const struct folder *folder) {
    struct value rows = value_of_buffer(&source->answer), row[POINT_COLUMNS];
    struct buffer lists = {0}, text = {0};
    for (size_t unit = 0; values_take_row(&rows, row, POINT_COLUMNS, &lists); buffer_clear(&text)) {
        if (value_as_number(row) != WATCH_FILE)
            continue;
        if (value_as_number(&row[3]))
            put_prelude(&text, source, logging, unit++);
        size_t mark = value_size(&row[2]) >= 3 && !memcmp(row[2].bytes, "\xEF\xBB\xBF", 3) ? 3 : 0;
        buffer_append(&text, row[2].bytes + mark, value_size(&row[2]) - mark);
        char *name = value_strdup(&row[1]);
        if (!strchr(name, '/'))
            folder_put(folder, name, text.data, text.size);
        free(name);
    }
    buffer_free(&lists);
    buffer_free(&text);
}

/* x++ has the old value, and the new one is wanted. */
static void apply_step(const struct watch_point *point, unsigned char *bytes) {
    size_t size = element_size(point->element);
    for (unsigned char *lane = bytes; point->step && lane < bytes + size * point->element.lanes;
         lane += size) {
        uint64_t bits = 0;
        char sum[32];
        memcpy(&bits, lane, size);
        bits += point->step;
        snprintf(sum, sizeof sum, "%a", element_value(point->element, lane) + (double)point->step);
        if (element_is_float(point->element))
            element_parse(point->element, sum, lane);
        else
            memcpy(lane, &bits, size);
    }
}

/* A kernel that writes out of bounds may have damaged the log. */
static void decode(const struct logged_source *source, struct value_log *log) {
    uint32_t *words = BUFFER_ITEMS(&log->words, uint32_t);
    size_t end = words[LOG_USED] <= BUFFER_COUNT(&log->words, uint32_t) ? words[LOG_USED] : 0, at = LOG_HEAD;
    while (at < end && words[at] < logged_source_count(source)) {
        struct logged_value value = {BUFFER_ITEMS(&source->points, struct watch_point) + words[at],
                                     (unsigned char *)&words[at + 1]};
        if ((at += 1 + words_of(value.point->element)) > end)
            break;
        apply_step(value.point, value.bytes);
        buffer_append(&log->values, &value, sizeof value);
    }
    log->is_cut = words[LOG_IS_CUT] || at != end;
}

bool logged_source_run(const struct logged_source *source, const struct logging *logging,
                       struct pass_settings settings, struct pass *pass, struct value_log *log,
                       struct error *error) {
    const struct lone_launch *lone = source->lone;
    const uint64_t *item = logging->item;
    uint64_t words = LOG_HEAD + (item ? logging->words : lone->global[0] * lone->global[1] * lone->global[2]);
    struct launch_log shape = {words * sizeof(uint32_t), {LOG_HEAD, words}};
    for (int i = 0; item && i < 3; i++)
        shape.head[LOG_ITEM + i] = item[i];
    *pass = (struct pass){0};
    *log = (struct value_log){0};

    char *path = scratch_subfolder(error);
    if (!path)
        return false;
    write_files(source, logging, &(struct folder){path, lone->trace, error});
    settings.log = &shape;
    settings.changes.sources = path;
    bool ran = !error_is_set(error) && lone_launch_run(lone, settings, pass, error) &&
               ((pass_load_probed(pass, DATA_MAPPED, 0, &log->words) && log->words.size == shape.size) ||
                error_set(error, "the log of %s could not be read", lone->kernel));
    free(path);
    if (ran && item)
        decode(source, log);
    return ran;
}

uint32_t value_log_hash(const struct value_log *log, uint64_t index) {
    return BUFFER_ITEMS(&log->words, uint32_t)[LOG_HEAD + index];
}

void value_log_free(struct value_log *log) {
    buffer_free(&log->words);
    buffer_free(&log->values);
}

void logged_source_free(struct logged_source *source) {
    BUFFER_EACH (struct watch_point, point, &source->points)
        free(point->name);
    buffer_free(&source->points);
    buffer_free(&source->answer);
}
