/* A vendor's own function, whose signature a recorder does not know. */
#include "tests/programs/common.h"

typedef cl_int (*clSetContentSizeBufferPoCL_fn)(cl_mem buffer, cl_mem content_size);

int main(void) {
    test_open();
    EXTENSION(clSetContentSizeBufferPoCL);
    test_try(1);
    cl_mem size =
        MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof(cl_ulong), &(cl_ulong){BYTES});
    CL(clSetContentSizeBufferPoCL(test_input(2), size));
    CHECK(clSetContentSizeBufferPoCL(NULL, size) != CL_SUCCESS);
    test_close();
}
