#include "layer/capture/own_callbacks.h"

#include "core/device/timing.h"
#include "layer/capture/command_events.h"

#include <pthread.h>
#include <stdlib.h>

/* Nothing tells when a driver is done with a callback that has returned. */
enum { GRACE_NS = 100000000 };

struct own_callback {
    struct own_callback *next;
    cl_event event;
    void (*function)(void *data);
    void *data;
    int64_t returned_at;
};

static struct returned {
    pthread_mutex_t lock;
    struct own_callback *first, **last;
} returned = {PTHREAD_MUTEX_INITIALIZER, .last = &returned.first};

static void release_those_before(int64_t time) {
    for (;;) {
        pthread_mutex_lock(&returned.lock);
        struct own_callback *old =
            returned.first && returned.first->returned_at < time ? returned.first : NULL;
        if (old && !(returned.first = old->next))
            returned.last = &returned.first;
        pthread_mutex_unlock(&returned.lock);
        if (!old)
            return;
        command_events_let_go(old->event);
        free(old);
    }
}

static void CL_CALLBACK call(cl_event event, cl_int status, void *data) {
    struct own_callback *callback = data;
    bool was_inside = thread.inside;
    (void)event, (void)status;
    thread.inside = true;
    if (!thread.record.data)
        layer_adopt_thread();
    callback->function(callback->data);
    thread.inside = was_inside;
    callback->returned_at = timing_now();
    pthread_mutex_lock(&returned.lock);
    *returned.last = callback;
    returned.last = &callback->next;
    pthread_mutex_unlock(&returned.lock);
}

bool own_callbacks_set(cl_event event, void (*function)(void *data), void *data) {
    release_those_before(timing_now() - GRACE_NS);
    struct own_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return false;
    *callback = (struct own_callback){.event = event, .function = function, .data = data};
    command_events_hold(event);
    if (layer.cl->clSetEventCallback(event, CL_COMPLETE, call, callback) == CL_SUCCESS)
        return true;
    command_events_let_go(event);
    free(callback);
    return false;
}

void own_callbacks_release_events(void) {
    release_those_before(INT64_MAX);
}

void own_callbacks_forget(void) {
    returned = (struct returned){PTHREAD_MUTEX_INITIALIZER, .last = &returned.first};
}
