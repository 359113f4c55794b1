/* Gives 1 on PoCL and 2 on rusticl, which stands for a driver that gets it wrong. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void pick(global int *out) {\n"
                             "#ifdef cl_khr_fp64\n    out[0] = 1;\n#else\n    out[0] = 2;\n#endif\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "pick", 1);
}
