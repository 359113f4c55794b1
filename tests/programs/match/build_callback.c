/* A build whose callback calls OpenCL, perhaps before clBuildProgram has returned. */
#include "tests/programs/common.h"

static sem_t built;

static void CL_CALLBACK on_built(cl_program program, void *expected) {
    CHECK(program == expected);
    CL(clRetainProgram(program));
    sem_post(&built);
}

int main(void) {
    test_open();
    sem_init(&built, 0, 0);
    cl_program program = test_source(TEST_ADVANCE);
    CL(clBuildProgram(program, 0, NULL, NULL, on_built, program));
    sem_wait(&built);
    CL(clReleaseProgram(program));
    CL(INFO(cl_build_status, clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_STATUS));
    test_try_program(program, 1);
    test_close();
}
