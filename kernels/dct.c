/* A lossy video pipeline: DCT, quantise, inverse DCT. Each stage has a thread and a queue, and hands its
 * output buffer to the next, frame by frame. Only semaphores on the host order the queues. */
#include "kernels/example.h"

#include <err.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 8, STAGES = 3, SLOTS = 2 };

/* The buffers between two stages, used in turn. */
struct link {
    cl_mem slots[SLOTS];
    sem_t filled, empty;
};

struct stage {
    cl_command_queue queue;
    cl_kernel kernel;
    struct link *in, *out;
    sem_t *device_turns;
    const cl_short *source; /* all frames, in the first stage only */
    cl_short *sink;         /* likewise in the last */
    size_t side, frames;
};

static void *run_stage(void *argument) {
    const struct stage *stage = argument;
    size_t global[] = {stage->side, stage->side}, local[] = {BLOCK, BLOCK};
    size_t pixels = stage->side * stage->side, bytes = pixels * sizeof(cl_short);

    for (size_t frame = 0; frame < stage->frames; frame++) {
        cl_mem in = stage->in->slots[frame % SLOTS], out = stage->out->slots[frame % SLOTS];
        if (!stage->source)
            sem_wait(&stage->in->filled);
        if (!stage->sink)
            sem_wait(&stage->out->empty);

        sem_wait(stage->device_turns);
        if (stage->source)
            CHECK(clEnqueueWriteBuffer(stage->queue, in, CL_FALSE, 0, bytes, stage->source + frame * pixels,
                                       0, NULL, NULL));
        SET_ARG(stage->kernel, 0, in);
        SET_ARG(stage->kernel, 1, out);
        CHECK(clEnqueueNDRangeKernel(stage->queue, stage->kernel, 2, NULL, global, local, 0, NULL, NULL));
        if (stage->sink)
            CHECK(clEnqueueReadBuffer(stage->queue, out, CL_FALSE, 0, bytes, stage->sink + frame * pixels, 0,
                                      NULL, NULL));
        CHECK(clFinish(stage->queue));
        sem_post(stage->device_turns);

        sem_post(&stage->in->empty);
        sem_post(&stage->out->filled);
    }
    return NULL;
}

/* The frames lie one under another, so the host treats them as one tall image. */
static cl_short *transform_on_host(struct example *ex, const cl_short *in, const cl_int *basis,
                                   bool inverse) {
    size_t n = ex->size.value, count = n * n * ex->steps.value;
    cl_short *out = example_alloc(ex, count * sizeof *out);
    for (size_t at = 0; at < count; at++) {
        size_t x = at % BLOCK, y = at / n % BLOCK;
        int64_t sum = 0;
        for (size_t j = 0; j < BLOCK; j++)
            for (size_t i = 0; i < BLOCK; i++)
                sum +=
                    in[at - y * n - x + j * n + i] * (inverse ? basis[i * BLOCK + x] * basis[j * BLOCK + y]
                                                              : basis[x * BLOCK + i] * basis[y * BLOCK + j]);
        out[at] = (cl_short)floor(ldexp((double)sum, -20) + 0.5);
    }
    return out;
}

static cl_mem upload_table(struct example *ex, const cl_int *table) {
    size_t bytes = sizeof(cl_int[BLOCK][BLOCK]);
    cl_mem buffer = example_buffer(ex, CL_MEM_READ_ONLY, bytes);
    CHECK(clEnqueueWriteBuffer(ex->queue, buffer, CL_TRUE, 0, bytes, table, 0, NULL, NULL));
    CHECK(clFinish(ex->queue));
    return buffer;
}

/* Oclgrind aborts if two threads run kernels at once. */
static unsigned stages_at_once(cl_device_id device) {
    char name[1024];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    return strstr(name, "Oclgrind") ? 1 : STAGES;
}

static void run_pipeline(struct example *ex, const cl_mem *tables, const cl_short *source, cl_short *sink) {
    static const char *const kernels[STAGES] = {"dct", "quantise", "inverse_dct"};
    size_t n = ex->size.value;

    struct link links[STAGES + 1];
    for (size_t i = 0; i < COUNT(links); i++) {
        for (size_t slot = 0; slot < SLOTS; slot++)
            links[i].slots[slot] = example_buffer(ex, CL_MEM_READ_WRITE, n * n * sizeof(cl_short));
        sem_init(&links[i].filled, 0, 0);
        sem_init(&links[i].empty, 0, SLOTS);
    }

    sem_t device_turns;
    sem_init(&device_turns, 0, stages_at_once(ex->device));
    struct stage stages[STAGES];
    for (size_t i = 0; i < STAGES; i++) {
        stages[i] =
            (struct stage){.in = &links[i], .out = &links[i + 1], .side = n, .frames = ex->steps.value};
        stages[i].device_turns = &device_turns;
        stages[i].queue = i == 0 ? ex->queue : example_queue(ex, ex->device);
        stages[i].kernel = example_kernel(ex, kernels[i]);
        SET_ARG(stages[i].kernel, 2, tables[i]);
    }
    stages[0].source = source;
    stages[STAGES - 1].sink = sink;

    pthread_t threads[STAGES];
    for (size_t i = 0; i < STAGES; i++)
        if (pthread_create(&threads[i], NULL, run_stage, &stages[i]))
            errx(EXIT_FAILURE, "cannot start a thread");
    for (size_t i = 0; i < STAGES; i++)
        pthread_join(threads[i], NULL);
    sem_destroy(&device_turns);
    for (size_t i = 0; i < COUNT(links); i++) {
        sem_destroy(&links[i].filled);
        sem_destroy(&links[i].empty);
    }
}

int main(int argc, char **argv) {
    struct example ex = {.size = {"side of a frame", 32, 4096, BLOCK}, .steps = {"frames", 6, 10000, 0}};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value, count = n * n * ex.steps.value;

    cl_int basis[BLOCK * BLOCK], steps[BLOCK * BLOCK];
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        int row = i / BLOCK, column = i % BLOCK;
        double scale = sqrt((row == 0 ? 1.0 : 2.0) / BLOCK);
        basis[i] = (cl_int)lround(1024 * scale * cos((column + 0.5) * row * M_PI / BLOCK));
        steps[i] = 8 + 4 * (row + column);
    }
    cl_short *source = example_alloc(&ex, count * sizeof *source);
    cl_short *decoded = example_alloc(&ex, count * sizeof *decoded);
    for (size_t i = 0; i < count; i++)
        source[i] = (int)((i % n + i / n) % 128 + example_random() % 128) - 128;

    cl_mem tables[STAGES];
    tables[0] = tables[2] = upload_table(&ex, basis);
    tables[1] = upload_table(&ex, steps);
    run_pipeline(&ex, tables, source, decoded);

    cl_short *levels = transform_on_host(&ex, source, basis, false);
    for (size_t i = 0; i < count; i++) {
        int step = steps[i / n % BLOCK * BLOCK + i % BLOCK];
        levels[i] = lround((double)levels[i] / step) * step;
    }
    example_compare(&ex, "frames", decoded, transform_on_host(&ex, levels, basis, true), count,
                    sizeof *decoded);
    return example_close(&ex);
}
