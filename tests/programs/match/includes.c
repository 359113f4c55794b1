/* A source that includes files, two of them by one name. The files are gone before the replay. */
#include "tests/programs/common.h"

#include <sys/stat.h>

static const char *const folders[] = {"a", "b", "b/inner"};
static const struct {
    const char *path, *text;
} files[] = {
    {"a/part.h", "#define FROM_A(v, i) STEP(v, i)\r\n"},
    {"b/outer.h", "#include \"inner/deep.h\"\n"},
    {"b/inner/deep.h", "#  include \"part.h\"\n"},
    {"b/inner/part.h", "#define FROM_B(v, i) FROM_A(v, i)\n"},
};
static const char source[] = "#include \"part.h\"\n"
                             "#include <outer.h>\n"
                             "#if 0\n"
                             "#include \"absent.h\"\n"
                             "#endif\n"
                             "kernel void included(global const uint *in, global uint *out) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    out[i] = FROM_B(in[i], i);\n"
                             "}\n";

int main(void) {
    test_open();
    char top[] = "/tmp/cltape-includes-XXXXXX", options[128];
    CHECK(mkdtemp(top) && chdir(top) == 0);
    for (size_t i = 0; i < LENGTH(folders); i++)
        CHECK(mkdir(folders[i], 0700) == 0);
    for (size_t i = 0; i < LENGTH(files); i++) {
        FILE *file = fopen(files[i].path, "w");
        CHECK(file && fputs(files[i].text, file) >= 0 && fclose(file) == 0);
    }
    snprintf(options, sizeof options, "-I a -I%s/b", top);
    cl_program program = test_build(source, options);

    for (size_t i = 0; i < LENGTH(files); i++)
        CHECK(unlink(files[i].path) == 0);
    for (size_t i = LENGTH(folders); i-- > 0;)
        CHECK(rmdir(folders[i]) == 0);
    CHECK(chdir("/") == 0 && rmdir(top) == 0);
    test_try_program(program, 1);
    test_close();
}
