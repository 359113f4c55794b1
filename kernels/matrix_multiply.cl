/* Each work-group computes one square tile of the product, staging its inputs in local memory. */
__kernel void matrix_multiply(__global const float *a, __global const float *b, __global float *product,
                              __local float *a_tile, __local float *b_tile) {
    int n = get_global_size(0), column = get_global_id(0), row = get_global_id(1);
    int tile = get_local_size(0), x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        a_tile[y * tile + x] = a[row * n + start + x];
#ifdef FAULT
        b_tile[x * tile + y] = b[(start + y) * n + column]; /* the tile is transposed */
#else
        b_tile[y * tile + x] = b[(start + y) * n + column];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < tile; k++)
            sum += a_tile[y * tile + k] * b_tile[k * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * n + column] = sum;
}
