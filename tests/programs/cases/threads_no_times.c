/* Two threads each launch 300 steps that do not commute, on one in-order queue. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void mix2(global uint *v, uint k) { v[0] = v[0] * 31 + k; }";

static void *work(void *kernel) {
    for (int i = 0; i < 300; i++)
        test_launch(cl.queue, kernel, 1, NO_EVENTS);
    return NULL;
}

int main(void) {
    cl_uint value = 1;
    pthread_t threads[2];
    cl_kernel kernels[2];
    test_open();
    cl_mem v = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    for (cl_uint i = 0; i < 2; i++) {
        kernels[i] = test_kernel(SOURCE, "", "mix2");
        ARG(kernels[i], 0, v);
        ARG(kernels[i], 1, i);
    }
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, kernels[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    CL(clEnqueueReadBuffer(cl.queue, v, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
}
