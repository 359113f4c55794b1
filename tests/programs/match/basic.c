/* The least that a program does: one upload, one launch, one read. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    test_try(1);
    test_close();
}
