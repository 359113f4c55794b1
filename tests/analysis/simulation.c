#include "tests/analysis/simulation.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BUFFER = 1, SUB_BUFFER, BACKING, IMAGE_OF_BUFFER, IMAGE, SVM, INNER_SUB_BUFFER, MEMORIES };
enum { PIXEL = 4, WIDTH = 4, HEIGHT = 3, UNIT = 16, MOST_USER_EVENTS = 4 };

static const struct {
    uint64_t storage, offset, size, row_pitch;
} SHAPES[MEMORIES] = {[BUFFER] = {BUFFER, 0, 64, 0},
                      [SUB_BUFFER] = {BUFFER, 16, 32, 0},
                      [BACKING] = {BACKING, 0, 96, 0},
                      [IMAGE_OF_BUFFER] = {BACKING, 0, 0, 32},
                      [IMAGE] = {IMAGE, 0, 0, 16},
                      [SVM] = {SVM, 0, 48, 0},
                      [INNER_SUB_BUFFER] = {BACKING, 32, 48, 0}};

struct maker {
    struct simulation *made;
    unsigned seed, first_seed;
    bool has_races;
    uint64_t host_knows;                           /* a bit for each command that the host has seen end */
    uint64_t user_events[MOST_USER_EVENTS], unset; /* their calls; a bit for each */
    size_t user_event_count;
};

#define BIT(n) ((uint64_t)1 << (n))
#define N value_number
#define PICK(m, ...) \
    ((const uint64_t[]){__VA_ARGS__})[below(m, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))]
#define LIST(c, slot, ...) \
    keep(c, slot, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static size_t below(struct maker *m, size_t limit) {
    return (size_t)rand_r(&m->seed) % limit;
}

static struct value keep(struct simulated_call *c, int slot, const uint64_t *numbers, size_t count) {
    return value_list(memcpy(c->numbers[slot], numbers, count * sizeof *numbers), count);
}

static struct simulated_call *add_call(struct maker *m, enum api_id function, uint64_t result) {
    struct simulated_call *c = &m->made->calls[++m->made->last_call];
    c->call = (struct call){&api_functions[function], m->made->last_call, .returned = true,
                            .outputs = {value_id(result)}};
    call_set(&c->call, ROLE_CONTEXT, N(CONTEXT));
    return c;
}

static void set(struct simulated_call *c, enum api_role role, struct value value) {
    call_set(&c->call, role, value);
}

static void create_memory(struct maker *m, uint64_t id) {
    bool is_image = SHAPES[id].row_pitch, aliases = SHAPES[id].storage != id;
    struct simulated_call *c = add_call(m,
                                        is_image    ? API_clCreateImage
                                        : aliases   ? API_clCreateSubBuffer
                                        : id == SVM ? API_clSVMAlloc
                                                    : API_clCreateBuffer,
                                        id);
    set(c, ROLE_FLAGS, N(CL_MEM_READ_WRITE));
    set(c, ROLE_SIZE, N(SHAPES[id].size));
    set(c, ROLE_PARENT, N(SHAPES[id].storage));
    set(c, ROLE_REGION, LIST(c, 0, SHAPES[id].offset, SHAPES[id].size));
    set(c, ROLE_FORMAT, LIST(c, 1, CL_RGBA, CL_UNSIGNED_INT8));
    set(c, ROLE_DESC,
        LIST(c, 2, CL_MEM_OBJECT_IMAGE2D, WIDTH, HEIGHT, 0, 0, aliases ? SHAPES[id].row_pitch : 0, 0, 0, 0,
             aliases ? SHAPES[id].storage : 0));
}

static void create_objects(struct maker *m) {
    for (uint64_t queue = 1; queue <= QUEUES; queue++)
        set(add_call(m, API_clCreateCommandQueue, queue), ROLE_FLAGS,
            N(queue == OUT_OF_ORDER_QUEUE ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0));
    for (uint64_t id = 1; id < MEMORIES; id++)
        create_memory(m, id);
    add_call(m, API_clCreateKernel, KERNEL);
}

/* ---- The bytes of commands */

static struct bytes rows_of(uint64_t memory, size_t offset, size_t width, size_t rows, size_t pitch) {
    struct bytes bytes = {memory, .storage = SHAPES[memory].storage};
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++)
            bytes.at[bytes.count++] = SHAPES[memory].offset + offset + row * pitch + i;
    return bytes;
}

static uint64_t any_buffer(struct maker *m) {
    return PICK(m, BUFFER, SUB_BUFFER, BACKING, INNER_SUB_BUFFER);
}

/* These set the arguments for one side of the call. */
static struct bytes linear(struct maker *m, struct simulated_call *c, enum api_role side, uint64_t memory,
                           size_t size) {
    size_t step = below(m, 4) ? UNIT : 1, offset = below(m, (SHAPES[memory].size - size) / step + 1) * step;
    set(c, side, memory == SVM ? LIST(c, 1, SVM, offset) : N(memory));
    set(c, side == ROLE_SRC ? ROLE_SRC_OFFSET : ROLE_DST_OFFSET, N(offset));
    set(c, ROLE_SIZE, N(size));
    return rows_of(memory, offset, size, 1, 0);
}

static struct bytes pixels(struct maker *m, struct simulated_call *c, enum api_role side, uint64_t image) {
    size_t x = below(m, WIDTH), y = below(m, HEIGHT), width = 1 + below(m, WIDTH - x),
           rows = 1 + below(m, MIN(HEIGHT - y, 2));
    set(c, side, N(image));
    set(c, side == ROLE_SRC ? ROLE_SRC_ORIGIN : ROLE_DST_ORIGIN, LIST(c, 1, x, y, 0));
    set(c, ROLE_REGION, LIST(c, 2, width, rows, 1));
    return rows_of(image, y * SHAPES[image].row_pitch + x * PIXEL, width * PIXEL, rows,
                   SHAPES[image].row_pitch);
}

static struct bytes rectangle(struct maker *m, struct simulated_call *c, enum api_role side) {
    uint64_t memory = any_buffer(m);
    size_t pitch = 8, x = below(m, 4), y = below(m, 2), width = 1 + below(m, 4), rows = 1 + below(m, 3);
    set(c, side, N(memory));
    set(c, side == ROLE_SRC ? ROLE_SRC_ORIGIN : ROLE_DST_ORIGIN, LIST(c, 1, x, y, 0));
    set(c, side == ROLE_SRC ? ROLE_DST_ORIGIN : ROLE_SRC_ORIGIN, LIST(c, 3, 0, 0, 0));
    set(c, side == ROLE_SRC ? ROLE_SRC_ROW_PITCH : ROLE_DST_ROW_PITCH, N(pitch));
    set(c, ROLE_REGION, LIST(c, 2, width, rows, 1));
    return rows_of(memory, y * pitch + x, width, rows, pitch);
}

static struct simulated_call *add_host_transfer(struct maker *m, struct simulated_command *command,
                                                bool uploads) {
    static const enum api_id FUNCTIONS[][2] = {{API_clEnqueueReadBuffer, API_clEnqueueWriteBuffer},
                                               {API_clEnqueueSVMMemcpy, API_clEnqueueSVMMemcpy},
                                               {API_clEnqueueReadImage, API_clEnqueueWriteImage},
                                               {API_clEnqueueReadBufferRect, API_clEnqueueWriteBufferRect}};
    size_t kind = PICK(m, 0, 0, 0, 1, 2, 3);
    enum api_role side = uploads ? ROLE_DST : ROLE_SRC;
    struct simulated_call *c = add_call(m, FUNCTIONS[kind][uploads], 0);
    *(uploads ? &command->written : &command->read) =
        kind < 2    ? linear(m, c, side, kind ? SVM : any_buffer(m), PICK(m, UNIT, UNIT, 2 * UNIT))
        : kind == 2 ? pixels(m, c, side, PICK(m, IMAGE, IMAGE_OF_BUFFER))
                    : rectangle(m, c, side);
    set(c, uploads ? ROLE_SRC : ROLE_DST, VALUE_OF_OPAQUE);
    /* Few different payloads, so that some uploads change nothing. */
    for (size_t i = 0, first = 1 + below(m, 2) * 100; i < STORAGE_SIZE; i++)
        command->payload[i] = (uint8_t)(first + i);
    return c;
}

/* Half of the uploads are one of the same two. */
static struct simulated_call *add_upload(struct maker *m, struct simulated_command *command) {
    struct maker repeater = {m->made, .seed = m->first_seed + (unsigned)below(m, 2)};
    return add_host_transfer(below(m, 2) ? m : &repeater, command, true);
}

static struct simulated_call *add_device_copy(struct maker *m, struct simulated_command *command) {
    bool from_image = below(m, 2);
    struct simulated_call *c =
        add_call(m, from_image ? API_clEnqueueCopyImageToBuffer : API_clEnqueueCopyBuffer, 0);
    command->read = from_image ? pixels(m, c, ROLE_SRC, PICK(m, IMAGE, IMAGE_OF_BUFFER))
                               : linear(m, c, ROLE_SRC, any_buffer(m), UNIT);
    command->written = linear(m, c, ROLE_DST,
                              command->read.storage == BUFFER ? PICK(m, BACKING, INNER_SUB_BUFFER)
                                                              : PICK(m, BUFFER, SUB_BUFFER),
                              command->read.count);
    return c;
}

static struct simulated_call *add_fill(struct maker *m, struct simulated_command *command) {
    uint64_t memory = below(m, 3) ? any_buffer(m) : SVM;
    struct simulated_call *c =
        add_call(m, memory == SVM ? API_clEnqueueSVMMemFill : API_clEnqueueFillBuffer, 0);
    command->written = linear(m, c, ROLE_DST, memory, UNIT);
    memset(command->payload, (int)below(m, 256), sizeof command->payload);
    set(c, ROLE_PATTERN, value_bytes(command->payload, 1));
    return c;
}

/* The kernel reads its first argument, which is in constant memory, and writes some bytes of its second. */
static struct simulated_call *add_launch(struct maker *m, struct simulated_command *command) {
    uint64_t arguments[] = {any_buffer(m), below(m, 3) ? any_buffer(m) : SVM};
    for (uint64_t i = 0; i < COUNT_OF(arguments); i++) {
        struct simulated_call *c =
            add_call(m, arguments[i] == SVM ? API_clSetKernelArgSVMPointer : API_clSetKernelArg, 0);
        set(c, ROLE_VALUE,
            arguments[i] == SVM ? LIST(c, 0, SVM, 0) : LIST(c, 0, OBJECT_MEMORY, arguments[i]));
        set(c, ROLE_KERNEL, N(KERNEL));
        set(c, ROLE_INDEX, N(i));
        set(c, ROLE_SIZE, N(sizeof(void *)));
        *(i ? &command->written : &command->read) = rows_of(arguments[i], 0, SHAPES[arguments[i]].size, 1, 0);
    }
    struct simulated_call *c = add_call(m, API_clEnqueueTask, 0);
    set(c, ROLE_KERNEL, N(KERNEL));
    return c;
}

static bool share_a_byte(const struct bytes *a, const struct bytes *b) {
    for (size_t i = 0; a->storage == b->storage && i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (a->at[i] == b->at[j])
                return true;
    return false;
}

bool simulation_conflict(const struct simulated_command *a, const struct simulated_command *b) {
    return share_a_byte(&a->written, &b->written) || share_a_byte(&a->written, &b->read) ||
           share_a_byte(&a->read, &b->written);
}

/* ---- Their order */

static uint64_t with_earlier(const struct maker *m, uint64_t commands) {
    for (uint64_t before = 0; before != commands;) {
        before = commands;
        for (size_t i = 0; i < m->made->command_count; i++)
            commands |= commands & BIT(i) ? m->made->commands[i].after : 0;
    }
    return commands;
}

static void put_in_order(struct maker *m, struct simulated_call *c, struct simulated_command *command) {
    uint64_t events[MOST_COMMANDS];
    size_t count = 0, gate = below(m, 4 * MOST_USER_EVENTS);
    if (m->unset & BIT(gate)) {
        events[count++] = m->user_events[gate];
        command->gates = BIT(gate);
    }
    for (size_t i = 0; i < m->made->command_count; i++) {
        const struct simulated_command *other = &m->made->commands[i];
        if (!below(m, 40) || (!m->has_races && simulation_conflict(command, other))) {
            events[count++] = other->call;
            command->after |= BIT(i);
        }
    }
    bool awaits_queue =
        command->queue != OUT_OF_ORDER_QUEUE || (!count && !command->read.count && !command->written.count);
    for (size_t i = 0; i < m->made->command_count; i++) {
        const struct simulated_command *other = &m->made->commands[i];
        command->after |= other->queue == command->queue && (awaits_queue || other->is_barrier) ? BIT(i) : 0;
        command->gates |= command->after & BIT(i) ? other->gates : 0;
    }
    command->after |= m->host_knows;
    set(c, ROLE_WAIT_LIST, count ? keep(c, 0, events, count) : VALUE_OF_NULL);
}

static void add_command(struct maker *m) {
    struct simulated_command *command = &m->made->commands[m->made->command_count];
    size_t kind = below(m, 16);
    struct simulated_call *c =
        kind < 5     ? add_upload(m, command)
        : kind < 9   ? add_host_transfer(m, command, false)
        : kind < 11  ? add_device_copy(m, command)
        : kind == 11 ? add_fill(m, command)
        : kind < 14
            ? add_launch(m, command)
            : add_call(m, kind == 14 ? API_clEnqueueMarkerWithWaitList : API_clEnqueueBarrierWithWaitList, 0);
    c->command = command;
    command->call = c->call.id;
    command->queue = 1 + below(m, QUEUES);
    command->is_barrier = kind == 15;
    set(c, ROLE_QUEUE, N(command->queue));
    set(c, ROLE_EVENT, VALUE_OF_OPAQUE);
    put_in_order(m, c, command);
    bool blocks = kind < 9 && !command->gates && !below(m, 3);
    set(c, ROLE_BLOCKING, N(blocks));
    m->host_knows |= blocks ? BIT(m->made->command_count) : 0;
    m->made->command_count++;
}

/* Waits for one command or for a queue, unless that would never end. */
static void add_wait(struct maker *m) {
    const struct simulated_command *chosen = &m->made->commands[below(m, m->made->command_count)];
    uint64_t awaited = 0, gates = 0;
    bool finishes = below(m, 2);
    for (size_t i = 0; i < m->made->command_count; i++) {
        const struct simulated_command *command = &m->made->commands[i];
        if (finishes ? command->queue == chosen->queue : command == chosen) {
            awaited |= BIT(i);
            gates |= command->gates;
        }
    }
    if (gates)
        return;
    struct simulated_call *c = add_call(m, finishes ? API_clFinish : API_clWaitForEvents, 0);
    set(c, ROLE_QUEUE, N(chosen->queue));
    set(c, ROLE_WAIT_LIST, LIST(c, 0, chosen->call));
    m->host_knows |= awaited;
}

static void set_user_event(struct maker *m, size_t gate) {
    if (!(m->unset & BIT(gate)))
        return;
    struct simulated_call *c = add_call(m, API_clSetUserEventStatus, 0);
    set(c, ROLE_SUBJECT, N(m->user_events[gate]));
    set(c, ROLE_VALUE, N(CL_COMPLETE));
    m->unset &= ~BIT(gate);
    for (struct simulated_command *command = m->made->commands;
         command < m->made->commands + m->made->command_count; command++) {
        command->after |= command->gates & BIT(gate) ? m->host_knows : 0;
        command->gates &= ~BIT(gate);
    }
}

/* ---- The run */

static void run_command(struct maker *m, struct simulated_command *command, struct state *state) {
    const struct bytes *read = &command->read, *written = &command->written;
    bool is_launch = m->made->calls[command->call].call.function->operation == OP_LAUNCH;
    command->before_run = *state;
    for (size_t i = 0; i < read->count; i++)
        command->payload[i] = state->bytes[read->storage][read->at[i]];
    for (size_t i = 0; i < written->count; i++) {
        if (is_launch && below(m, 2))
            continue;
        state->bytes[written->storage][written->at[i]] =
            is_launch ? (uint8_t)below(m, 256) : command->payload[i];
        state->is_written[written->storage][written->at[i]] =
            is_launch || !read->count || command->before_run.is_written[read->storage][read->at[i]];
    }
    command->after_run = *state;
}

static void run(struct maker *m) {
    struct simulation *made = m->made;
    for (size_t i = 0; i < sizeof made->start.bytes; i++)
        made->start.bytes[i / STORAGE_SIZE][i % STORAGE_SIZE] = (uint8_t)below(m, 256);
    for (size_t i = 0; i < made->command_count; i++)
        made->commands[i].after = with_earlier(m, made->commands[i].after);
    struct state state = made->start;
    uint64_t ended = 0;
    for (size_t place = 0; place < made->command_count;) {
        size_t i = below(m, made->command_count);
        if (!(ended & BIT(i)) && !(made->commands[i].after & ~ended)) {
            run_command(m, &made->commands[i], &state);
            made->commands[i].ran = place++;
            ended |= BIT(i);
        }
    }
}

void simulation_make(struct simulation *simulation, unsigned seed, bool has_races) {
    struct maker m = {memset(simulation, 0, sizeof *simulation), seed, seed, .has_races = has_races};
    create_objects(&m);
    while (simulation->command_count < MOST_COMMANDS - MOST_USER_EVENTS &&
           simulation->last_call < MOST_CALLS - 2 * MOST_USER_EVENTS) {
        size_t kind = below(&m, 12);
        if (kind == 0 && m.user_event_count < MOST_USER_EVENTS) {
            m.unset |= BIT(m.user_event_count);
            m.user_events[m.user_event_count++] =
                add_call(&m, API_clCreateUserEvent, simulation->last_call + 1)->call.id;
        } else if (kind == 1) {
            set_user_event(&m, below(&m, MOST_USER_EVENTS));
        } else if (kind < 4 && simulation->command_count) {
            add_wait(&m);
        } else {
            add_command(&m);
        }
    }
    for (size_t gate = 0; gate < MOST_USER_EVENTS; gate++)
        set_user_event(&m, gate);
    run(&m);
}
