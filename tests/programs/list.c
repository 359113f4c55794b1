#include "tests/programs/list.h"

static const char source[] = "struct node { global struct node *next; ulong value; };\n"
                             "struct list { ulong limit; ulong head; };\n"
                             "kernel void walk(struct list list) {\n"
                             "    global struct node *node = (global struct node *)list.head;\n"
                             "    for (ulong i = 0; node && i < list.limit; i++, node = node->next)\n"
                             "        node->value = STEP((uint)node->value, i);\n"
                             "}\n";

struct list list_link(struct list_node *pools[2]) {
    cl_uint values[LIST_NODES];
    test_fill(values, LIST_NODES, 1);
    struct list list = {.limit = LIST_NODES};
    for (size_t i = 0; i < LIST_NODES; i++) {
        struct list_node *node = &pools[i % 2][i / 2];
        *node = (struct list_node){list.head, values[LIST_NODES - 1 - i]};
        list.head = node;
    }
    return list;
}

cl_kernel list_kernel(struct list list) {
    cl_kernel kernel = MAKE(clCreateKernel, test_build(source, NULL), "walk");
    CL(clSetKernelArg(kernel, 0, sizeof list, &list));
    return kernel;
}

void list_expect(struct list list, int steps) {
    cl_uint values[LIST_NODES];
    const struct list_node *node = list.head;
    for (size_t i = 0; i < LIST_NODES; i++, node = node->next)
        values[i] = (cl_uint)node->value;
    test_expect(values, LIST_NODES, 1, steps);
}
