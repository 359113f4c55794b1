/* OpenGL sharing on a context that has none. Only Oclgrind answers all of these. */
#include "tests/programs/common.h"

#include <CL/cl_gl.h>

int main(void) {
    test_open();
    test_try(1);
    cl_int status;
    CHECK(!clCreateFromGLBuffer(cl.context, CL_MEM_READ_WRITE, 1, &status));
    test_show("create", status);
    cl_mem buffer = test_input(2);
    test_show("acquire", clEnqueueAcquireGLObjects(cl.queue, 1, &buffer, NO_EVENTS));
    test_show("query", clGetGLObjectInfo(buffer, NULL, NULL));
    test_close();
}
