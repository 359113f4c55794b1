#include "layer/transport/channel.h"

#include "core/device/timing.h"
#include "layer/transport/live_model.h"
#include "layer/transport/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PATIENCE_MS = 100, START_LIMIT_MS = 30000 };

static struct ring *_Atomic ring;
static _Atomic bool broken, dead;

static void give_up(const char *why) {
    layer.phase = PHASE_PASSING;
    if (!atomic_exchange(&broken, true))
        layer_say("%s", why);
}

void channel_out_of_memory(void) {
    static const char MESSAGE[] = "cltape: out of memory: recording stops here, and the program runs on\n";
    layer.phase = PHASE_PASSING;
    if (atomic_exchange(&broken, true))
        return;
    if (ring)
        ring->layer_stopped = RING_OUT_OF_MEMORY;
    if (write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1) < 0)
        return;
}

/* Whether the user wants the program to end, and the writer has kept it waiting since `since` all the same.
 */
static bool is_out_of_patience(int64_t since) {
    char path[PATH_MAX];
    const char *run = getenv("CLTAPE_RUN");
    return run && timing_now() - since > RUN_INTERRUPTED_PATIENCE_MS * 1000000LL &&
           snprintf(path, sizeof path, "%s/" RUN_INTERRUPTED, run) > 0 && access(path, F_OK) == 0;
}

static bool writer_is_dead(void) {
    int result = dead ? EOWNERDEAD : pthread_mutex_trylock(&ring->writer_alive);
    if (result != EBUSY && !atomic_exchange(&dead, true))
        pthread_mutex_unlock(&ring->writer_alive);
    return dead;
}

static bool check_writer(void) {
    if (ring->state == RING_STOPPED)
        give_up(ring->message);
    else if (writer_is_dead() && ring->state != RING_COMPLETE)
        give_up("the writer has died: recording stops here, and the program runs on");
    return !broken && ring->state == RING_RECORDING;
}

static void wake_writer(void) {
    if (atomic_exchange(&ring->asleep, 0))
        ring_wake(&ring->asleep);
}

static bool fits(uint32_t end, uint32_t tail) {
    return ((end - tail) & RING_POSITION_MASK) <= ring->size;
}

static bool wait_for_room(uint32_t end) {
    int64_t since = timing_now();
    for (uint32_t tail; !fits(end, tail = ring->tail);) {
        if (is_out_of_patience(since)) {
            ring->layer_stopped = RING_WRITER_STUCK;
            give_up("the writer is stuck: recording stops here");
        }
        if (!check_writer())
            return false;
        ring->crowded = 1;
        wake_writer();
        ring_wait(&ring->tail, tail, PATIENCE_MS);
    }
    return true;
}

struct reservation {
    struct ring_record *record; /* NULL if the writer is gone */
    uint64_t call, stamp;
};

/* The functions of the common path are inlined, so that each kind of record is copied by its known size. */
#define INLINED static inline __attribute__((always_inline))

INLINED struct reservation reserve(enum record_type type, size_t size) {
    struct ring *r = atomic_load_explicit(&ring, memory_order_acquire);
    if (!r || atomic_load_explicit(&broken, memory_order_relaxed))
        return (struct reservation){0};
    uint32_t footprint = ring_footprint(size);
    uint64_t head =
        atomic_fetch_add(&r->head, ((uint64_t)footprint / 8 << RING_CALL_BITS) + (type == RECORD_ENTRY));
    uint32_t position = ring_position(head), end = position + footprint;
    if ((position ^ end) >= r->size / 8) /* once per eighth of the ring */
        wake_writer();
    if (r->state != RING_RECORDING ? !check_writer() : !fits(end, r->tail) && !wait_for_room(end))
        return (struct reservation){0};
    struct ring_record *record = ring_at(r, position);
    __builtin_prefetch(ring_at(r, end + 512), 1); /* the next atomic addition would wait for a miss here */
    record->type = type;
    record->calls = head;
    record->size = size;
    return (struct reservation){record, (head & (((uint64_t)1 << RING_CALL_BITS) - 1)) + 1,
                                r->secret ^ position};
}

static inline void commit(struct reservation reservation) {
    atomic_store_explicit(&reservation.record->stamp, reservation.stamp, memory_order_release);
}

/* The pieces go first. The record itself then has no body but the sender. */
static uint64_t send_in_parts(enum record_type type, const char *body, size_t size) {
    static _Atomic uint64_t senders;
    uint64_t sender = ++senders;
    struct reservation room;
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done < RING_MAX_BODY ? size - done : RING_MAX_BODY;
        if (!(room = reserve(RECORD_PART, sizeof sender + step)).record)
            return 0;
        memcpy(mempcpy(room.record + 1, &sender, sizeof sender), body + done, step);
        commit(room);
    }
    if (!(room = reserve(type, sizeof sender)).record)
        return 0;
    room.record->type |= RING_IN_PARTS;
    memcpy(room.record + 1, &sender, sizeof sender);
    commit(room);
    return room.call;
}

INLINED uint64_t send_record(enum record_type type, const void *body, size_t size) {
    struct reservation room = {0};
    if (size > RING_MAX_BODY) {
        room.call = send_in_parts(type, body, size);
    } else if ((room = reserve(type, size)).record) {
        memcpy(room.record + 1, body, size);
        commit(room);
    }
    if (layer_wants(LIVE_OPTIONS) && room.call)
        live_model_feed(type, room.call, body, size);
    return room.call;
}

uint64_t channel_send(enum record_type type, const void *body, size_t size) {
    return send_record(type, body, size);
}

INLINED uint64_t send_values(enum record_type type, const void *head, size_t head_size,
                             const struct value *values, size_t count) {
    struct buffer *record = &thread.record;
    record->size = 0;
    buffer_append(record, head, head_size);
    values_encode(record, values, count);
    if (record->failed)
        return 0;
    uint64_t call = send_record(type, record->data, record->size);
    if (record->capacity > 4 * RING_MAX_BODY)
        buffer_free(record);
    return call;
}

uint64_t channel_send_entry(const struct record_entry *entry, const struct value *inputs, size_t count) {
    return send_values(RECORD_ENTRY, entry, sizeof *entry, inputs, count);
}

void channel_send_exit(const struct record_exit *record, const struct value *outputs, size_t count) {
    if (count)
        send_values(RECORD_EXIT, record, sizeof *record, outputs, count);
    else
        send_record(RECORD_EXIT, record, sizeof *record);
}

struct hash channel_send_chunk(const void *bytes, size_t size) {
    struct reservation room = reserve(RECORD_CHUNK, sizeof(struct hash) + size);
    if (!room.record)
        return (struct hash){0};
    struct hash *body = (struct hash *)(room.record + 1);
    struct hash hash = *body = hash_bytes(memcpy(body + 1, bytes, size), size);
    commit(room);
    return hash;
}

void channel_note(void *context, enum note note, const struct value *values) {
    (void)context;
    struct value all[1 + NOTE_MAX_VALUES] = {value_number(note)};
    memcpy(all + 1, values, NOTE_MAX_VALUES * sizeof *values);
    send_values(RECORD_NOTE, NULL, 0, all, COUNT_OF(all));
}

void channel_gap(uint64_t call, const char *format, ...) {
    struct buffer reason = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&reason, format, arguments);
    va_end(arguments);
    CHANNEL_NOTE(NOTE_GAP, value_id(call), value_text(buffer_text(&reason)));
    buffer_free(&reason);
}

/* The lock lasts as long as our mapping, with no descriptor that the program could close. So the writer,
 * which gets another description of the same memory, learns of any end of this process, exec too. */
static struct ring *make_ring(int *for_writer) {
    struct rlimit limit;
    size_t size = RING_SIZE;
    getrlimit(RLIMIT_FSIZE, &limit);
    /* The layer may be a whole ring ahead when the writer asks for a checkpoint. */
    while (layer.options.keep_last && size > layer.options.keep_last / 16)
        size /= 2;
    while (size + RING_CONTROL_SIZE > limit.rlim_cur && size >= RING_MIN_SIZE)
        size /= 2;
    errno = EFBIG;
    int fd = size >= RING_MIN_SIZE ? memfd_create(RING_NAME, MFD_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    char again[32];
    snprintf(again, sizeof again, "/proc/self/fd/%d", fd);
    bool ready = ftruncate(fd, (off_t)(RING_CONTROL_SIZE + size)) == 0 && flock(fd, LOCK_EX) == 0 &&
                 (*for_writer = open(again, O_RDWR | O_CLOEXEC)) >= 0;
    struct ring *made = ready ? ring_map(fd) : NULL;
    close(fd);
    if (!made)
        return NULL;
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&made->writer_alive, &robust);
    made->pid = getpid();
    made->started = timing_now();
    getentropy(&made->secret, sizeof made->secret);
    made->secret |= (uint64_t)1 << 63;
    return made;
}

/* Nothing but the writer holds the other end of this lock, so a writer that cannot start is noticed at once.
 */
static bool writer_started(int fd) {
    for (int waited = 0;
         ring->state == RING_STARTING && waited < START_LIMIT_MS && !is_out_of_patience(ring->started);
         waited += PATIENCE_MS) {
        struct flock probe = {.l_type = F_WRLCK};
        if (fcntl(fd, F_OFD_GETLK, &probe) == 0 && probe.l_type == F_UNLCK)
            break;
        ring_wait(&ring->state, RING_STARTING, PATIENCE_MS);
    }
    return ring->state != RING_STARTING;
}

bool channel_open(char *const *writer) {
    int fd = -1, watch = -1;
    struct ring *made = make_ring(&fd);
    int error = made ? 0 : errno;
    if (made) {
        char again[32];
        snprintf(again, sizeof again, "/proc/self/fd/%d", fd);
        watch = open(again, O_RDWR | O_CLOEXEC);
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
        error = spawn_unseen(writer, fd, RING_MEMORY_FD, false);
    }
    close(fd);
    ring = made;
    if (made && broken)
        made->layer_stopped = RING_OUT_OF_MEMORY;
    bool started = !error && writer_started(watch);
    close(watch);
    if (!started) {
        layer_say("nothing is recorded: cannot start %s: %s", writer[0],
                  error ? strerror(error) : "it ended at once");
        ring = NULL;
        return false;
    }
    if (ring->state == RING_RECORDING && ring->message[0])
        layer_say("%s", ring->message);
    return check_writer();
}

const char *channel_close(int exit_status) {
    if (!ring)
        return NULL;
    ring->exit_status = exit_status;
    ring->closing = true;
    int64_t since = timing_now();
    wake_writer();
    for (uint32_t state;
         (state = ring->state) != RING_COMPLETE && !writer_is_dead() && !is_out_of_patience(since);)
        ring_wait(&ring->state, state, PATIENCE_MS);
    if (ring->stopped_early)
        give_up(ring->message);
    if (ring->state == RING_COMPLETE && ring->farewell[0])
        layer_say("%s", ring->farewell);
    check_writer();
    return ring->state == RING_COMPLETE ? ring->path : NULL;
}

bool channel_wants_checkpoint(uint32_t number, bool at_once) {
    const struct ring *r = ring;
    return r && (at_once ? r->checkpoint_overdue : r->checkpoint_due) == number;
}

void channel_forget(void) {
    ring = NULL;
    broken = dead = false;
}
