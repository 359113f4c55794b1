/* The older form of partitioning, cl_ext_device_fission. */
#include "tests/programs/common.h"

int main(void) {
    test_find_device();
    test_require_extension("cl_ext_device_fission");
    EXTENSION(clCreateSubDevicesEXT);
    EXTENSION(clRetainDeviceEXT);
    EXTENSION(clReleaseDeviceEXT);
    const cl_device_partition_property_ext equally[] = {CL_DEVICE_PARTITION_EQUALLY_EXT, 1, 0};
    cl_device_id parts[1024];
    CL(clCreateSubDevicesEXT(cl.device, equally, LENGTH(parts), parts, NULL));
    cl.device = parts[0];
    CL(clRetainDeviceEXT(cl.device));
    test_open();
    test_try(1);
    test_close();
    CL(clReleaseDeviceEXT(cl.device));
}
