/* Fills a new buffer. With -DSKIP, which stands for a broken build of the same driver, only item 0 writes. */
#include "tests/programs/common.h"

static const char SOURCE[] = "kernel void count(global int *out) {\n"
                             "#ifdef SKIP\n"
                             "    if (get_global_id(0)) return;\n"
                             "#endif\n"
                             "    out[get_global_id(0)] = get_global_id(0) + 1;\n"
                             "}\n";

int main(void) {
    test_run_once(SOURCE, "", "count", 1024);
}
