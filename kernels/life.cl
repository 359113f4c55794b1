/* One generation on a square board whose edges wrap. rules[9 * cell + neighbours] is the cell's next state.
 */
__kernel void life(__constant uchar *rules, __global const uchar *board, __global uchar *next) {
    int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
    int left = (x + n - 1) % n, right = (x + 1) % n;
#ifdef FAULT
    right = min(x + 1, n - 1); /* the right edge does not wrap */
#endif
    __global const uchar *above = board + (y + n - 1) % n * n;
    __global const uchar *row = board + y * n;
    __global const uchar *below = board + (y + 1) % n * n;
    int neighbours = above[left] + above[x] + above[right] + row[left] + row[right] + below[left] + below[x] +
                     below[right];
    next[y * n + x] = rules[9 * row[x] + neighbours];
}
