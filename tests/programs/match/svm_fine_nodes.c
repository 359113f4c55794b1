/* A linked list with a fine-grained allocation for each node. Only stored pointers lead to all but the first.
 */
#include "tests/programs/list.h"

static struct list_node *new_node(struct list_node *next, cl_ulong value) {
    struct list_node *node =
        clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *node, 0);
    CHECK(node);
    *node = (struct list_node){next, value};
    return node;
}

int main(void) {
    test_open();
    test_require_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    /* Elsewhere, a kernel may reach only the allocations that it is told of. */
    test_require(INFO(cl_device_type, clGetDeviceInfo, cl.device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
                 "the host's address space");
    cl_uint values[LIST_NODES];
    test_fill(values, LIST_NODES, 1);
    struct list list = {LIST_NODES, NULL};
    for (size_t i = LIST_NODES; i-- > 0;)
        list.head = new_node(list.head, values[i]);
    cl_kernel kernel = list_kernel(list);
    for (int steps = 1; steps <= 2; steps++) {
        test_launch(cl.queue, kernel, 1, NO_EVENTS);
        CL(clFinish(cl.queue));
        list_expect(list, steps);
        struct list_node *old = list.head->next;
        list.head->next = new_node(old->next, old->value);
        clSVMFree(cl.context, old);
    }
    test_close();
}
