/* Preloaded beneath cltape, it tells if an event has no reference left when its callback returns.
 * NVIDIA's driver then destroys the event with a lock held, and deadlocks with any thread that is enqueuing.
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { MOST_EVENTS = 256 };

/* Events are never really released, so that no address comes twice. */
static struct counted {
    cl_event _Atomic event;
    _Atomic int more_references; /* than the first */
    void(CL_CALLBACK *function)(cl_event, cl_int, void *);
} events[MOST_EVENTS];

static struct counted *find(cl_event event) {
    for (struct counted *each = events; each < events + MOST_EVENTS; each++)
        if (atomic_compare_exchange_strong(&each->event, &(cl_event){NULL}, event) || each->event == event)
            return each;
    abort();
}

cl_int clRetainEvent(cl_event event) {
    find(event)->more_references++;
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event event) {
    find(event)->more_references--;
    return CL_SUCCESS;
}

static void CL_CALLBACK guard(cl_event event, cl_int status, void *data) {
    find(event)->function(event, status, data);
    fputs(find(event)->more_references < 0 ? "a callback outlived its event\n" : "a callback returned\n",
          stderr);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void(CL_CALLBACK *pfn_notify)(cl_event, cl_int, void *), void *user_data) {
    find(event)->function = pfn_notify;
    return NEXT(clSetEventCallback)(event, command_exec_callback_type, guard, user_data);
}
