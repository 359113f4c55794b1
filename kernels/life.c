/* Conway's Game of Life, with an 18-byte table of rules and two boards of size * size bytes.
 *
 * The naive form copies all three arguments both ways at each launch. Every upload after the first step is
 * redundant, and so is every read-back of the rules and of the board that the launch only read.
 * The tuned form uploads the rules and the first board, and reads back the last. */
#include "kernels/example.h"

#include <string.h>

static const cl_uchar conway[2][9] = {{[3] = 1}, {[2] = 1, [3] = 1}};

static const cl_uchar *play_on_host(struct example *ex, const cl_uchar *start, size_t n) {
    cl_uchar *board = example_alloc(ex, n * n), *next = example_alloc(ex, n * n);
    memcpy(board, start, n * n);
    for (size_t step = 0; step < ex->steps.value; step++) {
        for (size_t i = 0; i < n * n; i++) {
            int neighbours = -board[i];
            for (size_t y = i / n + n - 1; y <= i / n + n + 1; y++)
                for (size_t x = i % n + n - 1; x <= i % n + n + 1; x++)
                    neighbours += board[y % n * n + x % n];
            next[i] = neighbours == 3 || (neighbours == 2 && board[i]) ||
                      (neighbours == 6 && !board[i] && ex->edits && step >= ex->steps.value / 2);
        }
        memcpy(board, next, n * n);
    }
    return board;
}

static void advance(struct example *ex, cl_kernel kernel, struct mirror *rules, struct mirror *board,
                    struct mirror *next, bool last) {
    struct mirror *args[] = {rules, board, next};
    for (cl_uint i = 0; i < COUNT(args); i++) {
        struct mirror *arg = args[i];
        if (mirror_upload_due(ex, arg))
            CHECK(clEnqueueWriteBuffer(ex->queue, arg->device, CL_TRUE, 0, arg->bytes, arg->host, 0, NULL,
                                       NULL));
        SET_ARG(kernel, i, arg->device);
    }

    size_t cells[] = {ex->size.value, ex->size.value};
    CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 2, NULL, cells, NULL, 0, NULL, NULL));
    next->device_dirty = true;

    for (size_t i = 0; i < COUNT(args); i++) {
        struct mirror *arg = args[i];
        if (mirror_download_due(ex, arg, last && arg == next))
            CHECK(clEnqueueReadBuffer(ex->queue, arg->device, CL_TRUE, 0, arg->bytes, arg->host, 0, NULL,
                                      NULL));
    }
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"side of the board", 64, 16384, 0},
                         .steps = {"generations", 10, 1000000, 0},
                         .tuning = "copy only what has changed and is wanted"};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value, steps = ex.steps.value;

    struct mirror rules = mirror_create(&ex, CL_MEM_READ_ONLY, sizeof conway);
    memcpy(rules.host, conway, sizeof conway);
    rules.host_dirty = true;

    struct mirror boards[2];
    for (size_t i = 0; i < COUNT(boards); i++)
        boards[i] = mirror_create(&ex, CL_MEM_READ_WRITE, n * n);
    cl_uchar *start = boards[0].host;
    for (size_t i = 0; i < n * n; i++)
        start[i] = example_random() % 3 == 0;
    boards[0].host_dirty = true;
    const cl_uchar *expected = play_on_host(&ex, start, n);

    cl_kernel kernel = example_kernel(&ex, "life");
    for (size_t step = 1; step <= steps; step++) {
        if (example_edits_at(&ex, step)) { /* HighLife: six neighbours give birth too */
            ((cl_uchar *)rules.host)[6] = 1;
            rules.host_dirty = true;
        }
        advance(&ex, kernel, &rules, &boards[(step - 1) % 2], &boards[step % 2], step == steps);
    }

    example_compare(&ex, "board", boards[steps % 2].host, expected, n * n, 1);
    return example_close(&ex);
}
