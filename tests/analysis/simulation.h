/* Random OpenCL programs, and a plain simulation of them that shares no code with the model: every byte that
 * a command touches is listed, and the order of commands is a graph. */
#pragma once

#include "core/api/call.h"

enum { MOST_CALLS = 160, MOST_COMMANDS = 48, STORAGES = 7, STORAGE_SIZE = 96 };
enum { CONTEXT = 1, QUEUES = 3, OUT_OF_ORDER_QUEUE = 3, KERNEL = 1 };

/* Bytes of one storage, in the order in which a transfer moves them. */
struct bytes {
    uint64_t memory, storage; /* 0 for the host */
    size_t count, at[STORAGE_SIZE];
};

struct state {
    uint8_t bytes[STORAGES][STORAGE_SIZE];
    bool is_written[STORAGES][STORAGE_SIZE];
};

struct simulated_command {
    uint64_t call, queue;
    bool is_barrier;
    struct bytes read, written;
    uint8_t payload[STORAGE_SIZE]; /* what it uploads, fills with or reads back */
    uint64_t after;                /* a bit for each command that must end before it starts */
    uint64_t gates;                /* a bit for each user event that holds it */
    size_t ran;                    /* its place in the run */
    struct state before_run, after_run;
};

struct simulated_call {
    struct call call;
    uint64_t numbers[4][MOST_COMMANDS]; /* for its lists */
    struct simulated_command *command;  /* or NULL */
};

struct simulation {
    struct simulated_call calls[MOST_CALLS]; /* by id */
    struct simulated_command commands[MOST_COMMANDS];
    size_t last_call, command_count;
    struct state start;
};

/* Makes a program, and runs its commands in one of the orders that OpenCL allows. Without `has_races`, wait
 * lists put every two commands in order that touch the same byte, unless both only read it. */
void simulation_make(struct simulation *simulation, unsigned seed, bool has_races);

/* Whether one of the two writes a byte that the other touches. */
bool simulation_conflict(const struct simulated_command *a, const struct simulated_command *b);
