/* queues plain|profiled COUNT: eight threads each make COUNT tiny launches on a queue of their own. With
 * `profiled` they ask for an event at each launch, and read its times. */
#include "bench/ocl.h"

#include <pthread.h>

enum { THREADS = 8, BATCH = 100, ITEMS = 64 };

static int count, is_profiled;

static void *run(void *kernel) {
    cl_command_queue own =
        clCreateCommandQueue(context, device, is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
    cl_mem values =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, ITEMS * sizeof(cl_uint), (cl_uint[ITEMS]){0}, NULL);
    cl_event events[BATCH];
    for (int i = 0; i < count; i++) {
        ARG(kernel, 0, values);
        OK(clEnqueueNDRangeKernel(own, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL,
                                  is_profiled ? &events[i % BATCH] : NULL));
        if (i % BATCH == BATCH - 1)
            OK(clFinish(own));
        for (int e = 0; is_profiled && i % BATCH == BATCH - 1 && e < BATCH; e++)
            read_times(events[e]);
    }
    OK(clFinish(own));
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t threads[THREADS];
    if (argc != 3)
        return 64;
    is_profiled = !strcmp(argv[1], "profiled");
    count = number(argv[2]);
    open_device(0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run,
                       build("kernel void add(global uint *v) { v[get_global_id(0)]++; }", "", "add"));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
