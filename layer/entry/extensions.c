/* Every OpenCL parameter is an integer or a pointer, so on the 64-bit ABIs a stub that takes and passes on
 * more words than any function has, serves for all of them, known or not. */
#include "layer/entry/extensions.h"

#include "layer/capture/command_buffers.h"
#include "layer/capture/pending_reads.h"
#include "layer/entry/intercept.h"
#include "layer/state.h"
#include "layer/transport/channel.h"

#include <errno.h>
#include <pthread.h>

#define WORDS(w)                                                                                          \
    w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7), w(8), w(9), w(10), w(11), w(12), w(13), w(14), w(15), \
        w(16), w(17)
#define DECLARE(n) uint64_t w##n
#define NAME(n) w##n
#define INDEX(n) words[n]

typedef uint64_t (*stub)(WORDS(DECLARE));

struct extension {
    const struct api_function *function; /* NULL if unknown */
    void *target;
    char *name;
    _Atomic bool reported;
};

static struct extension extensions[256];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t call_unknown(struct extension *extension, const uint64_t *words) {
    struct invocation invocation;
    struct value name = value_text(extension->name);
    bool recorded = invocation_begin_pseudo(&invocation, API_unknown_extension, &name);
    if (recorded && !atomic_exchange(&extension->reported, true) && !api_is_harmless(&name))
        channel_gap(invocation.call.id,
                    extension->function ? "%s belongs to a version of its extension that cltape does not know"
                                        : "%s is an extension function that cltape does not know",
                    extension->name);
    uint64_t result = ((stub)extension->target)(WORDS(INDEX));
    if (recorded) {
        pending_reads_settle_from_outside();
        invocation_end_pseudo(&invocation);
    }
    return result;
}

/* False for a version of the extension whose signatures are not known. */
static bool adapt_to_version(const struct api_function *function, uint64_t *words) {
    bool was_inside = thread.inside;
    thread.inside = true;
    struct command_buffer_support support = command_buffers_support_of(function, words);
    thread.inside = was_inside;
    if (!support.is_known || (function->id == API_clUpdateMutableCommandsKHR && !support.has_updates))
        return false;
    command_buffers_to_newest(support, function, words);
    return true;
}

static __attribute__((noinline)) uint64_t call_extension(struct extension *extension, uint64_t *words,
                                                         void *site) {
    const struct api_function *function = extension->function;
    if (!function || ((function->flags & API_BUFFERED) && !adapt_to_version(function, words)))
        return call_unknown(extension, words);
    for (int i = 0; i < function->count; i++) /* the upper half of a 32-bit argument is undefined */
        if (function->parameters[i].kind <= KIND_BITS && function->parameters[i].width == 4)
            words[i] = (uint32_t)words[i];
    return extensions_intercept(function, extension->target, words, site);
}

#define SIXTEEN(m, n)                                                                                       \
    m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7) m(n##8) m(n##9) m(n##a) m(n##b) m(n##c) \
        m(n##d) m(n##e) m(n##f)
#define SIXTY_FOUR(m, a, b, c, d) SIXTEEN(m, 0x##a) SIXTEEN(m, 0x##b) SIXTEEN(m, 0x##c) SIXTEEN(m, 0x##d)
#define ALL(m) \
    SIXTY_FOUR(m, 0, 1, 2, 3) SIXTY_FOUR(m, 4, 5, 6, 7) SIXTY_FOUR(m, 8, 9, a, b) SIXTY_FOUR(m, c, d, e, f)
#define DEFINE_STUB(n)                                                                                 \
    static uint64_t stub_##n(WORDS(DECLARE)) {                                                         \
        return call_extension(&extensions[n], (uint64_t[]){WORDS(NAME)}, __builtin_return_address(0)); \
    }
#define LIST_STUB(n) stub_##n,

ALL(DEFINE_STUB)

static const stub STUBS[COUNT_OF(extensions)] = {ALL(LIST_STUB)};

/* Wrapped functions stay so in the child. */
static void after_fork(void) {
    pthread_mutex_init(&lock, NULL);
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        extensions[i].reported = false;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}

void *extensions_wrap(const char *name, void *target) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t at = 0;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    while (at < COUNT_OF(extensions) && extensions[at].name &&
           (extensions[at].target != target || strcmp(extensions[at].name, name) != 0))
        at++;
    if (at < COUNT_OF(extensions) && !extensions[at].name)
        extensions[at] = (struct extension){api_find(name), target, strdup(name), false};
    bool wrapped = at < COUNT_OF(extensions) && extensions[at].name;
    pthread_mutex_unlock(&lock);
    if (!wrapped)
        channel_gap(0, "calls of %s are not recorded: the program looked up too many extension functions",
                    name);
    return wrapped ? (void *)STUBS[at] : target;
}

uint64_t extensions_intercept(const struct api_function *function, void *target, uint64_t *words,
                              void *site) {
    if (function->operation != OP_QUERY || function->returns != RETURNS_POINTER)
        return intercept(function, target, words, site);
    void *found = (void *)intercept(function, target, words, site);
    const char *name = (const char *)words[api_position(function, ROLE_NAME)];
    int saved = errno;
    if (found && name && !thread.inside && layer.ever_recorded)
        found = extensions_wrap(name, found);
    errno = saved;
    return (uintptr_t)found;
}
