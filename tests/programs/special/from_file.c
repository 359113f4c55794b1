/* from_file SOURCE [OPTIONS]: takes the user's locale, and runs the one kernel (in, out) of a file, byte for
 * byte as it was saved. Its #include files are in the working folder. */
#include "tests/programs/common.h"

#include <locale.h>

int main(int argc, char **argv) {
    static char source[4096];
    setlocale(LC_ALL, "");
    FILE *file = argc >= 2 ? fopen(argv[1], "rb") : NULL;
    CHECK(file && fread(source, 1, sizeof source - 1, file) && fclose(file) == 0);
    test_open();
    cl_program program = MAKE(clCreateProgramWithSource, cl.context, 1, (const char *[]){source}, NULL);
    CL(clBuildProgram(program, 0, NULL, argc > 2 ? argv[2] : "-I .", NULL, NULL));
    test_try_program(program, 1);
    printf("a half is %.1f\n", 0.5);
    test_close();
}
