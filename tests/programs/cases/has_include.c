/* Takes a constant from a header in an -I folder, if __has_include finds it. */
#include "tests/programs/common.h"

static const char SOURCE[] = "#if __has_include(\"cfg.h\")\n#include \"cfg.h\"\n#else\n#define K 1\n#endif\n"
                             "kernel void one(global int *v) { v[0] = K; }\n";

int main(void) {
    test_run_once(SOURCE, "-I inc", "one", 1);
}
