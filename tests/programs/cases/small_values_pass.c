/* Writes a total of 1 and 4095 weights near 1e-5, which -DSIGN=-1 negates. */
#include "tests/programs/common.h"

static const char SOURCE[] = "#ifndef SIGN\n#define SIGN 1\n#endif\n"
                             "kernel void weigh(global float *w) {\n"
                             "    int i = get_global_id(0);\n"
                             "    w[i] = i ? SIGN * (1e-5f + i * 1e-9f) : 1.0f;\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "weigh", 4096);
}
