/* Many non-blocking reads at once, on two queues and from two threads. The program waits for some and takes
 * their memory away while the others are held back, before and behind them. */
#include "tests/programs/common.h"

enum { READS = 40, LANES = 3, HELD = 0, REPEATED = READS / 4 };

static cl_command_queue queues[LANES];
static cl_mem buffers[LANES][READS];
static cl_uint *targets[LANES][READS];
static cl_event events[LANES][READS], gates[LANES];

static void read_one(size_t lane, size_t i, cl_uint waits) {
    CL(clEnqueueReadBuffer(queues[lane], buffers[lane][i], CL_FALSE, 0, BYTES, targets[lane][i], waits,
                           waits ? &gates[lane] : NULL, &events[lane][i]));
}

static void read_first_half(size_t thread) {
    for (size_t i = 0; i < READS / 2; i++)
        read_one(thread + 1, i, 0);
    read_one(thread + 1, REPEATED, 0); /* makes the earlier one no result, unless it has ended */
}

static void collect(size_t lane, size_t first, size_t end) {
    CL(clFlush(queues[lane]));
    CL(clWaitForEvents(1, &events[lane][end - 1]));
    for (size_t i = first; i < end; i++) {
        test_expect(targets[lane][i], COUNT, lane * READS + i, 1);
        test_revoke(targets[lane][i], BYTES);
    }
}

int main(void) {
    test_open();
    queues[HELD] = MAKE(clCreateCommandQueue, cl.context, cl.device, 0);
    queues[1] = queues[2] = cl.queue;
    for (size_t lane = 0; lane < LANES; lane++) {
        for (size_t i = 0; i < READS; i++) {
            buffers[lane][i] = test_input(lane * READS + i);
            targets[lane][i] = test_guarded(BYTES);
            test_advance(buffers[lane][i], buffers[lane][i]);
        }
    }
    test_threads(2, read_first_half);
    for (size_t lane = 0; lane < LANES; lane++)
        gates[lane] = MAKE(clCreateUserEvent, cl.context);
    collect(1, 0, 1);
    for (size_t i = 0; i < READS; i++)
        read_one(HELD, i, i == 0);
    for (size_t lane = 1; lane < LANES; lane++)
        for (size_t i = READS / 2; i < READS; i++)
            read_one(lane, i, i == READS * 3 / 4);
    for (size_t lane = 1; lane < LANES; lane++) {
        collect(lane, lane == 1, READS * 3 / 4);
        CL(clSetUserEventStatus(gates[lane], CL_COMPLETE));
        collect(lane, READS * 3 / 4, READS);
    }
    CL(clSetUserEventStatus(gates[HELD], CL_COMPLETE));
    collect(HELD, 0, READS);
    test_close();
}
