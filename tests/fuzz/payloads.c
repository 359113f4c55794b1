/* Stored chunks through the trace reader, into a strided region and out again.
 * Input: struct head, then each stored chunk as a byte of enum lie and a piece. */
#include "core/model/element.h"
#include "schema/trace.h"
#include "tests/fuzz/fuzz.h"

extern const char tables_sql[];

enum { MOST_BYTES = 4 * CHUNK_SIZE, MOST_ROWS = 4096 };

struct head {
    uint32_t size, offset, width, rows, slices, row_pitch, slice_pitch;
    char type[12];
};

/* Hashes are computed here, or no mutation would get past them. */
enum lie { LIE_NOT_PACKED = 1, LIE_HASH = 2, LIE_CHECKSUM = 4, LIE_SIZE = 8, LIE_MISSING = 16 };

static struct trace *empty_trace(void) {
    static struct trace trace = {.database.path = "fuzz"};
    if (!trace.database.db && sqlite3_open(":memory:", &trace.database.db) == SQLITE_OK)
        database_script(&trace.database, tables_sql);
    trace.database.error = (struct error){0};
    for (sqlite3_stmt *used = NULL; (used = sqlite3_next_stmt(trace.database.db, used));)
        sqlite3_reset(used);
    REQUIRE(database_script(&trace.database, "DELETE FROM t_chunk; DELETE FROM t_data"));
    return &trace;
}

static struct hash add_chunk(struct database *database, struct input *input) {
    static char unpacked[2 * CHUNK_SIZE];
    uint8_t lies;
    size_t size;
    input_take(input, &lies, sizeof lies);
    char *stored = input_piece(input, &size);
    size_t whole = ZSTD_decompress(unpacked, sizeof unpacked, stored, size);
    bool packed = !(lies & LIE_NOT_PACKED) && !ZSTD_isError(whole);
    struct hash hash = packed ? hash_bytes(unpacked, whole) : hash_bytes(stored, size);
    hash.low ^= lies & LIE_HASH;
    struct value row[] = {
        value_bytes(&hash, sizeof hash), value_number((packed ? whole : size) ^ (lies & LIE_SIZE)),
        value_number(chunk_checksum(hash, hash_bytes(stored, size)) ^ (lies & LIE_CHECKSUM)),
        value_bytes(stored, size)};
    if (!(lies & LIE_MISSING))
        database_run(database, database_prepare(database, "REPLACE INTO t_chunk VALUES (NULL, ?, ?, ?, ?)",
                                                row, COUNT_OF(row), 1 | 1 << 3));
    free(stored);
    return hash;
}

/* Whatever was unpacked must be the bytes that the payload names. */
static void require_named_bytes(const struct payload *payload, const struct region *region,
                                const void *base) {
    static char scratch[CHUNK_SIZE];
    for (size_t i = 0; i < chunk_count(payload->data.size); i++) {
        const void *chunk = region_chunk(region, base, i, scratch);
        REQUIRE(hash_bytes(chunk, chunk_size(payload->data.size, i)).low == payload_hash(payload, i).low);
    }
}

static void read_as(const char *type, const struct buffer *bytes) {
    struct element element = element_from_name(type);
    struct buffer text = {0};
    size_t lane = element_size(element);
    for (size_t at = 0; at + lane <= bytes->size && at < 64; at += lane) {
        const char *first = bytes->data, *other = bytes->data + at;
        element_print(&text, element, other);
        REQUIRE(element_distance(element, other, other) == 0);
        REQUIRE(element_distance(element, first, other) == element_distance(element, other, first));
    }
    buffer_free(&text);
}

static void unpack(struct trace *trace, const struct payload *payload, const struct head *head) {
    struct buffer bytes = {0};
    struct region whole = region_linear(0, 0, payload->data.size);
    if (trace_load(trace, payload, &bytes)) {
        require_named_bytes(payload, &whole, bytes.data);
        read_as(head->type, &bytes);
    }
    buffer_free(&bytes);

    struct region region = {
        0, head->offset, head->width, head->rows, head->slices, head->row_pitch, head->slice_pitch};
    if (!region_fits(&region, MOST_BYTES) || region.rows * region.slices > MOST_ROWS)
        return;
    void *base = malloc(region.offset + region_span(&region));
    if (trace_unpack(trace, payload, &region, base))
        require_named_bytes(payload, &region, base);
    free(base);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct trace *trace = empty_trace();
    struct input input = {data, size};
    struct head head;
    struct hash hashes[MOST_BYTES / CHUNK_SIZE];
    size_t count = 0;
    input_take(&input, &head, sizeof head);
    head.type[sizeof head.type - 1] = 0;
    while (input.left && count < COUNT_OF(hashes))
        hashes[count++] = add_chunk(&trace->database, &input);
    struct value row[] = {value_number(head.size), value_bytes(hashes, count * sizeof *hashes)};
    database_run(&trace->database,
                 database_prepare(&trace->database, "INSERT INTO t_data VALUES (1, 0, 0, 1, 0, ?, 0, ?)", row,
                                  COUNT_OF(row), 1 << 1));

    struct payload payload = {0};
    while (trace_next_payload(trace, &payload)) {
        unpack(trace, &payload, &head);
        for (size_t i = 0; i < count; i++)
            trace_chunk_intact(trace, payload_hash(&payload, i));
    }
    payload_free(&payload);
    return 0;
}
