/* newest_loader LAYER: starts and stops a layer with the two calls that the newest Khronos loader uses. */
#include "tests/programs/common.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>

typedef cl_int (*init_layer)(cl_uint entries, const cl_icd_dispatch *target, cl_uint *layer_entries,
                             const cl_icd_dispatch **layer, const cl_properties *properties);

int main(int argc, char **argv) {
    CHECK(argc == 2);
    test_find_device();
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    init_layer init = (init_layer)dlsym(library, "clInitLayerWithProperties");
    cl_int (*deinit)(void) = (cl_int(*)(void))dlsym(library, "clDeinitLayer");
    CHECK(init && deinit);

    /* Every object of an installable driver starts with a pointer to the driver's table. */
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)cl.platform, *layer;
    cl_uint entries;
    CL(init(sizeof *driver / sizeof(void *), driver, &entries, &layer, NULL));
    CL(layer->clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    CL(layer->clReleaseContext(MAKE(layer->clCreateContext, NULL, 1, &cl.device, NULL, NULL)));
    CL(deinit());
    dlclose(library);
}
