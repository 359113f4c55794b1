/* A linked list in memory that host and device share, spread over two allocations. */
#ifndef TESTS_PROGRAMS_LIST_H
#define TESTS_PROGRAMS_LIST_H

#include "tests/programs/common.h"

enum { LIST_NODES = 64 };

struct list_node {
    struct list_node *next;
    cl_ulong value;
};

/* What the kernel takes by value. */
struct list {
    cl_ulong limit;
    struct list_node *head;
};

enum { LIST_BYTES = LIST_NODES / 2 * sizeof(struct list_node) };

/* Links the nodes of two allocations of LIST_BYTES, backwards and in turn. */
struct list list_link(struct list_node *pools[2]);
/* A kernel, with its argument set, whose one work-item takes each value a step further. */
cl_kernel list_kernel(struct list list);
void list_expect(struct list list, int steps);

#endif
