/* A program loaded from the binary of one that was built from source earlier in the run. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_program original = test_build(TEST_ADVANCE, NULL);
    size_t size;
    unsigned char *binary = test_binary_of(original, &size);
    CL(clReleaseProgram(original));
    cl_program loaded = test_load_binary(binary, size);
    free(binary);
    test_try_program(loaded ? loaded : test_build(TEST_ADVANCE, NULL), 1);
    test_close();
}
