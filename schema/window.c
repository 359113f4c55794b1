#include "schema/window.h"

#include "core/model/setup_calls.h"

#include <stdlib.h>
#include <sys/param.h>

/* Shares of the size. The log must hold the one transaction that drops the calls between two checkpoints. */
#define LOG_SHARE(size) ((size) / 4)
#define STEP(size) ((size) / 16)
#define DUE_AFTER(size) ((size) / 3)
#define OVERDUE_AFTER(size) ((size) / 2)

enum { LOG_BYTES_PER_CALL = 40, READER_PATIENCE_MS = 5000, NAP_MS = 20 };

#define NOT_QUIET \
    "keep_last found no quiet moment for a checkpoint, so what the objects held here is not known"
#define NOT_WHOLE \
    "the checkpoint at which the trace starts was not finished, so what the objects held is not known"
#define HAS_VARIABLES \
    "a checkpoint cannot hold the program-scope variables or the pipes that earlier launches used"

struct checkpoint {
    struct past past;
    uint64_t awaited; /* payloads */
    bool has_variables;
    bool has_lost_data; /* between it and the next */
};

struct window {
    struct store *store;
    uint64_t size, largest_checkpoint;
    struct setup_calls setup;
    struct buffer checkpoints; /* struct checkpoint: the start of the trace, then the later ones */
    uint32_t seen;
    struct table
        chunks; /* those that the layer has sent since the last checkpoint, and will not send again */
    uint64_t used, grown; /* of the file; since the last checkpoint */
    uint64_t last_call;
    bool is_in_checkpoint, is_over, may_lack_chunks, has_variables, has_stuck_reader;
};

static struct checkpoint *all(const struct window *window) {
    return BUFFER_ITEMS(&window->checkpoints, struct checkpoint);
}

static size_t count(const struct window *window) {
    return BUFFER_COUNT(&window->checkpoints, struct checkpoint);
}

static struct checkpoint *newest(const struct window *window) {
    return &all(window)[count(window) - 1];
}

/* The start of the run stands for the first checkpoint. */
struct window *window_new(struct store *store, uint64_t size) {
    struct window *window = calloc(1, sizeof *window);
    if (!window || !buffer_extend(&window->checkpoints, sizeof(struct checkpoint))) {
        free(window);
        return NULL;
    }
    window->store = store;
    window->size = size;
    store_limit_log(store, MIN(LOG_SHARE(size) / 2, STORE_LONGEST_LOG));
    return window;
}

void window_free(struct window *window) {
    if (!window)
        return;
    BUFFER_EACH (struct checkpoint, checkpoint, &window->checkpoints)
        past_free(&checkpoint->past);
    buffer_free(&window->checkpoints);
    setup_calls_free(&window->setup);
    table_free(&window->chunks, NULL);
    free(window);
}

static void note_failure(const struct window *window, bool failed) {
    if (failed)
        error_set(&window->store->database.error, "the writer is out of memory");
}

static void list_survivors(const struct window *window, struct past *past) {
    setup_calls_list(&window->setup, &past->calls);
    setup_calls_list_objects(&window->setup, OBJECT_KERNEL, &past->kernels);
    setup_calls_list_objects(&window->setup, OBJECT_PROGRAM, &past->programs);
    note_failure(window,
                 window->setup.failed || past->calls.failed || past->kernels.failed || past->programs.failed);
}

/* A reader keeps the log from being folded in. `cltape save` soon lets go; one that stays is waited for once.
 */
static void empty_log(struct window *window) {
    int waited = 0;
    bool is_empty;
    while (!(is_empty = store_shrink_log(window->store)) && !window->has_stuck_reader &&
           waited < READER_PATIENCE_MS)
        waited += sqlite3_sleep(NAP_MS);
    window->has_stuck_reader = !is_empty;
}

static void spare_payloads(struct table *spared, const struct buffer *payloads) {
    for (size_t at = 0; at < payloads->size;) {
        const struct data *data = (const void *)(payloads->data + at);
        store_spare_chunks(spared, (const struct hash *)(data + 1), chunk_count(data->size));
        at += past_payload_size(data);
    }
}

static void drop_chunks(struct window *window) {
    struct table spared = {0};
    const void *key;
    for (size_t cursor = 0; (key = table_next(&window->chunks, &cursor));)
        store_spare_chunks(&spared, &(struct hash){.low = (uintptr_t)key}, 1);
    BUFFER_EACH (const struct checkpoint, checkpoint, &window->checkpoints)
        spare_payloads(&spared, &checkpoint->past.payloads);
    store_drop_unused_chunks(window->store, &spared);
    store_commit(window->store);
}

static void start_at(struct window *window, size_t index) {
    for (size_t i = 0; i < index; i++)
        past_free(&all(window)[i].past);
    window->checkpoints.size -= index * sizeof(struct checkpoint);
    memmove(all(window), all(window) + index, window->checkpoints.size);
    struct checkpoint *start = all(window);
    if (start->awaited) /* another thread may have been making an object just then */
        list_survivors(window, &start->past);
    start->past.flaw = start->awaited == CHECKPOINT_NOT_QUIET ? NOT_QUIET
                       : start->awaited                       ? NOT_WHOLE
                       : start->has_variables                 ? HAS_VARIABLES
                                                              : NULL;
    empty_log(window);
    past_drop_calls(window->store, &start->past);
    empty_log(window);
    past_drop_rows(window->store, &start->past);
    empty_log(window);
    drop_chunks(window);
    window->used = store_used(window->store);
}

static void add_checkpoint(struct window *window, const struct call *call, struct shared_rows rows) {
    struct checkpoint *checkpoint = buffer_extend(&window->checkpoints, sizeof *checkpoint);
    note_failure(window, !checkpoint);
    if (!checkpoint)
        return;
    checkpoint->past = (struct past){call->id, call->start, .rows = rows};
    checkpoint->has_variables = window->has_variables;
    checkpoint->awaited = call_number(call, ROLE_OBJECT_COUNT);
    list_survivors(window, &checkpoint->past);
    table_free(&window->chunks, NULL);
    window->largest_checkpoint = MAX(window->largest_checkpoint, call_number(call, ROLE_SIZE));
    window->may_lack_chunks |= checkpoint->awaited == CHECKPOINT_NOT_QUIET; /* threads may race with it */
    window->is_in_checkpoint = true;
    window->is_over = false;
    window->grown = 0;
    window->used = store_used(window->store);
    window->seen++;
}

static bool keeps_state(const struct kernel *kernel) {
    bool found = kernel->facts && (kernel->facts->uses & USES_PROGRAM_VARIABLES);
    for (size_t i = 0; i < kernel->count; i++)
        found |= (kernel->arguments[i].qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0;
    return found;
}

void window_add_call(struct window *window, const struct call *call, const struct kernel *kernel,
                     struct shared_rows rows) {
    if (window->is_in_checkpoint && call_is_programs(call)) {
        window->is_in_checkpoint = false;
        window->used = store_used(window->store);
    }
    window->last_call = MAX(window->last_call, call->id);
    window->has_variables |= kernel && keeps_state(kernel);
    setup_calls_add(&window->setup, call);
    if (call->function->id == API_checkpoint)
        add_checkpoint(window, call, rows);
}

bool window_admits_chunk(struct window *window, struct hash hash) {
    window->may_lack_chunks |= window->is_over;
    if (!window->is_over)
        note_failure(window, !table_put(&window->chunks, hash.low | 1, (void *)(uintptr_t)(hash.low | 1)));
    return !window->is_over;
}

static bool lacks_chunks(const struct window *window, const struct data *data, const struct hash *hashes) {
    for (size_t i = 0; window->may_lack_chunks && i < chunk_count(data->size); i++)
        if (!store_has_chunk(window->store, hashes[i]))
            return true;
    return false;
}

bool window_admits_data(struct window *window, const struct data *data, const struct hash *hashes) {
    struct checkpoint *last = newest(window);
    if (lacks_chunks(window, data, hashes)) {
        last->has_lost_data = true;
        store_note(window->store, NOTE_GAP,
                   (struct value[NOTE_MAX_VALUES]){value_number(data->call), value_text(PAST_LOST_DATA)});
        return false;
    }
    if (data->call != last->past.checkpoint)
        return true;
    buffer_append(&last->past.payloads, data, sizeof *data);
    buffer_append(&last->past.payloads, hashes, chunk_count(data->size) * sizeof *hashes);
    note_failure(window, last->past.payloads.failed);
    if (!--last->awaited && count(window) == 1 && store_commit(window->store))
        start_at(window, 0);
    return false;
}

/* An end that replays is worth more than a longer one that does not. */
static size_t first_sound(const struct window *window) {
    size_t found = count(window);
    for (size_t i = count(window); i-- > 0 && !all(window)[i].has_lost_data;)
        found = all(window)[i].awaited ? found : i;
    return found < count(window) ? found : 0;
}

struct window_needs window_tend(struct window *window) {
    uint64_t size = window->size, used = store_used(window->store);
    uint64_t most = size - LOG_SHARE(size) - STEP(size) + window->largest_checkpoint;
    window->grown += window->is_in_checkpoint || used < window->used ? 0 : used - window->used;
    window->used = used;
    if (store_log_size(window->store) > LOG_SHARE(size) - STEP(size))
        empty_log(window);
    while (!error_is_set(&window->store->database.error) &&
           (first_sound(window) || (window->used > most && count(window) > 1)))
        start_at(window, MAX(first_sound(window), 1));
    window->is_over = window->used > most && !window->is_in_checkpoint;

    uint64_t filled =
        MAX(window->grown, 2 * LOG_BYTES_PER_CALL * (window->last_call - newest(window)->past.checkpoint));
    bool is_overdue = filled >= OVERDUE_AFTER(size) || window->is_over;
    bool is_due = is_overdue || filled >= DUE_AFTER(size) || newest(window)->has_lost_data ||
                  (newest(window)->awaited && !window->is_in_checkpoint);
    return (struct window_needs){is_due ? window->seen + 1 : 0, is_overdue ? window->seen + 1 : 0, STEP(size),
                                 window->used > most + STEP(size) / 2 && window->grown < STEP(size)};
}
