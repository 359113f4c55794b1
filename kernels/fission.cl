/* Counts the Collatz steps from each start down to 1. */
__kernel void collatz(__global const uint *starts, __global uint *lengths) {
    size_t i = get_global_id(0);
    uint length = 0;
    for (ulong value = starts[i]; value > 1; length++)
#ifdef FAULT
        value = value % 2 ? (3 * value + 1) / 2 : value / 2; /* the shortcut takes two steps but counts one */
#else
        value = value % 2 ? 3 * value + 1 : value / 2;
#endif
    lengths[i] = length;
}
