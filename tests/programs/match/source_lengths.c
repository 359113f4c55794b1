/* Source strings with no terminator, with a length of zero, and with the terminator counted. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    size_t prelude = sizeof TEST_PRELUDE - 1;
    const char *parts[] = {memcpy(test_guarded(prelude), TEST_PRELUDE, prelude), "\n", TEST_ADVANCE};
    const size_t lengths[] = {prelude, 0, sizeof TEST_ADVANCE};
    cl_program program = MAKE(clCreateProgramWithSource, cl.context, LENGTH(parts), parts, lengths);
    CL(clBuildProgram(program, 1, &cl.device, "", NULL, NULL));
    test_try_program(program, 1);
    test_close();
}
