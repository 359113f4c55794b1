/* A fused multiply-add would move points near the set's edge to the other side. */
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    float left, top, pixel_size;
    uint first_colour;
} view_t;

__kernel void mandelbrot(__constant view_t *view, __constant uint *palette, __global uint *frame) {
    int column = get_global_id(0), row = get_global_id(1);
    float cx = view->left + column * view->pixel_size, cy = view->top + row * view->pixel_size;
    float x = 0, y = 0;
    uint count = 0;
    for (; count < COLOURS - 1 && x * x + y * y <= 4; count++) {
        float next_x = x * x - y * y + cx;
#ifdef FAULT
        x = next_x; /* too early: y needs the old value */
#endif
        y = 2 * x * y + cy;
        x = next_x;
    }
    frame[row * get_global_size(0) + column] = palette[(view->first_colour + count) % COLOURS];
}
