/* The sub-group query in its form as an extension. rusticl has the function, and refuses. */
#include "tests/programs/common.h"

int main(void) {
    test_open();
    if (!test_device_says(CL_DEVICE_VENDOR, "Mesa"))
        test_require_extension("cl_khr_subgroups");
    EXTENSION(clGetKernelSubGroupInfoKHR);
    cl_kernel kernel = test_advance_kernel();
    size_t group = 16, count;
    test_show("count",
              clGetKernelSubGroupInfoKHR(kernel, cl.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR,
                                         sizeof group, &group, sizeof count, &count, NULL));
    test_try_kernel(kernel, 1);
    test_close();
}
