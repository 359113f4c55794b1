/* answers MODE COUNT: programs whose traces once made a command slow.
 *   largest  allocates the largest buffer that the device allows, and launches on a little of it
 *   fills    makes COUNT 3D images of 64 MiB, and fills a corner of each
 *   reads    COUNT launches on 64 MiB, each followed by a read of 4 bytes
 *   large    one launch that changes a buffer of COUNT MiB, which is read back */
#include "bench/ocl.h"

enum { FEW = 1024, SIDE = 256 };

static void step(cl_kernel kernel, cl_mem values, size_t items, size_t read, void *host) {
    ARG(kernel, 0, values);
    launch(kernel, items, NULL);
    OK(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, read, host, 0, NULL, NULL));
}

static void fill_images(int count, void *host) {
    for (int i = 0; i < count; i++) {
        size_t origin[3] = {0}, corner[3] = {4, 4, 4};
        cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
                                     &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE, .image_depth = SIDE},
                                     NULL, &err);
        OK(err);
        OK(clEnqueueFillImage(queue, image, (cl_uint[4]){i}, origin, corner, 0, NULL, NULL));
        OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, corner, 0, 0, host, 0, NULL, NULL));
        OK(clReleaseMemObject(image));
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 64;
    int count = number(argv[2]);
    size_t size = (size_t)(strcmp(argv[1], "large") ? 64 : count) << 20;
    void *host = malloc(size);
    open_device(0);
    cl_kernel kernel =
        build("kernel void add(global uint *values) { values[get_global_id(0)] += 3; }", "", "add");
    if (!strcmp(argv[1], "largest")) {
        cl_ulong most;
        OK(clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL));
        cl_mem values = buffer(0, most, NULL);
        OK(clEnqueueFillBuffer(queue, values, &count, sizeof count, 0, FEW * sizeof count, 0, NULL, NULL));
        step(kernel, values, FEW, FEW * sizeof count, host);
    } else if (!strcmp(argv[1], "fills")) {
        fill_images(count, host);
    } else {
        noise(host, size, 1);
        cl_mem values = buffer(CL_MEM_COPY_HOST_PTR, size, host);
        for (int i = 0; !strcmp(argv[1], "reads") && i < count; i++)
            step(kernel, values, FEW, sizeof(cl_uint), host);
        step(kernel, values, size / sizeof(cl_uint), size, host);
    }
    free(host);
}
