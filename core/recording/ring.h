/* The shared memory between the layer and the writer: a control block, then a ring that each side maps twice
 * in a row, so that no record wraps.
 *
 * Any thread appends. One atomic addition to `head` reserves its bytes and, for an entry, its call id, so the
 * ring's order is the one global order. A record counts once its stamp is stored; the stamp depends on the
 * position and on a secret, so that stale bytes never pass for one and the ring need not be cleared. */
#pragma once

#include "core/api/record.h"

#include <pthread.h>
#include <stdatomic.h>

#define RING_SIZE                                                                            \
    ((size_t)16 << 20) /* or a smaller power of two, under keep_last or a limit on file size \
                        */
#define RING_MIN_SIZE ((size_t)256 << 10)
#define RING_CONTROL_SIZE ((size_t)64 << 10)
#define RING_MAX_BODY ((size_t)96 << 10)

/* `head` holds the count of calls in its low bits. Above them is the position in 8-byte words, which wraps.
 */
#define RING_CALL_BITS 38
#define RING_POSITION_MASK (((uint32_t)8 << (64 - RING_CALL_BITS)) - 1)

#define RING_NAME "cltape"

/* The descriptors that the writer starts with. */
enum { RING_MEMORY_FD = 3 };

enum ring_state {
    RING_STARTING,
    RING_RECORDING,
    RING_STOPPED, /* the writer takes no more; `message` says why */
    RING_COMPLETE /* the file is closed */
};

/* `cltape record` makes a file of this name in the folder CLTAPE_RUN when the user interrupts it. From then
 * on nobody waits long for a writer that is stuck. */
#define RUN_INTERRUPTED "interrupted"
enum { RUN_INTERRUPTED_PATIENCE_MS = 2000 };

/* Why the layer stopped recording by itself. */
enum ring_stop { RING_OUT_OF_MEMORY = 1, RING_WRITER_STUCK };

/* Marks the type of a record whose body came before it, as RECORD_PART pieces. */
#define RING_IN_PARTS 0x100

struct ring {
    _Alignas(128) _Atomic uint64_t head;
    _Alignas(128) _Atomic uint32_t tail;  /* futex: bytes consumed, masked like a position */
    _Alignas(128) _Atomic uint32_t state; /* futex */
    uint32_t size;
    uint64_t secret;
    _Alignas(128) _Atomic uint32_t asleep; /* futex: the writer waits here when the ring is empty */
    _Atomic uint32_t crowded;              /* a thread waits for room */
    _Atomic uint32_t closing;              /* the program is exiting, with `exit_status` */
    _Atomic uint32_t layer_stopped;        /* enum ring_stop */
    /* Checkpoints count from 1. The writer wants the first to be taken at a quiet moment, and the second at
     * once. */
    _Atomic uint32_t checkpoint_due, checkpoint_overdue;
    _Atomic uint32_t
        saving; /* futex: `cltape save` sets it, and the writer clears it once the file is up to date */
    int exit_status;
    int pid;
    bool stopped_early;
    int64_t started;
    pthread_mutex_t writer_alive; /* robust; the writer holds it for life */
    char path[4096];              /* of the trace, once chosen */
    char message[8192];           /* a warning for the layer to print */
    char farewell[10240];         /* and one for when the trace is complete */
};

struct ring_record {
    _Atomic uint64_t stamp;
    uint16_t type;
    uint16_t calls; /* the low bits of the number of entries before it */
    uint32_t size;
};

static inline uint32_t ring_position(uint64_t head) {
    return (head >> RING_CALL_BITS) * 8;
}

static inline uint32_t ring_footprint(size_t body) {
    return sizeof(struct ring_record) + ((body + 7) & ~(size_t)7);
}

static inline struct ring_record *ring_at(struct ring *ring, uint32_t position) {
    return (struct ring_record *)(void *)((char *)ring + RING_CONTROL_SIZE + (position & (ring->size - 1)));
}

/* Maps the shared memory behind `fd`, and sets `size` from its length. NULL, with errno set, on failure. */
struct ring *ring_map(int fd);

/* Sleeps while `*word` is `value`, at most this long. */
void ring_wait(_Atomic uint32_t *word, uint32_t value, int milliseconds);
void ring_wake(_Atomic uint32_t *word);
