/* Every allocation of the layer's own code passes here, by the linker's --wrap. One that fails ends the
 * recording, so its caller has only to survive, and no trace goes on with something missing from it. */
#include <stddef.h>

#include "layer/transport/channel.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
char *__real_strdup(const char *text);

static void *checked(void *memory) {
    if (!memory)
        channel_out_of_memory();
    return memory;
}

void *__wrap_malloc(size_t size) {
    return checked(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return checked(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size) {
    return checked(__real_realloc(old, size));
}

char *__wrap_strdup(const char *text) {
    return checked(__real_strdup(text));
}
