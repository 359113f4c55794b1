#include "replay/run/unwritten_source.h"

#include <sys/param.h>

/* The first differing value as a pass has it. */
static bool read_value(const struct pass *pass, const struct difference *difference, uint64_t *value) {
    const struct sample *sample = difference->deviation.samples;
    const struct data *result = &difference->result;
    struct payload payload = {0};
    size_t index = sample->position / CHUNK_SIZE, at = sample->position % CHUNK_SIZE,
           size = chunk_size(result->size, index);
    const char *chunk =
        pass->results && trace_payload(pass->results, result->call, result->role, result->index, &payload) &&
                payload.data.size == result->size
            ? trace_chunk(pass->results, payload_hash(&payload, index), size)
            : NULL;
    *value = 0;
    if (chunk)
        memcpy(value, chunk + at, MIN(element_size(sample->element), size - at));
    payload_free(&payload);
    return chunk;
}

static bool changes_value(const struct pass_settings *settings, struct trace *trace,
                          const struct difference *difference, uint64_t base) {
    struct pass pass;
    uint64_t value;
    bool changes = pass_run(settings, trace, &pass, &(struct error){0}) &&
                   read_value(&pass, difference, &value) && value != base;
    pass_free(&pass);
    return changes;
}

uint64_t unwritten_source_find(struct pass_settings settings, struct trace *trace, const struct pass *base,
                               const struct difference *difference) {
    struct database *database = &trace->database;
    struct buffer candidates = {0};
    sqlite3_stmt *row = DATABASE_SQL(database,
                                     "SELECT id FROM memory WHERE parent_id IS NULL AND created_by < ? AND "
                                     "ifnull(flags, '') NOT LIKE '%USE_HOST_PTR%'"
                                     " AND ifnull(flags, '') NOT LIKE '%COPY_HOST_PTR%' ORDER BY id",
                                     value_number(difference->call));
    while (database_step(database, row))
        buffer_append(&candidates, &(uint64_t){sqlite3_column_int64(row, 0)}, sizeof(uint64_t));
    const uint64_t *ids = BUFFER_ITEMS(&candidates, uint64_t);
    uint64_t value;
    size_t low = 0, high = read_value(base, difference, &value) ? BUFFER_COUNT(&candidates, uint64_t) : 0;
    bool shown = high == 1; /* that the fill of those from `low` to `high` changes the value */
    settings.fill = FILL_FIRST;
    settings.except.fill = difference->fill;
    settings.quiet = true;
    while (high - low > shown) {
        size_t middle = MAX((low + high) / 2, low + 1);
        settings.except.first = ids[low];
        settings.except.last = ids[middle - 1];
        shown = changes_value(&settings, trace, difference, value);
        *(shown ? &high : &low) = middle;
    }
    uint64_t found = shown ? ids[low] : 0;
    buffer_free(&candidates);
    return found;
}
