/* Runs a kernel that multiplies by FACTOR, which an edit or a build option can change. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "#ifndef FACTOR\n"
    "#define FACTOR 2\n"
    "#endif\n"
    "kernel void scale(global int *out) { out[get_global_id(0)] = FACTOR * get_global_id(0); }\n";

int main(void) {
    test_run_once(SOURCE, "", "scale", 256);
}
