/* dependences SEED [N]: a random program whose commands on three queues have the waits that they need, and no
 * others. It prints how many waits that makes. With N, it leaves out wait number N, and prints the numbers of
 * the two commands too, counted from 0. */
#include "tests/programs/common.h"

#include <stdint.h>

enum { COMMANDS = 40, QUEUES = 3, BUFFERS = 4, PIECES = 4, PIECE = BYTES / PIECES };

struct command {
    cl_event event;
    int queue;
    uint64_t reads, writes; /* a bit for each piece of each buffer */
    uint64_t after;         /* a bit for each command that is sure to end before it */
};

static struct command commands[COMMANDS];
static cl_command_queue queues[QUEUES]; /* the last is out of order */
static cl_mem buffers[BUFFERS];
static cl_uint host[COMMANDS][COUNT];
static uint64_t state, ended;
static long waits, left_out;

static unsigned pick(unsigned count) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % count;
}

static uint64_t with(int command) {
    return commands[command].after | (uint64_t)1 << command;
}

/* From the newest on, so that no wait is implied by another. */
static cl_uint find_waits(int at, cl_event *list) {
    struct command *c = &commands[at];
    cl_uint count = 0;
    c->after = ended;
    for (int i = 0; i < at; i++)
        c->after |= commands[i].queue == c->queue && c->queue != QUEUES - 1 ? with(i) : 0;
    for (int i = at; i--;) {
        const struct command *other = &commands[i];
        if ((c->after >> i & 1) || !((other->writes & (c->reads | c->writes)) | (other->reads & c->writes)))
            continue;
        c->after |= with(i);
        if (waits++ == left_out)
            printf("%d %d\n", i, at);
        else
            list[count++] = other->event;
    }
    return count;
}

static void enqueue(int at, cl_kernel kernel) {
    struct command *c = &commands[at];
    unsigned kind = pick(5), from = pick(BUFFERS), to = (from + 1 + pick(BUFFERS - 1)) % BUFFERS;
    unsigned first = kind == 4 ? 0 : pick(PIECES), count = kind == 4 ? PIECES : 1 + pick(PIECES - first);
    uint64_t pieces = ((1U << count) - 1) << first;
    size_t offset = (size_t)first * PIECE, size = (size_t)count * PIECE;
    cl_event list[COMMANDS];
    *c = (struct command){.queue = (int)pick(QUEUES),
                          .reads = kind >= 2 ? pieces << from * PIECES : 0,
                          .writes = kind != 2 ? pieces << to * PIECES : 0};
    cl_command_queue queue = queues[c->queue];
    cl_uint length = find_waits(at, list);
#define EVENTS length, length ? list : NULL, &c->event
    test_set_buffers(kernel, buffers[from], buffers[to]);
    if (kind == 0)
        CL(clEnqueueWriteBuffer(queue, buffers[to], CL_FALSE, offset, size, host[at], EVENTS));
    else if (kind == 1)
        CL(clEnqueueFillBuffer(queue, buffers[to], &at, sizeof at, offset, size, EVENTS));
    else if (kind == 2)
        CL(clEnqueueReadBuffer(queue, buffers[from], CL_FALSE, offset, size, host[at], EVENTS));
    else if (kind == 3)
        CL(clEnqueueCopyBuffer(queue, buffers[from], buffers[to], offset, offset, size, EVENTS));
    else
        test_launch(queue, kernel, COUNT, EVENTS);
    CL(clFlush(queue));
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    state = strtoull(argv[1], NULL, 10);
    left_out = argc > 2 ? strtol(argv[2], NULL, 10) : -1;
    test_open();
    cl_kernel kernel = test_advance_kernel();
    for (int i = 0; i < QUEUES; i++)
        queues[i] = MAKE(clCreateCommandQueue, cl.context, cl.device,
                         i == QUEUES - 1 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, BYTES, host[0]);
    for (int at = 0; at < COMMANDS; at++) {
        enqueue(at, kernel);
        int awaited = (int)pick(8 * (at + 1));
        if (awaited <= at) {
            CL(clWaitForEvents(1, &commands[awaited].event));
            ended |= with(awaited);
        }
    }
    for (int i = 0; i < QUEUES; i++)
        CL(clFinish(queues[i]));
    printf("%ld\n", waits);
}
