/* random SEED [look]: a valid, race-free program made up from the seed, which checks each result against a
 * model. With `look`, a seed with one lane also reads the buffer of each transfer, fill and launch right
 * after it. It prints which buffer that is, and leaves the bytes in look0.bin, look1.bin and so on.
 *
 * Work is split into lanes that share only the context and the program. A lane has queues, buffers, and
 * views: a buffer itself or one of its overlapping sub-buffers. Commands on one buffer are ordered; the rest
 * may overlap. Each phase gives every lane to a new thread, with its commands still pending. */
#include "tests/programs/common.h"

enum { MAX_LANES = 4, QUEUES = 3, BUFFERS = 3, VIEWS = 9, MAX_PENDING = 24, PHASES = 3, STEPS = 40 };
/* Sizes count cl_uints. GRAIN suits any device's sub-buffer alignment; CHUNK is 64 KiB. */
enum { WORD = sizeof(cl_uint), GRAIN = 256, CHUNK = 16384, MAX_COUNT = 4 * CHUNK };

struct buffer {
    cl_uint model[MAX_COUNT];    /* what it holds once all enqueued commands are done */
    cl_uint uploaded[MAX_COUNT]; /* what was last uploaded to each place */
    cl_uint mirror[MAX_COUNT];   /* where blocking transfers come from and go to, again and again */
    cl_command_queue queue;      /* of its last command, or NULL when it is idle */
    cl_event event;              /* of that command, if one was asked for */
};

/* A range of a view. `start` counts from the buffer's start, `offset` from the view's. */
struct range {
    struct buffer *buffer;
    cl_mem memory;
    size_t start, offset, count;
};

/* Host memory of a non-blocking transfer, and what a read must leave in it. */
struct pending {
    cl_uint *host, *expected;
    size_t count;
};

struct lane {
    cl_ulong random;
    cl_uint digest;
    _Atomic int notices; /* counted callbacks that are still to come */
    cl_kernel kernel;
    cl_command_queue queues[QUEUES], out_of_order;
    struct buffer buffers[BUFFERS];
    struct range views[VIEWS], last_upload;
    struct pending pending[MAX_PENDING];
    size_t pending_count;
    cl_event gate; /* a user event that is not set yet */
};

/* One command in the making. */
struct command {
    cl_command_queue queue;
    struct lane *lane;
    struct buffer *buffers[2];
    cl_event waits[4], event;
    cl_uint wait_count;
    bool wants_event;
};

#define EVENTS_OF(c) (c).wait_count, (c).wait_count ? (c).waits : NULL, (c).wants_event ? &(c).event : NULL

static struct lane lanes[MAX_LANES];

/* Intel's CPU runtime can deadlock when several threads wait at once, so there the lanes take turns. */
static bool take_turns;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* Two faults of NVIDIA's driver are avoided. It can deadlock if an event is released while its callback is
 * due, and it ends a map that invalidates its region without waiting for earlier commands. */
static bool is_nvidia;

static bool looks;
static struct pending looked[2 * PHASES * STEPS + 2 * BUFFERS];
static size_t look_count;

static size_t below(struct lane *lane, size_t limit) {
    lane->random = lane->random * 6364136223846793005u + 1442695040888963407u;
    return (lane->random >> 33) % limit;
}

static bool one_in(struct lane *lane, size_t n) {
    return below(lane, n) == 0;
}

static cl_uint *model_of(struct range range) {
    return range.buffer->model + range.start;
}

static struct range part_of(struct range range, size_t skip, size_t count) {
    return (struct range){range.buffer, range.memory, range.start + skip, range.offset + skip, count};
}

static struct range any_range(struct lane *lane) {
    struct range view = lane->views[below(lane, VIEWS)];
    if (one_in(lane, 2))
        return view;
    size_t skip = below(lane, view.count);
    if (one_in(lane, 2))
        skip -= skip % CHUNK;
    return part_of(view, skip, 1 + below(lane, view.count - skip));
}

/* A view of another buffer than `range`'s. Both are cut to the same length. */
static struct range partner_of(struct lane *lane, struct range *range) {
    struct range other;
    do
        other = lane->views[below(lane, VIEWS)];
    while (other.buffer == range->buffer);
    other.count = range->count = other.count < range->count ? other.count : range->count;
    return other;
}

static void check(struct lane *lane, const cl_uint *got, const cl_uint *expected, size_t count) {
    CHECK(memcmp(got, expected, count * WORD) == 0);
    for (size_t i = 0; i < count; i++)
        lane->digest = lane->digest * 31 + got[i];
}

static cl_uint *copy_of(const cl_uint *values, size_t count) {
    cl_uint *copy = malloc(count * WORD);
    CHECK(copy);
    return memcpy(copy, values, count * WORD);
}

static void open_gate(struct lane *lane) {
    if (lane->gate) {
        CL(clSetUserEventStatus(lane->gate, CL_COMPLETE));
        CL(clReleaseEvent(lane->gate));
        lane->gate = NULL;
    }
}

static void set_last(struct buffer *buffer, cl_command_queue queue, cl_event event) {
    if (event)
        CL(clRetainEvent(event));
    if (buffer->event)
        CL(clReleaseEvent(buffer->event));
    buffer->queue = queue;
    buffer->event = event;
}

/* The event of a busy buffer's last command, or of a marker behind it. */
static cl_event event_of(struct buffer *buffer) {
    if (!buffer->event)
        CL(clEnqueueMarkerWithWaitList(buffer->queue, 0, NULL, &buffer->event));
    CL(clFlush(buffer->queue));
    return buffer->event;
}

static struct command begin(struct lane *lane, struct buffer *first, struct buffer *second, bool blocking) {
    struct command command = {lane->queues[below(lane, QUEUES)], lane, .buffers = {first, second}};
    if (first->queue && one_in(lane, 2))
        command.queue = first->queue;
    bool in_order = command.queue != lane->out_of_order;
    command.wants_event = one_in(lane, 2) || !in_order;
    for (size_t i = 0; i < 2; i++) {
        struct buffer *buffer = command.buffers[i];
        if (buffer && buffer->queue && !(in_order && buffer->queue == command.queue))
            command.waits[command.wait_count++] = event_of(buffer);
    }
    if (blocking) {
        open_gate(lane);
    } else if (!lane->gate && one_in(lane, 8)) {
        lane->gate = MAKE(clCreateUserEvent, cl.context);
        command.waits[command.wait_count++] = lane->gate;
    }
    return command;
}

static void CL_CALLBACK notice(cl_event event, cl_int status, void *notices) {
    (void)event;
    CHECK(status >= 0);
    if (notices)
        --*(_Atomic int *)notices;
}

/* Some drivers skip the callbacks of the earlier states, so only the last is counted. */
static void set_callbacks(struct lane *lane, cl_event event) {
    for (cl_int state = CL_SUBMITTED; state >= CL_COMPLETE; state--) {
        if (!one_in(lane, 3))
            continue;
        bool counts = state == CL_COMPLETE;
        if (is_nvidia)
            CL(clRetainEvent(event));
        lane->notices += counts;
        CL(clSetEventCallback(event, state, notice, counts ? (void *)&lane->notices : NULL));
    }
}

static void end_unseen(const struct command *command) {
    if (command->event)
        set_callbacks(command->lane, command->event);
    for (size_t i = 0; i < 2; i++)
        if (command->buffers[i])
            set_last(command->buffers[i], command->queue, command->event);
    if (command->event)
        CL(clReleaseEvent(command->event));
}

/* The look draws no random number, so the program stays the same. */
static void end(const struct command *command) {
    end_unseen(command);
    if (!looks)
        return;
    struct buffer *buffer = command->buffers[0];
    CHECK(buffer);
    struct range whole = command->lane->views[buffer - command->lane->buffers];
    cl_event done;
    looked[look_count] = (struct pending){copy_of(buffer->uploaded, whole.count), NULL, whole.count};
    CL(clEnqueueReadBuffer(command->queue, whole.memory, CL_FALSE, 0, whole.count * WORD,
                           looked[look_count++].host, 1, (cl_event[]){event_of(buffer)}, &done));
    set_last(buffer, command->queue, done);
    CL(clReleaseEvent(done));
    printf("look %td\n", buffer - command->lane->buffers);
}

static void write_looks(void) {
    for (size_t i = 0; i < look_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "look%zu.bin", i);
        FILE *file = fopen(name, "wb");
        CHECK(file && fwrite(looked[i].host, WORD, looked[i].count, file) == looked[i].count &&
              !fclose(file));
    }
}

/* Waits, in one way or another, for all of the lane's commands; then checks and drops their host memory. */
static void drain(struct lane *lane) {
    open_gate(lane);
    for (struct buffer *buffer = lane->buffers; buffer < lane->buffers + BUFFERS; buffer++) {
        if (!buffer->queue)
            continue;
        size_t way = below(lane, 3);
        if (way == 0)
            CL(clFinish(buffer->queue));
        else if (way == 1)
            CL(clWaitForEvents(1, (cl_event[]){event_of(buffer)}));
        else
            test_poll(event_of(buffer));
        set_last(buffer, NULL, NULL);
    }
    while (lane->pending_count > 0) {
        struct pending done = lane->pending[--lane->pending_count];
        if (done.expected)
            check(lane, done.host, done.expected, done.count);
        explicit_bzero(done.host, done.count * WORD);
        free(done.host);
        free(done.expected);
    }
}

/* New values, those already there, or those uploaded there before; sometimes with a few changed. */
static void make_up(struct lane *lane, struct range range, cl_uint *values) {
    size_t source = below(lane, 4);
    if (source == 0)
        test_fill(values, range.count, below(lane, 4));
    else
        memcpy(values, source == 1 ? model_of(range) : range.buffer->uploaded + range.start,
               range.count * WORD);
    while (one_in(lane, 3))
        values[below(lane, range.count)] ^= 1u << below(lane, 32);
    memcpy(model_of(range), values, range.count * WORD);
    memcpy(range.buffer->uploaded + range.start, values, range.count * WORD);
}

static void upload(struct lane *lane) {
    struct range range = lane->last_upload = one_in(lane, 2) ? lane->last_upload : any_range(lane);
    bool blocking = one_in(lane, 2);
    cl_uint *host = range.buffer->mirror + range.start;
    if (!blocking) {
        host = copy_of(host, range.count);
        lane->pending[lane->pending_count++] = (struct pending){host, NULL, range.count};
    }
    make_up(lane, range, host);
    struct command command = begin(lane, range.buffer, NULL, blocking);
    CL(clEnqueueWriteBuffer(command.queue, range.memory, blocking, range.offset * WORD, range.count * WORD,
                            host, EVENTS_OF(command)));
    end(&command);
}

static void read_into(struct lane *lane, struct range range, cl_uint *host, bool blocking) {
    struct command command = begin(lane, range.buffer, NULL, blocking);
    CL(clEnqueueReadBuffer(command.queue, range.memory, blocking, range.offset * WORD, range.count * WORD,
                           host, EVENTS_OF(command)));
    end(&command);
}

static void read_now(struct lane *lane, struct range range) {
    cl_uint *host = range.buffer->mirror + range.start;
    if (one_in(lane, 3))
        host[below(lane, range.count)]++;
    read_into(lane, range, host, true);
    check(lane, host, model_of(range), range.count);
}

static cl_uint *read_later(struct lane *lane, struct range range) {
    /* The memory starts with bytes that the buffer may well hold, to mislead whoever looks too early. */
    cl_uint *host = copy_of(range.buffer->uploaded + range.start, range.count);
    lane->pending[lane->pending_count++] =
        (struct pending){host, copy_of(model_of(range), range.count), range.count};
    read_into(lane, range, host, false);
    return host;
}

/* Reads the first half once more into the same memory, behind the read that has just been enqueued. */
static void read_again(struct lane *lane, struct range range, cl_uint *host) {
    struct command command = {range.buffer->queue, lane, .buffers = {range.buffer}};
    if (command.queue == lane->out_of_order || range.count < 2)
        return;
    CL(clEnqueueReadBuffer(command.queue, range.memory, CL_FALSE, range.offset * WORD, range.count / 2 * WORD,
                           host, NO_EVENTS));
    end(&command);
}

static void download(struct lane *lane) {
    struct range range = one_in(lane, 3) ? lane->last_upload : any_range(lane);
    if (one_in(lane, 2))
        read_now(lane, range);
    else if (lane->pending_count % 2)
        read_later(lane, range);
    else
        read_again(lane, range, read_later(lane, range));
}

/* A read, and a write from the same host memory, with no wait between them. */
static void relay(struct lane *lane) {
    struct range from = any_range(lane), to = partner_of(lane, &from);
    const cl_uint *host = read_later(lane, from);
    if (to.count <= CHUNK && !test_writes_read_late())
        return;
    struct command command = begin(lane, to.buffer, from.buffer, false);
    CL(clEnqueueWriteBuffer(command.queue, to.memory, CL_FALSE, 0, to.count * WORD, host,
                            EVENTS_OF(command)));
    end(&command);
    memcpy(model_of(to), model_of(from), to.count * WORD);
}

static void copy(struct lane *lane) {
    struct range from = any_range(lane), to = partner_of(lane, &from);
    struct command command = begin(lane, to.buffer, from.buffer, false);
    CL(clEnqueueCopyBuffer(command.queue, from.memory, to.memory, from.offset * WORD, 0, to.count * WORD,
                           EVENTS_OF(command)));
    end(&command);
    memcpy(model_of(to), model_of(from), to.count * WORD);
}

static void fill(struct lane *lane) {
    struct range range = any_range(lane);
    cl_uint pattern = below(lane, 3);
    struct command command = begin(lane, range.buffer, NULL, false);
    CL(clEnqueueFillBuffer(command.queue, range.memory, &pattern, WORD, range.offset * WORD,
                           range.count * WORD, EVENTS_OF(command)));
    end(&command);
    for (size_t i = 0; i < range.count; i++)
        model_of(range)[i] = pattern;
}

static void advance(struct lane *lane, struct range in, struct range out) {
    struct command command = begin(lane, out.buffer, in.buffer == out.buffer ? NULL : in.buffer, false);
    test_set_buffers(lane->kernel, in.memory, out.memory);
    test_launch(command.queue, lane->kernel, out.count, EVENTS_OF(command));
    end(&command);
    for (size_t i = 0; i < out.count; i++)
        model_of(out)[i] = test_step(model_of(in)[i]);
}

static void launch(struct lane *lane) {
    struct range in = lane->views[below(lane, VIEWS)];
    struct range out = one_in(lane, 2) ? in : partner_of(lane, &in);
    advance(lane, in, out);
}

static void map(struct lane *lane) {
    const cl_map_flags kinds[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                  CL_MAP_WRITE_INVALIDATE_REGION};
    cl_map_flags flags = kinds[below(lane, LENGTH(kinds))];
    struct range range = any_range(lane);
    bool blocking = one_in(lane, 2);
    struct command command = begin(lane, range.buffer, NULL, true);
    if (is_nvidia && flags == CL_MAP_WRITE_INVALIDATE_REGION && range.buffer->queue)
        CL(clWaitForEvents(1, (cl_event[]){event_of(range.buffer)}));
    cl_uint *host = MAKE(clEnqueueMapBuffer, command.queue, range.memory, blocking, flags,
                         range.offset * WORD, range.count * WORD, EVENTS_OF(command));
    end_unseen(&command);
    if (!blocking)
        CL(clWaitForEvents(1, (cl_event[]){event_of(range.buffer)}));
    if (flags & CL_MAP_READ)
        check(lane, host, model_of(range), range.count);
    if (flags != CL_MAP_READ)
        make_up(lane, range, host);
    command = begin(lane, range.buffer, NULL, false);
    CL(clEnqueueUnmapMemObject(command.queue, range.memory, host, EVENTS_OF(command)));
    end(&command);
}

static void run_phase(size_t index) {
    void (*const actions[])(struct lane *) = {upload,   upload,   upload,    upload, upload, download,
                                              download, download, launch,    launch, relay,  copy,
                                              fill,     map,      open_gate, drain};
    struct lane *lane = &lanes[index];
    for (int step = 0; step < STEPS; step++) {
        if (take_turns)
            pthread_mutex_lock(&turn);
        if (lane->pending_count == MAX_PENDING)
            drain(lane);
        actions[below(lane, LENGTH(actions))](lane);
        if (take_turns)
            pthread_mutex_unlock(&turn);
    }
}

static void open_lane(struct lane *lane) {
    lane->kernel = test_advance_kernel();
    cl_bitfield can = INFO(cl_bitfield, clGetDeviceInfo, cl.device, CL_DEVICE_QUEUE_PROPERTIES);
    cl_bitfield flags = one_in(lane, 2) ? can & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    lane->queues[0] = MAKE(clCreateCommandQueue, cl.context, cl.device, flags);
    lane->out_of_order = flags ? lane->queues[0] : NULL;
    for (size_t i = 1; i < QUEUES; i++)
        lane->queues[i] =
            one_in(lane, 2) ? lane->queues[i - 1] : MAKE(clCreateCommandQueue, cl.context, cl.device, 0);

    for (size_t i = 0; i < BUFFERS; i++) {
        struct buffer *buffer = &lane->buffers[i];
        size_t count = GRAIN * (1 + below(lane, one_in(lane, 2) ? 8 : MAX_COUNT / GRAIN));
        test_fill(buffer->model, count, below(lane, 4));
        memcpy(buffer->uploaded, buffer->model, count * WORD);
        cl_mem_flags kind = CL_MEM_COPY_HOST_PTR | (one_in(lane, 4) ? CL_MEM_ALLOC_HOST_PTR : 0);
        cl_mem memory = MAKE(clCreateBuffer, cl.context, kind, count * WORD, buffer->model);
        lane->views[i] = (struct range){buffer, memory, 0, 0, count};
    }
    for (size_t i = BUFFERS; i < VIEWS; i++) {
        struct range whole = lane->views[i % BUFFERS];
        size_t start = GRAIN * below(lane, whole.count / GRAIN);
        size_t count = GRAIN * (1 + below(lane, (whole.count - start) / GRAIN));
        cl_mem memory = MAKE(clCreateSubBuffer, whole.memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){start * WORD, count * WORD});
        lane->views[i] = (struct range){whole.buffer, memory, start, 0, count};
    }
    lane->last_upload = lane->views[0];
}

static void close_lane(struct lane *lane) {
    for (size_t i = 0; i < BUFFERS; i++) {
        advance(lane, lane->views[i], lane->views[i]);
        read_now(lane, lane->views[i]);
    }
    drain(lane);
    while (lane->notices > 0)
        usleep(100);
    printf("digest %08x\n", lane->digest);
    for (size_t i = VIEWS; i-- > 0;)
        CL(clReleaseMemObject(lane->views[i].memory));
}

int main(int argc, char **argv) {
    CHECK(argc >= 2);
    looks = argc > 2;
    test_open();
    cl_ulong seed = strtoull(argv[1], NULL, 10);
    size_t lane_count = 1 + seed % MAX_LANES;
    for (size_t i = 0; i < lane_count; i++) {
        lanes[i].random = (seed * MAX_LANES + i + 1) * 0x9e3779b97f4a7c15u;
        open_lane(&lanes[i]);
    }
    is_nvidia = test_device_says(CL_DEVICE_VENDOR, "NVIDIA");
    take_turns = test_device_says(CL_DEVICE_VERSION, "(Build");
    for (int phase = 0; phase < PHASES; phase++)
        test_threads(lane_count, run_phase);
    for (size_t i = 0; i < lane_count; i++)
        close_lane(&lanes[i]);
    write_looks();
    test_close();
}
