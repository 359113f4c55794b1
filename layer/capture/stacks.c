#include "layer/capture/stacks.h"

#include "layer/capture/call_sites.h"
#include "layer/capture/java_frames.h"
#include "layer/capture/native_frames.h"
#include "layer/capture/python_frames.h"
#include "layer/transport/channel.h"

static void send(uint64_t stack, uint64_t *depth, const uint64_t *sites, size_t count, const char *language) {
    for (size_t i = 0; i < count; i++)
        CHANNEL_NOTE(NOTE_FRAME, value_number(stack), value_number((*depth)++), value_number(sites[i]),
                     value_text(language));
}

uint64_t stacks_note(uint64_t site) {
    struct frames native, python, java;
    native_frames_take(&native, site);
    python_frames_take(&python);
    java_frames_take(&java);
    if (!native.count)
        native.sites[native.count++] = site;
    struct hash key[] = {hash_bytes(native.sites, native.count * sizeof site),
                         hash_bytes(python.sites, python.count * sizeof site),
                         hash_bytes(java.sites, java.count * sizeof site)};
    bool is_new;
    uint64_t stack = frames_id(key, sizeof key, &is_new), depth = 0;
    if (!is_new)
        return stack;
    /* Python's frames stand before the interpreter's own. Java's are where unwinding ends, at code that the
     * machine has made. */
    size_t inner = 0;
    while (inner < native.count && !(python.count && python_frames_holds(native.sites[inner])))
        inner++;
    for (size_t i = 0; i < native.count; i++)
        call_sites_describe(native.sites[i]);
    send(stack, &depth, native.sites, inner, "native");
    send(stack, &depth, python.sites, python.count, "python");
    send(stack, &depth, native.sites + inner, native.count - inner, "native");
    send(stack, &depth, java.sites, java.count, "java");
    return stack;
}
