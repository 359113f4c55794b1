/* Adds to a buffer that nothing has written, which the edit below puts right. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void total(global int *sum) {\n"
                             "    sum[get_global_id(0)] += get_global_id(0) + 1;\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "total", 256);
}
