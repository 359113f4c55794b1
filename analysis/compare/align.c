#include "analysis/compare/align.h"

#include "analysis/compare/judgement.h"
#include "analysis/compare/resync.h"
#include "core/base/message.h"
#include "core/model/effects.h"
#include "schema/lookup.h"

#include <stdlib.h>

/* What two threads may have in common, from the strongest sign that they correspond to none at all. */
enum likeness { SAME_DATA, SAME_COMMANDS, SAME_FIRST_COMMAND, BOTH_ENQUEUE, LIKENESS_COUNT };

struct thread {
    uint64_t id, first_call;
    uint64_t digests[LIKENESS_COUNT];
    struct thread *partner;
    bool parted;
    /* Of A's, since it parted: its next commands, and the numbers of their counterparts or -1. */
    uint64_t commands, planned_until;
    int64_t plan[RESYNC_WINDOW];
};

/* A's threads have these in the file of steps, if they are there at all. */
#define OF_A(id) ((id) + ((uint64_t)1 << 40))

enum step_flag { STEP_FAILED = 1, STEP_LAUNCHES = 2 };

/* A thread's calls of one stream. Of B's, only those that are notable are stored: the others succeeded. */
struct counter {
    uint64_t surveyed, stored, paired;
};

/* Commands are counted together, as stream 0; every other function has a stream of its own. */
static uint64_t stream_of(const struct api_function *function) {
    bool is_command = (function->flags & API_COMMAND) && function->operation != OP_OTHER;
    return is_command ? 0 : function->id + 1;
}

bool alignment_status_matters(const struct api_function *function) {
    return function->operation != OP_QUERY && function->id != API_clCreateContextFromType;
}

static bool is_paired(const struct api_function *function) {
    return alignment_status_matters(function) || (function->flags & API_SYNC);
}

static void mix(uint64_t *digest, const void *bytes, size_t size) {
    uint64_t words[] = {*digest, hash_bytes(size ? bytes : "", size).low};
    *digest = hash_bytes(words, sizeof words).low;
}

/* What corresponding commands share. Object ids depend on the order of threads, and work-group sizes on the
 * device, so neither is part of it. */
static uint64_t shape_of(const struct walk *walk) {
    static const enum api_role ROLES[] = {ROLE_SIZE,       ROLE_SRC_OFFSET, ROLE_DST_OFFSET, ROLE_REGION,
                                          ROLE_SRC_ORIGIN, ROLE_DST_ORIGIN, ROLE_GLOBAL_SIZE};
    const struct call *call = &walk->call;
    const struct kernel *kernel = objects_kernel(&walk->objects, call_number(call, ROLE_KERNEL));
    uint64_t words[COUNT_OF(ROLES)][3], shape = call->function->id;
    for (size_t i = 0; i < COUNT_OF(ROLES); i++)
        for (size_t j = 0; j < 3; j++)
            words[i][j] = call_number(call, ROLES[i]) + value_item(call_input(call, ROLES[i]), j);
    mix(&shape, words, sizeof words);
    if (kernel)
        mix(&shape, kernel->name, strlen(kernel->name));
    return shape;
}

static struct thread *thread_of(struct alignment *alignment, int side, const struct call *call) {
    uint64_t id = (uint64_t)call->thread + 1;
    struct thread *thread = table_get(&alignment->threads[side], id);
    if (thread)
        return thread;
    if (!(thread = table_add(&alignment->threads[side], id, sizeof *thread)))
        message_out_of_memory();
    *thread = (struct thread){.id = id, .first_call = call->id};
    return thread;
}

static uint64_t key_of(uint64_t thread, uint64_t stream) {
    return thread << 16 | stream;
}

static struct counter *counter_of(struct alignment *alignment, uint64_t thread, uint64_t stream) {
    uint64_t key = key_of(thread, stream);
    struct counter *counter = table_get(&alignment->counters, key);
    if (!counter && !(counter = table_add(&alignment->counters, key, sizeof *counter)))
        message_out_of_memory();
    return counter;
}

static void digest_call(struct thread *thread, struct trace *trace, const struct call *call, uint64_t shape,
                        struct payload *input) {
    const struct api_function *function = call->function;
    uint64_t *digests = thread->digests;
    if (shape) {
        mix(&digests[SAME_DATA], &shape, sizeof shape);
        mix(&digests[SAME_COMMANDS], &shape, sizeof shape);
        if (!digests[BOTH_ENQUEUE])
            digests[SAME_FIRST_COMMAND] = shape;
        digests[BOTH_ENQUEUE] = true;
    }
    const struct value *value = call_input(call, function->operation == OP_FILL ? ROLE_PATTERN : ROLE_VALUE);
    if (value_size(value))
        mix(&digests[SAME_DATA], value->bytes, value->count);
    if ((function->operation == OP_COPY || function->operation == OP_UNMAP || memory_created_by(function)) &&
        trace_payload(trace, call->id, DATA_INPUT, 0, input))
        mix(&digests[SAME_DATA], input->hashes.data, input->hashes.size);
}

/* For each storage: which launch of which kernel last could write it, through which argument. After a
 * parting, that tells apart two reads of one size. */
struct origins {
    struct table by_storage, launches; /* the second counts them, by shape */
    struct effects effects;
};

static uint64_t origin_of(struct origins *origins, const struct walk *walk, uint64_t shape) {
    const struct effects *effects = &origins->effects;
    effects_find(&origins->effects, &walk->objects, &walk->call);
    uint64_t key = shape | 1, launches = (uintptr_t)table_get(&origins->launches, key) + 1;
    if (effects->kernel)
        table_put(&origins->launches, key, (void *)(uintptr_t)launches);
    EACH_EFFECT (effect, effects) {
        if (!effects->kernel || !(effect->access & ACCESS_WRITE))
            continue;
        uint64_t writer = (shape + 2 * effect->index + (launches << 20)) | 1;
        table_put(&origins->by_storage, effect->region.memory, (void *)(uintptr_t)writer);
    }
    return effects->source.memory ? (uintptr_t)table_get(&origins->by_storage, effects->source.region.memory)
                                  : 0;
}

static void store_step(struct alignment *alignment, uint64_t thread, const struct call *call, uint64_t shape,
                       uint64_t origin) {
    uint64_t stream = stream_of(call->function);
    struct counter *counter = counter_of(alignment, thread, stream);
    uint64_t number = counter->surveyed++;
    if (call_succeeded(call) && !(call->function->flags & API_COMMAND) && call->function->id != API_completed)
        return;
    counter->stored++;
    bool failed =
        call->returned && call->status && alignment_status_matters(call->function) && thread < OF_A(0);
    int64_t row[] = {(int64_t)key_of(thread, stream),
                     (int64_t)number,
                     (int64_t)call->id,
                     (int64_t)shape,
                     call->returned ? call->status : BATCH_NULL,
                     (int64_t)origin,
                     failed ? STEP_FAILED : 0};
    row[6] |= call->function->operation == OP_LAUNCH ? STEP_LAUNCHES : 0;
    memcpy(batch_add(alignment->new_steps), row, sizeof row);
}

/* With `again`, it only stores A's commands, which a parting needs. */
static void survey(struct alignment *alignment, int side, struct trace *trace, bool again) {
    struct walk walk;
    struct payload input = {0};
    struct origins origins = {0};
    for (walk_start_ahead(&walk, trace); walk_next(&walk);) {
        const struct call *call = &walk.call;
        if (!is_paired(call->function) || (again && stream_of(call->function)))
            continue;
        struct thread *thread = thread_of(alignment, side, call);
        uint64_t shape = stream_of(call->function) ? 0 : shape_of(&walk);
        if (!again)
            digest_call(thread, trace, call, shape, &input);
        if (side == TESTED || again)
            store_step(alignment, again ? OF_A(thread->id) : thread->id, call, shape,
                       shape ? origin_of(&origins, &walk, shape) : 0);
    }
    batch_flush(alignment->new_steps);
    alignment->cursor.key = 0;
    walk_end(&walk);
    payload_free(&input);
    table_free(&origins.by_storage, NULL);
    table_free(&origins.launches, NULL);
    effects_free(&origins.effects);
}

struct candidate {
    uint64_t digest;
    struct thread *thread;
};

static int by_digest_then_start(const void *a, const void *b) {
    const struct candidate *x = a, *y = b;
    if (x->digest != y->digest)
        return x->digest < y->digest ? -1 : 1;
    return (x->thread->first_call > y->thread->first_call) - (x->thread->first_call < y->thread->first_call);
}

/* Pairs the single threads that are alike in this way, in the order of their first calls. */
static void pair_threads(struct alignment *alignment, enum likeness likeness) {
    struct candidate *lists[SIDES];
    size_t counts[SIDES] = {0};
    for (int side = 0; side < SIDES; side++) {
        struct thread *thread;
        lists[side] = message_allocate((alignment->threads[side].count + 1) * sizeof *lists[side]);
        for (size_t cursor = 0; (thread = table_next(&alignment->threads[side], &cursor));)
            if (!thread->partner)
                lists[side][counts[side]++] = (struct candidate){thread->digests[likeness], thread};
        qsort(lists[side], counts[side], sizeof *lists[side], by_digest_then_start);
    }
    for (size_t i = 0, j = 0; i < counts[0] && j < counts[1];) {
        struct candidate a = lists[0][i], b = lists[1][j];
        i += a.digest <= b.digest;
        j += b.digest <= a.digest;
        if (a.digest == b.digest) {
            a.thread->partner = b.thread;
            b.thread->partner = a.thread;
        }
    }
    free(lists[0]);
    free(lists[1]);
}

void alignment_start(struct alignment *alignment, struct trace *a, struct trace *b,
                     struct remarks unpaired[2]) {
    *alignment = (struct alignment){.b = b,
                                    .unpaired = unpaired,
                                    .new_steps = message_allocate(sizeof(struct batch)),
                                    .steps.path = message_copy("the temporary file for aligning calls")};
    if (sqlite3_open_v2("", &alignment->steps.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        database_fail(&alignment->steps);
    database_script(&alignment->steps, "PRAGMA journal_mode = OFF; BEGIN;"
                                       "CREATE TABLE step (key, number, call, shape, status, origin, flags,"
                                       " PRIMARY KEY (key, number)) WITHOUT ROWID");
    batch_start(alignment->new_steps, &alignment->steps, "new_steps",
                "INSERT INTO step SELECT * FROM new_steps", NULL);
    survey(alignment, REFERENCE, a, false);
    survey(alignment, TESTED, b, false);
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
        pair_threads(alignment, likeness);
}

void alignment_end(struct alignment *alignment) {
    database_close(&alignment->steps);
    free(alignment->new_steps);
    table_free(&alignment->threads[REFERENCE], free);
    table_free(&alignment->threads[TESTED], free);
    table_free(&alignment->counters, free);
}

/* The row of a step, or NULL if it is not stored. Most are asked for in the order of the rows. */
static sqlite3_stmt *find_step(struct alignment *alignment, uint64_t key, uint64_t number) {
    struct step_cursor *cursor = &alignment->cursor;
    if (cursor->key != key || number < cursor->from) {
        cursor->row = DATABASE_SQL(
            &alignment->steps,
            "SELECT call, shape, status, number FROM step WHERE key = ? AND number >= ? ORDER BY number",
            value_number(key), value_number(number));
        cursor->has_row = database_step(&alignment->steps, cursor->row);
    }
    cursor->key = key;
    cursor->from = number;
    while (cursor->has_row && (uint64_t)sqlite3_column_int64(cursor->row, 3) < number)
        cursor->has_row = database_step(&alignment->steps, cursor->row);
    return cursor->has_row && (uint64_t)sqlite3_column_int64(cursor->row, 3) == number ? cursor->row : NULL;
}

/* Gives a thread's next step in B, with its shape. False if it has no more. */
static bool next_step(struct alignment *alignment, const struct thread *thread, uint64_t stream,
                      struct counterpart *out, uint64_t *shape) {
    struct counter *counter = thread ? counter_of(alignment, thread->id, stream) : NULL;
    if (!counter || counter->paired == counter->surveyed)
        return false;
    uint64_t number = counter->paired++;
    sqlite3_stmt *row = counter->stored ? find_step(alignment, key_of(thread->id, stream), number) : NULL;
    *out = (struct counterpart){.returned = true};
    if (row) {
        *out = (struct counterpart){sqlite3_column_int64(row, 0), sqlite3_column_type(row, 2) != SQLITE_NULL,
                                    sqlite3_column_int(row, 2)};
        *shape = sqlite3_column_int64(row, 1);
    }
    return true;
}

static void note_unpaired(struct alignment *alignment, int side, struct trace *trace, uint64_t call) {
    struct database *database = &trace->database;
    char *name = database_text(
        database,
        DATABASE_SQL(
            database,
            "SELECT function || ifnull(' of ' || (SELECT kernel FROM launches WHERE call_id = ?1), '')"
            " || ifnull(' on memory ' || (SELECT memory FROM copies WHERE call_id = ?1), '') FROM calls "
            "WHERE id = ?1",
            value_number(call)));
    remarks_add(&alignment->unpaired[side], name ? name : "a command", call);
    free(name);
}

/* Passes over B's commands before the one with this number. */
static void skip_until(struct alignment *alignment, const struct thread *thread, uint64_t number) {
    struct counterpart skipped;
    uint64_t shape;
    while (thread && counter_of(alignment, thread->id, 0)->paired < number &&
           next_step(alignment, thread, 0, &skipped, &shape))
        note_unpaired(alignment, TESTED, alignment->b, skipped.call);
}

static size_t load_window(struct alignment *alignment, uint64_t thread, uint64_t first,
                          struct resync_step steps[RESYNC_WINDOW]) {
    sqlite3_stmt *row = DATABASE_SQL(
        &alignment->steps,
        "SELECT shape, origin, flags FROM step WHERE key = ? AND number >= ? ORDER BY number LIMIT ?",
        value_number(key_of(thread, 0)), value_number(first), value_number(RESYNC_WINDOW));
    size_t count = 0;
    while (database_step(&alignment->steps, row))
        steps[count++] = (struct resync_step){(uint64_t)sqlite3_column_int64(row, 0) +
                                                  31 * (uint64_t)sqlite3_column_int64(row, 1),
                                              sqlite3_column_int(row, 2) & STEP_LAUNCHES};
    return count;
}

/* Plans the first half of a window, since its end is paired with too little in sight. */
static void plan_pairs(struct alignment *alignment, struct thread *thread, uint64_t number) {
    struct resync_step a[RESYNC_WINDOW], b[RESYNC_WINDOW];
    int partners[RESYNC_WINDOW];
    uint64_t first = thread->partner ? counter_of(alignment, thread->partner->id, 0)->paired : 0;
    size_t count = load_window(alignment, OF_A(thread->id), number, a);
    resync_pair(a, count, b, thread->partner ? load_window(alignment, thread->partner->id, first, b) : 0,
                partners);
    thread->planned_until = number + RESYNC_WINDOW / 2;
    for (size_t i = 0; i < RESYNC_WINDOW / 2; i++)
        thread->plan[(number + i) % RESYNC_WINDOW] =
            i < count && partners[i] >= 0 ? (int64_t)first + partners[i] : -1;
}

static enum pairing pair_after_parting(struct alignment *alignment, struct thread *thread,
                                       const struct walk *walk, struct counterpart *out) {
    uint64_t number = thread->commands - 1, shape;
    if (number >= thread->planned_until)
        plan_pairs(alignment, thread, number);
    int64_t partner = thread->plan[number % RESYNC_WINDOW];
    *out = (struct counterpart){0};
    if (partner < 0) {
        note_unpaired(alignment, REFERENCE, walk->trace, walk->call.id);
        return PAIRING_PARTED;
    }
    skip_until(alignment, thread->partner, partner);
    return next_step(alignment, thread->partner, 0, out, &shape) ? PAIRING_FOUND : PAIRING_PARTED;
}

enum pairing alignment_pair(struct alignment *alignment, const struct walk *walk, struct counterpart *out) {
    const struct call *call = &walk->call;
    if (!is_paired(call->function))
        return PAIRING_NONE;
    struct thread *thread = thread_of(alignment, REFERENCE, call);
    uint64_t stream = stream_of(call->function), shape = 0;
    thread->commands += !stream;
    if (thread->parted)
        return stream ? PAIRING_PARTED : pair_after_parting(alignment, thread, walk, out);
    *out = (struct counterpart){0};
    bool found = next_step(alignment, thread->partner, stream, out, &shape);
    if (stream)
        return found ? PAIRING_FOUND : PAIRING_NONE;
    if (found && shape == shape_of(walk))
        return PAIRING_FOUND;
    thread->parted = true;
    if (found && thread->partner)
        counter_of(alignment, thread->partner->id, 0)->paired--;
    if (!alignment->parted) {
        alignment->parted = true;
        alignment->parting[REFERENCE] = call->id;
        alignment->parting[TESTED] = out->call;
        survey(alignment, REFERENCE, walk->trace, true);
    }
    return pair_after_parting(alignment, thread, walk, out);
}

void alignment_finish(struct alignment *alignment) {
    const struct thread *thread;
    for (size_t cursor = 0; (thread = table_next(&alignment->threads[TESTED], &cursor));)
        skip_until(alignment, thread, UINT64_MAX);
    if (alignment->parted)
        return;
    BUFFER_EACH (const struct remark, left, &alignment->unpaired[TESTED].items) {
        if (!alignment->parted || left->call < alignment->parting[TESTED])
            alignment->parting[TESTED] = left->call;
        alignment->parted = true;
    }
}

uint64_t alignment_unpaired_failure(struct alignment *alignment) {
    sqlite3_stmt *row =
        DATABASE_SQL(&alignment->steps, "SELECT key, number, call FROM step WHERE flags & ? ORDER BY call",
                     value_number(STEP_FAILED));
    while (database_step(&alignment->steps, row)) {
        const struct counter *counter = table_get(&alignment->counters, sqlite3_column_int64(row, 0));
        if ((uint64_t)sqlite3_column_int64(row, 1) >= counter->paired)
            return sqlite3_column_int64(row, 2);
    }
    return 0;
}
