/* Uploads 64 MiB of new noise, 1 MiB at a time, then saves a 1 MiB result in its folder. */
#include "tests/programs/common.h"

int main(void) {
    static char host[1 << 20];
    test_open();
    cl_mem v = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL);
    for (int i = 0; i < 64; i++) {
        test_noise(host, sizeof host, i);
        CL(clEnqueueWriteBuffer(cl.queue, v, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
        usleep(30000);
    }
    FILE *out = fopen("result.bin", "w");
    if (!out || fwrite(host, sizeof host, 1, out) != 1 || fclose(out))
        return perror("result.bin"), 1;
}
