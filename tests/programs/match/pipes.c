/* Values pass from one kernel to another through a pipe. */
#include "tests/programs/common.h"

static const char source[] = "kernel void send(global const uint *in, write_only pipe uint2 to) {\n"
                             "    uint i = get_global_id(0);\n"
                             "    uint2 packet = (uint2)(i, STEP(in[i], i));\n"
                             "    write_pipe(to, &packet);\n"
                             "}\n"
                             "kernel void receive(read_only pipe uint2 from, global uint *out) {\n"
                             "    uint2 packet;\n"
                             "    if (read_pipe(from, &packet) == 0)\n"
                             "        out[packet.x] = packet.y;\n"
                             "}\n";

int main(void) {
    test_open();
    test_require_version(30);
    test_require(INFO(cl_bool, clGetDeviceInfo, cl.device, CL_DEVICE_PIPE_SUPPORT), "pipes");
    cl_program program = test_build(source, "-cl-std=CL3.0");
    cl_mem buffer = test_input(1), between = MAKE(clCreatePipe, cl.context, 0, sizeof(cl_uint2), COUNT, NULL);
    cl_kernel sender = MAKE(clCreateKernel, program, "send"),
              receiver = MAKE(clCreateKernel, program, "receive");
    test_set_buffers(sender, buffer, between);
    test_set_buffers(receiver, between, buffer);
    test_launch(cl.queue, sender, COUNT, NO_EVENTS);
    test_launch(cl.queue, receiver, COUNT, NO_EVENTS);
    test_expect_buffer(buffer, 1, 1);
    test_close();
}
