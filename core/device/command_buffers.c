#include "core/device/command_buffers.h"

#include "core/device/describe.h"

/* A patch of a released version changes no signature. One of a provisional version may. */
static bool is_among(cl_version version, unsigned first_patch, unsigned last_patch) {
    return (version >= CL_MAKE_VERSION(0, 9, first_patch) && version <= CL_MAKE_VERSION(0, 9, last_patch)) ||
           (version >= CL_MAKE_VERSION(1, 0, 0) && version < CL_MAKE_VERSION(1, 1, 0));
}

struct command_buffer_support command_buffers_support(const cl_icd_dispatch *cl, cl_device_id device) {
    struct command_buffer_support support = {0};
    struct buffer extensions = {0};
    DESCRIBE(&extensions, cl->clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
    BUFFER_EACH (const cl_name_version, extension, &extensions) {
        if (!strncmp(extension->name, "cl_khr_command_buffer", sizeof extension->name)) {
            support.is_known = is_among(extension->version, 0, 8);
            support.lacks_properties = extension->version < CL_MAKE_VERSION(0, 9, 5);
        } else if (!strncmp(extension->name, "cl_khr_command_buffer_mutable_dispatch",
                            sizeof extension->name)) {
            support.has_updates = is_among(extension->version, 2, 5);
        }
    }
    buffer_free(&extensions);
    return support.is_known ? support : (struct command_buffer_support){0};
}

/* The parameter that such a driver lacks, or -1. */
static int lacking(struct command_buffer_support support, const struct api_function *function) {
    return support.lacks_properties && function->positions[ROLE_SYNC_POINTS] &&
                   !function->positions[ROLE_KERNEL]
               ? api_position(function, ROLE_PROPERTIES)
               : -1;
}

void command_buffers_to_newest(struct command_buffer_support support, const struct api_function *function,
                               uint64_t words[API_MAX_PARAMETERS]) {
    int at = lacking(support, function);
    if (at >= 0) {
        memmove(words + at + 1, words + at, (function->count - at - 1) * sizeof *words);
        words[at] = 0;
    }
    if (function->positions[ROLE_PARTS]) /* the recorder's own */
        words[api_position(function, ROLE_QUEUE)] = words[api_position(function, ROLE_PARTS)] = 0;
}

/* All parameters are passed alike, but the description's own casts would cut some of the shifted words short.
 */
uint64_t command_buffers_invoke(struct command_buffer_support support, const struct api_function *function,
                                void *target, const uint64_t *words) {
    typedef uint64_t word;
    int at = lacking(support, function);
    if (at < 0)
        return function->invoke(target, words);
    word w[API_MAX_PARAMETERS] = {0};
    memcpy(mempcpy(w, words, at * sizeof *w), words + at + 1, (function->count - at - 1) * sizeof *w);
    return ((cl_int(*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
                       word))target)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                     w[12], w[13], w[14]);
}
