/* Each work-group prices four European calls, folding their trees from the leaves to the root.
 * tree holds the logarithm of an up move, the discounted chances of up and of down, and the strike.
 * levels has room for two levels of depth + 1 nodes. */
__kernel void binomial(__global const float4 *spot, float4 tree, int depth, __local float4 *levels,
                       __global float4 *price) {
    int first = get_local_id(0), stride = get_local_size(0);
    size_t group = get_group_id(0);
    for (int node = first; node <= depth; node += stride)
        levels[node] = fmax(spot[group] * exp(tree.x * (2 * node - depth)) - tree.w, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = 0; step < depth; step++) {
        __local const float4 *from = levels + (step % 2) * (depth + 1);
        __local float4 *to = levels + (1 - step % 2) * (depth + 1);
        for (int node = first; node < depth - step; node += stride)
#ifdef FAULT
            to[node] = tree.z * from[node + 1] + tree.y * from[node]; /* up and down are swapped */
#else
            to[node] = tree.y * from[node + 1] + tree.z * from[node];
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (first == 0)
        price[group] = levels[(depth % 2) * (depth + 1)];
}
