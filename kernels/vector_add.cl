__kernel void vector_add(__global const int *a, __global const int *b, __global int *sum) {
    size_t i = get_global_id(0);
#ifdef FAULT
    sum[i] = a[i] + b[i == 1000 ? i - 1 : i]; /* one index is off by one */
#else
    sum[i] = a[i] + b[i];
#endif
}
