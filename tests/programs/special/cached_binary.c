/* cached_binary FILE [insist]: keeps its binary in FILE, as PyOpenCL and OpenCV do. With `insist` it fails
 * if that does not load, as hashcat does. */
#include "tests/programs/common.h"

static cl_program from_cache(const char *path) {
    static unsigned char binary[1 << 22];
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    size_t size = fread(binary, 1, sizeof binary, file);
    fclose(file);
    return test_load_binary(binary, size);
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    test_open();
    cl_program program = from_cache(argv[1]);
    CHECK(program || argc == 2);
    if (!program) {
        program = test_build(TEST_ADVANCE, NULL);
        size_t size;
        unsigned char *binary = test_binary_of(program, &size);
        FILE *file = fopen(argv[1], "wb");
        CHECK(file && fwrite(binary, 1, size, file) == size && fclose(file) == 0);
        free(binary);
    }
    test_try_program(program, 1);
    test_close();
}
