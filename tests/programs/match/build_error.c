/* A build that fails, and the same program built again with the option that mends it. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_program program = test_source("#ifndef MENDED\n#error planted_build_error\n#endif\n" TEST_ADVANCE);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    cl_int status;
    CHECK(!clCreateKernel(program, "advance", &status));
    test_show("kernel", status);
    CL(clBuildProgram(program, 0, NULL, "-DMENDED", NULL, NULL));
    test_try_program(program, 1);
    test_close();
}
