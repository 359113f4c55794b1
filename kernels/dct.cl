/* Frames are cut into blocks of 8 by 8 values. basis[8 * frequency + position] is the orthonormal DCT matrix
 * times 1024; in fixed point, no device rounds a coefficient to a different level. */

/* This work-item's value of the block multiplied on both sides by the matrix (strides 8, 1) or by its
 * transpose (1, 8). */
static short transform(__global const short *frame, __constant int *basis, int out_stride, int in_stride) {
    int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1), sum = 0;
    __global const short *block = frame + y / 8 * 8 * n + x / 8 * 8;
    __constant int *across = basis + x % 8 * out_stride, *down = basis + y % 8 * out_stride;
    for (int j = 0; j < 8; j++)
        for (int i = 0; i < 8; i++)
            sum += block[j * n + i] * across[i * in_stride] * down[j * in_stride];
    return (sum + (1 << 19)) >> 20;
}

static size_t position(void) {
    return get_global_id(1) * get_global_size(0) + get_global_id(0);
}

__kernel void dct(__global const short *pixels, __global short *coefficients, __constant int *basis) {
    coefficients[position()] = transform(pixels, basis, 8, 1);
}

__kernel void quantise(__global const short *coefficients, __global short *levels, __constant int *steps) {
    int value = coefficients[position()], step = steps[get_global_id(1) % 8 * 8 + get_global_id(0) % 8];
#ifdef FAULT
    levels[position()] = value / step * step; /* truncates instead of rounding */
#else
    levels[position()] = (value + (value < 0 ? -step : step) / 2) / step * step;
#endif
}

__kernel void inverse_dct(__global const short *levels, __global short *pixels, __constant int *basis) {
    pixels[position()] = transform(levels, basis, 1, 8);
}
