/* Changes directory and closes descriptors that it never opened, then uses their numbers. */
#include "tests/programs/common.h"

#include <sys/stat.h>

enum { FILES = 32 };

int main(void) {
    CHECK(chdir("/") == 0);
    test_open();
    test_require(INFO(cl_device_type, clGetDeviceInfo, cl.device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
                 "a driver that needs no descriptors");
    test_try(1);
    closefrom(STDERR_FILENO + 1);
    FILE *files[FILES];
    for (size_t i = 0; i < FILES; i++)
        CHECK((files[i] = tmpfile()));
    test_try(2);
    test_close();
    for (size_t i = 0; i < FILES; i++) {
        struct stat about;
        CHECK(fstat(fileno(files[i]), &about) == 0 && about.st_size == 0);
    }
}
