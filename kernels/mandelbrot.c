/* Zooms into the Mandelbrot set. The host changes the view and looks at each frame; the palette is fixed.
 *
 * The naive form copies all three both ways at each launch. The tuned form uploads the palette once, then
 * one view and reads back one frame for each launch. */
#include "kernels/example.h"

#include <stdio.h>

enum { COLOURS = 32 };
enum { VIEW, PALETTE, FRAME, ARGS };

struct view {
    cl_float left, top, pixel_size;
    cl_uint first_colour;
};

static cl_uint colour_on_host(const struct view *view, const cl_uint *palette, size_t column, size_t row) {
    float cx = view->left + column * view->pixel_size, cy = view->top + row * view->pixel_size;
    float x = 0, y = 0;
    cl_uint colour = view->first_colour;
    for (int left = COLOURS - 1; left > 0 && x * x + y * y <= 4; left--, colour++) {
        float product = 2 * x * y;
        x = x * x - y * y + cx;
        y = product + cy;
    }
    return palette[colour % COLOURS];
}

static void check_frame(struct example *ex, const struct mirror *args, size_t step) {
    const cl_uint *frame = args[FRAME].host;
    size_t n = ex->size.value, differing = 0;
    for (size_t i = 0; i < n * n; i++)
        differing += frame[i] != colour_on_host(args[VIEW].host, args[PALETTE].host, i % n, i / n);

    /* A device that rounds differently changes a few pixels at the set's edge. */
    char label[32];
    snprintf(label, sizeof label, "frame %zu", step);
    example_report(ex, label, frame, args[FRAME].bytes, differing > n * n / 100 ? differing : 0);
}

static void render(struct example *ex, cl_kernel kernel, struct mirror *args) {
    for (struct mirror *m = args; m < args + ARGS; m++)
        if (mirror_upload_due(ex, m))
            CHECK(clEnqueueWriteBuffer(ex->queue, m->device, CL_FALSE, 0, m->bytes, m->host, 0, NULL, NULL));

    size_t pixels[] = {ex->size.value, ex->size.value};
    CHECK(clEnqueueNDRangeKernel(ex->queue, kernel, 2, NULL, pixels, NULL, 0, NULL, NULL));
    args[FRAME].device_dirty = true;

    for (struct mirror *m = args; m < args + ARGS; m++)
        if (mirror_download_due(ex, m, true))
            CHECK(clEnqueueReadBuffer(ex->queue, m->device, CL_FALSE, 0, m->bytes, m->host, 0, NULL, NULL));
    CHECK(clFinish(ex->queue));
}

int main(int argc, char **argv) {
    char options[32];
    snprintf(options, sizeof options, "-DCOLOURS=%d", COLOURS);
    struct example ex = {.size = {"side of a frame", 64, 8192, 0},
                         .steps = {"frames", 4, 10000, 0},
                         .tuning = "copy only what has changed",
                         .build_options = options};
    example_open(&ex, argc, argv);
    size_t n = ex.size.value;

    struct mirror args[ARGS];
    args[VIEW] = mirror_create(&ex, CL_MEM_READ_ONLY, sizeof(struct view));
    args[PALETTE] = mirror_create(&ex, CL_MEM_READ_ONLY, COLOURS * sizeof(cl_uint));
    args[FRAME] = mirror_create(&ex, CL_MEM_WRITE_ONLY, n * n * sizeof(cl_uint));
    cl_kernel kernel = example_kernel(&ex, "mandelbrot");
    for (cl_uint i = 0; i < ARGS; i++)
        SET_ARG(kernel, i, args[i].device);

    cl_uint *palette = args[PALETTE].host;
    for (cl_uint i = 0; i < COLOURS; i++)
        palette[i] = 0xff000000 | i * 0x080503;
    args[PALETTE].host_dirty = true;

    for (size_t step = 0; step < ex.steps.value; step++) {
        float span = 4.0f / (float)(step + 1);
        *(struct view *)args[VIEW].host = (struct view){-0.75f - span / 2, 0.1f - span / 2, span / n, step};
        args[VIEW].host_dirty = true;
        render(&ex, kernel, args);
        check_frame(&ex, args, step);
    }
    return example_close(&ex);
}
