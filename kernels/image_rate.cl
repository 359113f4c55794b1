__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

/* Adds each texel's stored channels, which weights selects, to a running sum. The first image starts it. */
__kernel void sample(__read_only image2d_t image, float4 weights, int first, __global float *sums) {
    int side = get_image_width(image), x = get_global_id(0), y = get_global_id(1);
    if (x >= side || y >= side)
        return;
#ifdef FAULT
    float4 texel = read_imagef(image, nearest, (int2)(y, x)); /* the coordinates are swapped */
#else
    float4 texel = read_imagef(image, nearest, (int2)(x, y));
#endif
    sums[y * side + x] = (first ? 0 : sums[y * side + x]) + dot(texel, weights);
}
