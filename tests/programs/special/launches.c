/* launches SOURCE OPTIONS STEP...: builds a file, and takes the steps in turn, over buffers of 16 KiB that
 * start as the floats 0.5, 0.5 + 1/256 and so on. It then reads each buffer that it used, and writes it to
 * bufferN.bin. A step is one of these:
 *
 *   KERNEL:ITEMS[/GROUP]:ARGUMENT,...   launches
 *   >N                                  uploads the first contents of buffer N again
 *
 * An argument is bN for buffer N, uN for the same with no first contents, lSIZE for local memory, iSIDE for a
 * square image of uchar4 (i alone has a side of 16), s for a linear sampler, or bytes in hex. */
#include "tests/programs/common.h"

enum { FLOATS = 4096, BUFFERS = 16 };

static cl_mem buffers[BUFFERS];
static float start[FLOATS];

static cl_mem buffer(const char *number) {
    cl_mem *slot = &buffers[strtoul(number, NULL, 10) % BUFFERS];
    if (!*slot)
        *slot = MAKE(clCreateBuffer, cl.context, CL_MEM_COPY_HOST_PTR, sizeof start, start);
    return *slot;
}

static void set_argument(cl_kernel kernel, cl_uint index, const char *word) {
    unsigned char bytes[256];
    size_t size = strlen(word) / 2;
    if (*word == 'l') {
        CL(clSetKernelArg(kernel, index, strtoul(word + 1, NULL, 10), NULL));
    } else if (*word == 'i') {
        cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
        size_t side = word[1] ? strtoul(word + 1, NULL, 10) : 16;
        cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side};
        CHECK(side * side <= FLOATS);
        cl_mem image = MAKE(clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, start);
        ARG(kernel, index, image);
    } else if (*word == 's') {
        cl_sampler sampler = MAKE(clCreateSampler, cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR);
        ARG(kernel, index, sampler);
    } else if (*word == 'b' || *word == 'u') {
        cl_mem *slot = &buffers[strtoul(word + 1, NULL, 10) % BUFFERS];
        if (*word == 'u' && !*slot)
            *slot = MAKE(clCreateBuffer, cl.context, 0, sizeof start, NULL);
        CL(clSetKernelArg(kernel, index, sizeof(cl_mem), (cl_mem[]){buffer(word + 1)}));
    } else {
        CHECK(size <= sizeof bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = strtoul((char[]){word[2 * i], word[2 * i + 1], 0}, NULL, 16);
        CL(clSetKernelArg(kernel, index, size, bytes));
    }
}

static void launch(cl_program program, char *step) {
    cl_kernel kernel = MAKE(clCreateKernel, program, strsep(&step, ":"));
    char *rest = strsep(&step, ":");
    CHECK(rest && step);
    size_t items = strtoul(rest, &rest, 10), group = *rest ? strtoul(rest + 1, NULL, 10) : 0;
    for (cl_uint index = 0; step; index++)
        set_argument(kernel, index, strsep(&step, ","));
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, group ? &group : NULL, NO_EVENTS));
    CL(clReleaseKernel(kernel));
}

static void save(int number) {
    static float result[FLOATS];
    char name[32];
    snprintf(name, sizeof name, "buffer%d.bin", number);
    CL(clEnqueueReadBuffer(cl.queue, buffers[number], CL_TRUE, 0, sizeof result, result, NO_EVENTS));
    FILE *file = fopen(name, "wb");
    CHECK(file && fwrite(result, sizeof result, 1, file) && fclose(file) == 0);
    CL(clReleaseMemObject(buffers[number]));
}

int main(int argc, char **argv) {
    static char source[1 << 20];
    FILE *file = argc >= 3 ? fopen(argv[1], "rb") : NULL;
    CHECK(file && fread(source, 1, sizeof source - 1, file) && fclose(file) == 0);
    for (int i = 0; i < FLOATS; i++)
        start[i] = 0.5F + (float)i / 256;
    test_open();
    cl_program program = MAKE(clCreateProgramWithSource, cl.context, 1, (const char *[]){source}, NULL);
    CL(clBuildProgram(program, 0, NULL, argv[2], NULL, NULL));
    for (int i = 3; i < argc; i++) {
        if (*argv[i] == '>')
            CL(clEnqueueWriteBuffer(cl.queue, buffer(argv[i] + 1), CL_TRUE, 0, sizeof start, start,
                                    NO_EVENTS));
        else
            launch(program, argv[i]);
    }
    for (int i = 0; i < BUFFERS; i++)
        if (buffers[i])
            save(i);
    CL(clReleaseProgram(program));
    test_close();
}
