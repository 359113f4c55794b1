/* A kernel that prints. */
#include "tests/programs/common.h"

static const char source[] = "kernel void speak(global const uint *in, global uint *out) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    out[i] = STEP(in[i], i);\n"
                             "    if (i == 7)\n"
                             "        printf(\"work-item %d speaks\\n\", (int)i);\n"
                             "}\n";

int main(void) {
    test_open();
    test_try_program(test_build(source, NULL), 1);
    test_close();
}
