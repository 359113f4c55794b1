/* Makes a program from a source of 256 MiB, which no trace can hold. */
#include "tests/programs/common.h"

int main(void) {
    size_t size = 256 << 20;
    char *source = malloc(size);
    CHECK(source);
    memset(source, ' ', size);
    test_open();
    CL(clReleaseProgram(MAKE(clCreateProgramWithSource, cl.context, 1, (const char **)&source, &size)));
    free(source);
    test_try(1);
}
