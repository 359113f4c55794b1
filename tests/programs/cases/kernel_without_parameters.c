/* Builds a program that has a kernel with no parameters beside the one that it runs. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void idle(void) {}\n"
    "kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }\n";

int main(void) {
    test_run_once(SOURCE, "", "count", 256);
}
