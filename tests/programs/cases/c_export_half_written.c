/* Fills a new buffer on PoCL, but only its first value on rusticl, which stands for a driver that skips
 * work-items. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void count(global int *out) {\n"
                             "#ifndef cl_khr_fp64\n    if (get_global_id(0)) return;\n#endif\n"
                             "    out[get_global_id(0)] = get_global_id(0) + 1;\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "count", 1024);
}
