/* Writes float4s whose w is a mass, then runs a kernel that only reads them as float3. -DMASS=9 makes every w
 * wrong. */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "#ifndef MASS\n#define MASS 2\n#endif\n"
    "kernel void place(global float4 *body) { body[get_global_id(0)] = (float4)(1, 2, 3, MASS); }\n"
    "kernel void height(global float3 *body, global float *z) { z[get_global_id(0)] = "
    "body[get_global_id(0)].z; }\n";

int main(void) {
    static cl_float4 host[256];
    test_open();
    cl_kernel place = test_kernel(SOURCE, "", "place"), height = test_kernel(SOURCE, "", "height");
    cl_mem body = MAKE(clCreateBuffer, cl.context, 0, sizeof host, NULL),
           z = MAKE(clCreateBuffer, cl.context, 0, 1024, NULL);
    ARG(place, 0, body);
    test_launch(cl.queue, place, 256, NO_EVENTS);
    ARG(height, 0, body);
    ARG(height, 1, z);
    test_launch(cl.queue, height, 256, NO_EVENTS);
    CL(clEnqueueReadBuffer(cl.queue, body, CL_TRUE, 0, sizeof host, host, NO_EVENTS));
}
