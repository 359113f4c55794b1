/* Launches a kernel and reads nothing back. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    cl_mem buffer = test_input(1);
    test_advance(buffer, buffer);
    test_close();
}
