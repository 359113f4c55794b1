#include "support.h"

#include <string.h>

enum { MOST_LOOKED_PAST = 8 };

static struct flight {
    uint64_t call;
    cl_event event;
    void *to_free, *result;
    struct rows rows;
    const char *file;
    struct part *parts;
    struct flight *next;
} * first, **end = &first, *newest;

cl_event *track(uint64_t call, void *to_free) {
    *end = newest = allocate(sizeof *newest);
    *newest = (struct flight){.call = call, .to_free = to_free};
    end = &newest->next;
    return &newest->event;
}

cl_event tracked_event(void) {
    clRetainEvent(newest->event);
    return newest->event;
}

void track_event(uint64_t call, cl_event event) {
    *track(call, NULL) = event;
    clRetainEvent(event);
}

void compare_later(void *memory, struct rows rows, const char *file, const struct part *parts) {
    size_t count = 1;
    while (parts[count - 1].size)
        count++;
    newest->result = memory;
    newest->rows = rows;
    newest->file = file;
    newest->parts = memcpy(allocate(count * sizeof *parts), parts, count * sizeof *parts);
}

void wait_for_event(cl_event event) {
    cl_int waited = clWaitForEvents(1, &event);
    if (waited != CL_SUCCESS && waited != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        quit(FAILED, "FAILED: clWaitForEvents gives %d", waited);
}

/* Takes the flight off the list if its command has ended. */
static bool land(struct flight **link) {
    struct flight *flight = *link;
    cl_int state = CL_INVALID_EVENT;
    clGetEventInfo(flight->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE)
        return false;
    if (flight->file && state != CL_COMPLETE)
        quit(FAILED, "FAILED: the command that gives %s ends with %d", flight->file, state);
    if (flight->file)
        compare(flight->result, flight->rows, flight->file, flight->parts);
    if (!(*link = flight->next))
        end = link;
    clReleaseEvent(flight->event);
    free(flight->to_free);
    free(flight->parts);
    free(flight);
    return true;
}

void wait_for(uint64_t call) {
    for (struct flight **link = &first; *link;) {
        bool wanted = !call || (*link)->call == call;
        if (wanted)
            wait_for_event((*link)->event);
        if (!wanted || !land(link))
            link = &(*link)->next;
    }
}

void land_finished(void) {
    struct flight **link = &first;
    for (int looked_past = 0; *link && looked_past < MOST_LOOKED_PAST;) {
        if (!land(link)) {
            link = &(*link)->next;
            looked_past++;
        }
    }
}
