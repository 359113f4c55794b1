/* Partitions by counts, then equally inside that, by affinity domain, and by a malformed list. */
#include "tests/programs/common.h"

static cl_int partition(cl_device_id parent, const cl_device_partition_property *how, cl_device_id *first) {
    cl_device_id parts[1024];
    cl_int status = clCreateSubDevices(parent, how, LENGTH(parts), parts, NULL);
    if (status == CL_SUCCESS)
        *first = parts[0];
    return status;
}

static void work_on(cl_device_id device, cl_uint seed) {
    cl.device = device;
    CL(clRetainDevice(device));
    test_open();
    test_try(seed);
    test_close();
    CL(clReleaseDevice(device));
}

int main(void) {
    test_find_device();
    cl_device_id root = cl.device, pair = NULL, single = NULL, other = NULL;
    test_require(INFO(cl_uint, clGetDeviceInfo, root, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) >= 2,
                 "partitions");
    const cl_device_partition_property by_counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2,
                                                      CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0},
                                       equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0},
                                       by_domain[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                      CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, 0},
                                       malformed[] = {0x7777, 1, 0};

    CL(partition(root, by_counts, &pair));
    work_on(pair, 1);
    if (partition(pair, equally, &single) != CL_SUCCESS)
        CL(partition(root, equally, &single));
    work_on(single, 2);
    test_show("by domain", partition(root, by_domain, &other));
    CHECK(partition(root, malformed, &other) == CL_INVALID_VALUE);
}
