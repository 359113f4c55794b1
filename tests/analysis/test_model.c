/* Holds the model against a byte-by-byte simulation of random programs. */
#include "analysis/recall.h"
#include "core/base/scratch.h"
#include "core/model/skipped_copies.h"
#include "schema/emit.h"
#include "tests/analysis/simulation.h"
#include "tests/core/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct simulation made;
static unsigned seed;

/* How often the model committed itself. A model that never does would pass every other check. */
static struct { uint64_t ordered, unordered, held, proofs, redundant, known, unknown; } seen;

#define REQUIRE(condition, command)                                                       \
    do {                                                                                  \
        if (!(condition))                                                                 \
            fail_msg("seed %u, call %" PRIu64 ": %s", seed, (command)->call, #condition); \
    } while (0)

static bool is_upload(const struct simulated_command *command) {
    return made.calls[command->call].call.function->operation == OP_COPY && !command->read.count;
}

/* Unless a later call overtook it: leaving it out then gives the result of another order that OpenCL allows.
 */
static bool changes_nothing(const struct simulated_command *upload) {
    for (const struct simulated_command *later = upload + 1; later < made.commands + made.command_count;
         later++)
        if (later->ran < upload->ran && simulation_conflict(upload, later) &&
            !(upload->after >> (later - made.commands) & 1))
            return true;
    return !memcmp(upload->before_run.bytes, upload->after_run.bytes, sizeof upload->after_run.bytes);
}

static void check_proof(struct emitter *emitter, const struct simulated_call *c) {
    struct effects effects = {0};
    struct buffer reason = {0};
    struct hash hash = hash_bytes(c->command->payload, c->command->written.count);
    bool same = false;
    effects_find(&effects, emit_objects(emitter), &c->call);
    if (skipped_copies_prove(copies_model(stream_copies(ingest_stream(emitter->ingest))), &c->call,
                             &effects.destination, &hash, &same, &reason)) {
        REQUIRE(changes_nothing(c->command), c->command);
        seen.proofs++;
    }
    effects_free(&effects);
    buffer_free(&reason);
}

static void describe_kernel(struct emitter *emitter) {
    emit_note(emitter, NOTE_KERNEL,
              (struct value[NOTE_MAX_VALUES]){value_number(KERNEL), value_number(1), value_number(1),
                                              value_text("k"), value_number(2)});
    for (int i = 0; i < 2; i++)
        emit_note(emitter, NOTE_PARAMETER,
                  (struct value[NOTE_MAX_VALUES]){
                      value_number(KERNEL), value_number(i), value_text(i ? "out" : "in"),
                      value_text("uchar*"),
                      value_number(i ? CL_KERNEL_ARG_ADDRESS_GLOBAL : CL_KERNEL_ARG_ADDRESS_CONSTANT),
                      value_number(CL_KERNEL_ARG_ACCESS_NONE), value_number(0)});
}

static struct trace *record(const char *path) {
    struct error error = {0};
    struct emitter emitter;
    unlink(path);
    assert_true(emit_start(&emitter, path, 1, &error));
    describe_kernel(&emitter);
    for (const struct simulated_call *c = &made.calls[1]; c <= &made.calls[made.last_call]; c++) {
        const struct simulated_command *command = c->command;
        if (command && is_upload(command))
            check_proof(&emitter, c);
        if (command && c->call.function->operation == OP_COPY &&
            !(command->read.count && command->written.count)) {
            const struct bytes *moved = is_upload(command) ? &command->written : &command->read;
            emit_data(&emitter,
                      (struct data){.role = is_upload(command) ? DATA_INPUT : DATA_RESULT,
                                    .memory = moved->memory,
                                    .size = moved->count},
                      command->payload);
        }
        emit_call(&emitter, &c->call);
    }
    assert_true(emit_finish(&emitter, &error));
    return trace_open(path, &error);
}

static void check_effects(const struct simulated_command *command, const struct effects *effects) {
    const struct bytes *sides[] = {&command->read, &command->written};
    size_t next = !command->read.count;
    REQUIRE(!effects->unknown, command);
    REQUIRE(BUFFER_COUNT(&effects->list, struct effect) == (size_t)!next + (command->written.count > 0),
            command);
    EACH_EFFECT (effect, effects) {
        const struct bytes *bytes = sides[next];
        REQUIRE(effect->region.memory == bytes->storage && region_size(&effect->region) == bytes->count,
                command);
        REQUIRE(!(effect->access & ACCESS_WRITE) == !next++, command);
        for (size_t i = 0; i < bytes->count; i++)
            REQUIRE(region_locate(&effect->region, i) == bytes->at[i], command);
    }
}

static void check_effects_and_order(struct trace *trace) {
    struct moment moments[MOST_COMMANDS];
    struct schedule schedule = {0};
    struct walk walk;
    uint64_t ran = 0;
    walk_start(&walk, trace, 0);
    for (const struct turn *turn; (turn = walk_next_turn(&walk, &schedule));) {
        const struct simulated_command *command = made.calls[turn->call->id].command;
        if (!command)
            continue;
        check_effects(command, turn->effects);
        seen.held += !turn->runs;
        if (!turn->runs)
            continue;
        REQUIRE(!(command->after & ~ran), command);
        for (size_t i = 0; i < made.command_count; i++) {
            bool must = command->after >> i & 1;
            if (ran >> i & 1) {
                REQUIRE(order_precedes(&schedule.order, moments[i], turn->command) ==
                            (must ? ORDER_YES : ORDER_NO),
                        command);
                *(must ? &seen.ordered : &seen.unordered) += 1;
            }
        }
        moments[command - made.commands] = turn->command->moment;
        ran |= (uint64_t)1 << (command - made.commands);
    }
    assert_int_equal(ran + 1, (uint64_t)1 << made.command_count);
    schedule_free(&schedule);
    walk_end(&walk);
}

static void check_recalled(const struct recall *recall, const struct simulated_command *command,
                           const struct bytes *bytes, enum recall_time time) {
    const struct state *truth = time == RECALL_BEFORE ? &command->before_run : &command->after_run;
    unsigned char values[STORAGE_SIZE], states[STORAGE_SIZE];
    if (bytes->count)
        recall_load(recall, time, bytes->storage, 0, STORAGE_SIZE, values, states);
    for (const size_t *at = bytes->at; at < bytes->at + bytes->count; at++) {
        REQUIRE(states[*at] < RECALL_SEEN || values[*at] == truth->bytes[bytes->storage][*at], command);
        REQUIRE(states[*at] != RECALL_UNWRITTEN || !truth->is_written[bytes->storage][*at], command);
        *(states[*at] == RECALL_UNKNOWN ? &seen.unknown : &seen.known) += 1;
    }
}

static void check_contents(struct trace *trace, const struct simulated_command *command) {
    struct recall recall = {trace, command->call, .last = command->call};
    table_put(&recall.storages, command->read.storage, &recall);
    table_put(&recall.storages, command->written.storage, &recall);
    recall_find(&recall);
    check_recalled(&recall, command, &command->read, RECALL_BEFORE);
    check_recalled(&recall, command, &command->written, RECALL_AFTER);
    recall_free(&recall);
}

static void check_verdicts(struct database *database) {
    sqlite3_stmt *row = DATABASE_QUERY(
        database, "SELECT call_id FROM copies WHERE verdict = 'redundant' AND direction <> 'from_device'");
    for (; database_step(database, row); seen.redundant++) {
        const struct simulated_command *command = made.calls[sqlite3_column_int(row, 0)].command;
        REQUIRE(changes_nothing(command), command);
    }
}

static void check_programs(bool has_races) {
    unsigned seeds = getenv("CLTAPE_TEST_FULL") ? 5000 : 60;
    struct error error = {0};
    struct buffer path = {0};
    buffer_printf(&path, "%s/trace", scratch_folder(&error));
    memset(&seen, 0, sizeof seen);
    for (seed = 1; seed <= seeds; seed++) {
        simulation_make(&made, seed, has_races);
        struct trace *trace = record(path.data);
        assert_non_null(trace);
        check_effects_and_order(trace);
        for (size_t i = 0; i < made.command_count; i++)
            check_contents(trace, &made.commands[i]);
        if (!has_races)
            check_verdicts(&trace->database);
        assert_string_equal(trace->database.error.text, "");
        trace_close(trace);
    }
    printf("# %" PRIu64 " pairs in order, %" PRIu64 " not; %" PRIu64 " commands held; %" PRIu64
           " uploads proven needless, %" PRIu64 " called redundant; %" PRIu64 " bytes known, %" PRIu64
           " not\n",
           seen.ordered, seen.unordered, seen.held, seen.proofs, seen.redundant, seen.known, seen.unknown);
    assert_true(seen.ordered > seeds && seen.unordered > seeds && seen.held > seeds &&
                seen.proofs > seeds / 10);
    buffer_free(&path);
}

TEST(programs_with_no_race) {
    check_programs(false);
    assert_true(seen.redundant >= seen.proofs / 2 && seen.known > seen.unknown);
}

TEST(programs_with_races) {
    check_programs(true);
    assert_true(seen.known > seen.unknown / 10);
}

int main(void) {
    return RUN(CASE(programs_with_no_race), CASE(programs_with_races));
}
