/* Copies the keys out of a fixed table of (key, 15-bit id) pairs, while an unrelated 64 MiB SVM allocation
 * exists. */
#include "tests/programs/common.h"

enum { PAIRS = 64 << 15 };
static const char SOURCE[] = "kernel void keys(global const uint2 *pair, global uint *key) { "
                             "key[get_global_id(0)] = pair[get_global_id(0)].x; }\n";

int main(void) {
    static cl_uint2 pairs[PAIRS];
    static cl_uint host[PAIRS];
    for (cl_uint i = 0; i < PAIRS; i++)
        pairs[i] = (cl_uint2){{i >> 15 << 26, i & 32767}};
    test_open();
    void *unrelated = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 64 << 20, 0);
    cl_kernel keys = test_kernel(SOURCE, "", "keys");
    cl_mem pair = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof pairs, pairs),
           key = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    ARG(keys, 0, pair);
    ARG(keys, 1, key);
    test_launch(cl.queue, keys, PAIRS, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, key, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
    clSVMFree(cl.context, unrelated);
}
