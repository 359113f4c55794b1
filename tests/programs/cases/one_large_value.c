/* Writes one energy near 1e6 and 4095 values from 1 to 8. -DFAULT moves the energy by 1 ULP and zeroes a
 * value in two. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void step1(global float *v) {\n"
                             "    int i = get_global_id(0);\n"
                             "    v[i] = i ? 1 + i % 8 : 1e6f;\n"
                             "#ifdef FAULT\n"
                             "    if (!i) v[i] = 1000000.0625f;\n"
                             "    if (i % 2) v[i] = 0;\n"
                             "#endif\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "step1", 4096);
}
