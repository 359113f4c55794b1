#include "layer/capture/readable.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE_BITS = 12 }; /* the smallest page of any system */

static _Atomic uintptr_t readable_pages[1024];

static bool page_readable(uintptr_t page) {
    _Atomic uintptr_t *known = &readable_pages[page % 1024];
    if (page && atomic_load_explicit(known, memory_order_relaxed) == page)
        return true;
    char byte;
    /* Where a sandbox refuses the call, the pointer is trusted. */
    if (!page || (process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1,
                                   &(struct iovec){(void *)(page << PAGE_BITS), 1}, 1, 0) < 0 &&
                  errno == EFAULT))
        return false;
    atomic_store_explicit(known, page, memory_order_relaxed);
    return true;
}

bool readable_bytes(const void *address, size_t size) {
    uintptr_t first = (uintptr_t)address, last = first + size - 1;
    if (!size || last < first)
        return !size;
    for (uintptr_t page = first >> PAGE_BITS; page <= last >> PAGE_BITS; page++)
        if (!page_readable(page))
            return false;
    return true;
}

bool readable_still_mapped(const void *address, size_t size) {
    uintptr_t skew = (uintptr_t)address % getpagesize();
    return msync((char *)address - skew, size + skew, MS_ASYNC) == 0 || errno != ENOMEM;
}
