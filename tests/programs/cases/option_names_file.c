/* Builds with the options in OPTIONS, which name a file. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void one(global int *v) { v[0] = K; }";

int main(void) {
    test_run_once(SOURCE, getenv("OPTIONS"), "one", 1);
}
