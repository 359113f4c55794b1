#include "layer/capture/upload_sources.h"

#include "core/base/ranges.h"
#include "layer/capture/fingerprints.h"
#include "layer/capture/pending_reads.h"
#include "layer/transport/channel.h"

#include <pthread.h>
#include <stdlib.h>

enum { BLOCKS = 16 };

struct source {
    struct range range; /* first, so that the source has its address */
    struct fingerprint *fingerprint;
    bool is_excused;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ranges sources;

static void check(const struct pending_read *upload) {
    struct source *source = upload->context;
    struct change_found found = fingerprint_renew(source->fingerprint, 0, UINT64_MAX);
    pthread_mutex_lock(&lock);
    ranges_remove(&sources, &source->range);
    pthread_mutex_unlock(&lock);
    if (!source->is_excused && (found.bytes || found.is_gone))
        CHANNEL_NOTE(NOTE_HOST_CHANGE, value_number(thread.call), value_number(HOST_CHANGED_SOURCE),
                     value_number(upload->data.call), value_number(upload->data.memory),
                     value_number(upload->data.offset + found.offset),
                     value_number(found.is_gone ? source->fingerprint->size : found.bytes));
    free(source->fingerprint);
    free(source);
}

void upload_sources_watch(const struct invocation *invocation, const struct data *data, const char *source,
                          uint64_t size) {
    struct source *watched = malloc(sizeof *watched);
    struct fingerprint *fingerprint = watched ? fingerprint_take(source, size, BLOCKS) : NULL;
    if (!fingerprint) {
        free(watched);
        return;
    }
    *watched = (struct source){{.start = (uintptr_t)source, .end = (uintptr_t)source + size},
                               .fingerprint = fingerprint};
    pthread_mutex_lock(&lock);
    ranges_add(&sources, &watched->range);
    pthread_mutex_unlock(&lock);
    pending_reads_add(invocation, &(struct pending_read){invocation->event, *data, .private = true,
                                                         .ended = check, .context = watched});
}

void upload_sources_excuse(const char *start, uint64_t size) {
    pthread_mutex_lock(&lock);
    for (struct range *range;
         (range = ranges_next(&sources, (uintptr_t)start, (uintptr_t)start + size, NULL));) {
        ((struct source *)range)->is_excused = true;
        ranges_remove(&sources, range);
    }
    pthread_mutex_unlock(&lock);
}

void upload_sources_forget(void) {
    pthread_mutex_init(&lock, NULL);
    sources = (struct ranges){0};
}
