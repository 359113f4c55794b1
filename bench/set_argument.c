/* set_argument THREADS: prints the nanoseconds per clSetKernelArg, with that many threads calling at once.
 * The calls come in bursts that fit the ring, so that this measures the layer and not the writer. */
#include "bench/ocl.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 64, BURSTS = 21, CALLS_IN_BURST = 80000 };

static pthread_barrier_t together;
static int threads;
static double seconds[BURSTS];

static void *call(void *kernel) {
    for (int burst = 0; burst < BURSTS; burst++) {
        usleep(100000);
        pthread_barrier_wait(&together);
        double start = now();
        for (int i = 0; i < CALLS_IN_BURST / threads; i++) {
            cl_uint value = i % 2;
            ARG(kernel, 0, value);
        }
        double spent = now() - start;
        if (pthread_barrier_wait(&together) != 0)
            seconds[burst] = spent;
    }
    return NULL;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    pthread_t ids[MOST_THREADS];
    int count = threads = argc == 2 ? number(argv[1]) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 64;
    open_device(0);
    pthread_barrier_init(&together, NULL, count);
    for (int i = 0; i < count; i++)
        pthread_create(&ids[i], NULL, call, build("kernel void nothing(uint value) {}", "", "nothing"));
    for (int i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    qsort(seconds, BURSTS, sizeof *seconds, compare);
    printf("%.0f\n", seconds[BURSTS / 2] * 1e9 * count / CALLS_IN_BURST);
}
