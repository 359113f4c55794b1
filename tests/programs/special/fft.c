/* fft noise|tone: a radix-2 Fourier transform, whose small values are what is left of large ones that cancel.
 */
#include "tests/programs/common.h"

static const char SOURCE[] =
    "kernel void signal(global float2 *x, int noisy) {\n"
    "    uint i = get_global_id(0), bits = (i * 2654435761u ^ i << 19) * 40503u * i;\n"
    "    x[i] = (float2)(noisy ? (bits >> 8) * 0x1p-23f - 1 : cospi(74.0f * i / get_global_size(0)), 0);\n"
    "}\n"
    "kernel void butterfly(global const float2 *x, global float2 *y, uint span) {\n"
    "    uint i = get_global_id(0), k = i % span;\n"
    "    float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);\n"
    "#ifdef FAULT\n"
    "    s = span == 64 ? -s : s;\n"
    "#endif\n"
    "    float2 a = x[i], b = x[i + get_global_size(0)];\n"
    "    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);\n"
    "    y[2 * i - k] = a + b;\n"
    "    y[2 * i - k + span] = a - b;\n"
    "}\n";

int main(int argc, char **argv) {
    enum { POINTS = 4096 };
    static cl_float2 spectrum[POINTS];
    CHECK(argc == 2);
    test_open();
    cl_int noisy = !strcmp(argv[1], "noise");
    cl_kernel signal = test_kernel(SOURCE, NULL, "signal"),
              butterfly = test_kernel(SOURCE, NULL, "butterfly");
    cl_mem data[] = {MAKE(clCreateBuffer, cl.context, 0, sizeof spectrum, NULL),
                     MAKE(clCreateBuffer, cl.context, 0, sizeof spectrum, NULL)};
    ARG(signal, 0, data[0]);
    ARG(signal, 1, noisy);
    test_launch(cl.queue, signal, POINTS, NO_EVENTS);
    int at = 0;
    for (cl_uint span = 1; span < POINTS; span *= 2, at = !at) {
        test_set_buffers(butterfly, data[at], data[!at]);
        ARG(butterfly, 2, span);
        test_launch(cl.queue, butterfly, POINTS / 2, NO_EVENTS);
    }
    CL(clEnqueueReadBuffer(cl.queue, data[at], CL_TRUE, 0, sizeof spectrum, spectrum, NO_EVENTS));
}
