#include "support.h"

#include <string.h>

enum { MOST_LOOKED_PAST = 8, UNREAD = 0xA7 };

static struct pending {
    uint64_t call;
    cl_event event;
    void *to_free, *result;
    struct rows rows;
    const char *file;
    struct part *parts;
    size_t marked; /* how many bytes of the result were set to UNREAD */
    struct pending *next;
} * first, **end = &first, *newest;

cl_event *track(uint64_t call, void *to_free) {
    *end = newest = allocate(sizeof *newest);
    *newest = (struct pending){.call = call, .to_free = to_free};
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

void may_be_cancelled(uint64_t call) {
    for (struct pending *pending = first; pending; pending = pending->next) {
        if (pending->call == call && pending->file && pending->to_free) {
            char *bytes = load(pending->file, &pending->marked);
            copy_rows(memset(bytes, UNREAD, pending->marked), pending->marked, pending->result, pending->rows,
                      true);
            free(bytes);
        }
    }
}

static bool was_cancelled(const struct pending *pending) {
    if (!pending->marked)
        return false;
    unsigned char *bytes = allocate(pending->marked);
    copy_rows((char *)bytes, pending->marked, pending->result, pending->rows, false);
    bool is_unread = bytes[0] == UNREAD && !memcmp(bytes, bytes + 1, pending->marked - 1);
    free(bytes);
    return is_unread;
}

void wait_for_event(cl_event event) {
    cl_int waited = clWaitForEvents(1, &event);
    if (waited != CL_SUCCESS && waited != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        quit(FAILED, "FAILED: clWaitForEvents gives %d", waited);
}

/* Takes the command off the list if its command has ended. */
static bool land(struct pending **link) {
    struct pending *pending = *link;
    cl_int state = CL_INVALID_EVENT;
    clGetEventInfo(pending->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE)
        return false;
    if (was_cancelled(pending))
        pending->file = NULL;
    if (pending->file && state != CL_COMPLETE)
        quit(FAILED, "FAILED: the command that gives %s ends with %d", pending->file, state);
    if (pending->file)
        compare(pending->result, pending->rows, pending->file, pending->parts);
    if (!(*link = pending->next))
        end = link;
    clReleaseEvent(pending->event);
    free(pending->to_free);
    free(pending->parts);
    free(pending);
    return true;
}

void wait_for(uint64_t call) {
    for (struct pending **link = &first; *link;) {
        bool wanted = !call || (*link)->call == call;
        if (wanted)
            wait_for_event((*link)->event);
        if (!wanted || !land(link))
            link = &(*link)->next;
    }
}

void land_finished(void) {
    struct pending **link = &first;
    for (int looked_past = 0; *link && looked_past < MOST_LOOKED_PAST;) {
        if (!land(link)) {
            link = &(*link)->next;
            looked_past++;
        }
    }
}
