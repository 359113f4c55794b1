/* Separate compilation with an embedded header, a library, and a link. */
#include "tests/programs/common.h"

static const char header[] = "uint further(uint v, uint i);\n";
static const char callee[] = "uint further(uint v, uint i) { return STEP(v, i); }\n";
static const char caller[] = "#include \"further.h\"\n"
                             "kernel void linked(global const uint *in, global uint *out) {\n"
                             "    uint i = get_global_id(0);\n"
                             "    out[i] = further(in[i], i);\n"
                             "}\n";

int main(void) {
    test_open();
    cl_program embedded = MAKE(clCreateProgramWithSource, cl.context, 1, (const char *[]){header}, NULL);
    cl_program object = test_source(callee), parts[2] = {test_source(caller)};
    CL(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    CL(clCompileProgram(parts[0], 1, &cl.device, "-DUNUSED=1", 1, &embedded, (const char *[]){"further.h"},
                        NULL, NULL));
    parts[1] = MAKE(clLinkProgram, cl.context, 1, &cl.device, "-create-library", 1, &object, NULL, NULL);
    test_try_program(MAKE(clLinkProgram, cl.context, 0, NULL, NULL, 2, parts, NULL, NULL), 1);
    test_close();
}
