#include "layer/capture/edited_sources.h"

#include "core/base/hash.h"
#include "core/device/describe.h"
#include "layer/state.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

/* One build's source with its included files. */
struct set {
    char *name;
    struct buffer text;
    uint64_t version; /* a hash of the included files */
    struct buffer original,
        built; /* the program's source that it stands for, and what the driver gets; once it is used */
    cl_program twin;
    uint64_t twin_of; /* the id of a program */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer sets;
static struct buffer folder; /* absolute, once it has been read */

static void add_file(const char *name) {
    struct buffer path = {0}, text = {0};
    struct set *last =
        sets.size ? BUFFER_ITEMS(&sets, struct set) + BUFFER_COUNT(&sets, struct set) - 1 : NULL;
    bool is_source = !fnmatch("program+([0-9]).cl", name, FNM_EXTMATCH);
    buffer_printf(&path, "%s/%s", buffer_text(&folder), name);
    if (!is_source && fnmatch("program+([0-9])_*", name, FNM_EXTMATCH) != 0) {
        layer_say("sources: %s matched nothing: the export writes no such file", name);
    } else if (!buffer_read_file(&text, buffer_text(&path))) {
        layer_say("sources: cannot read %s: %s", buffer_text(&path), strerror(errno));
    } else if (is_source && (last = buffer_extend(&sets, sizeof *last))) {
        last->name = strdup(name);
        buffer_puts(&last->text,
                    buffer_text(&text) + (strncmp(buffer_text(&text), "\xEF\xBB\xBF", 3) ? 0 : 3));
    } else if (last) {
        last->version = last->version * 31 + hash_bytes(buffer_text(&text), text.size).low;
    }
    buffer_free(&path);
    buffer_free(&text);
}

static void read_folder(void) {
    struct dirent **entries;
    char *absolute = realpath(layer.options.sources, NULL);
    buffer_puts(&folder, absolute ? absolute : layer.options.sources);
    free(absolute);
    int count = scandir(buffer_text(&folder), &entries, NULL, versionsort);
    if (count < 0)
        layer_say("sources: cannot read %s: %s", buffer_text(&folder), strerror(errno));
    for (int i = 0; i < count; free(entries[i++]))
        if (*entries[i]->d_name != '.')
            add_file(entries[i]->d_name);
    if (count >= 0)
        free(entries);
}

/* The driver gets no folder to search, so the included files are named by their paths. A comment tells its
 * cache of their edits. */
static void make_built_text(struct set *set) {
    struct buffer start = {0};
    const char *at = buffer_text(&set->text);
    buffer_printf(&start, "\"%.*s_", (int)strcspn(set->name, "."), set->name);
    for (const char *next; (next = strstr(at, buffer_text(&start))); at = next + 1)
        buffer_printf(&set->built, "%.*s\"%s/", (int)(next - at), at, buffer_text(&folder));
    buffer_printf(&set->built, "%s\n\n// %016" PRIx64 "\n", at, set->version);
    buffer_free(&start);
}

/* Of the names of the kernels, as far as the text shows them. 0 if it shows none. */
static uint64_t hash_of_kernels(const struct buffer *text) {
    uint64_t hash = 0;
    for (const char *at = buffer_text(text); (at = strstr(at, "kernel void "));) {
        at += strlen("kernel void ");
        hash += hash_bytes(at, strcspn(at, "( \r\n")).low;
    }
    return hash;
}

/* How many bytes two texts share at their starts and their ends. */
static size_t likeness(const struct buffer *a, const struct buffer *b) {
    size_t most = a->size < b->size ? a->size : b->size, start = 0, end = 0;
    while (start < most && a->data[start] == b->data[start])
        start++;
    while (start + end < most && a->data[a->size - 1 - end] == b->data[b->size - 1 - end])
        end++;
    return start + end;
}

static bool is_same(const struct buffer *a, const struct buffer *b) {
    return a->size == b->size && likeness(a, b) == a->size;
}

/* A source that is built several times has a file for each time, in order. So it is the first unused file
 * with the same kernels, or else one that stood for the same source before. */
static struct set *find_set(const struct buffer *original) {
    uint64_t kernels = hash_of_kernels(original);
    struct set *best = NULL, *earlier = NULL;
    BUFFER_EACH (struct set, set, &sets) {
        size_t shared = likeness(&set->text, original);
        bool fits = hash_of_kernels(&set->text) == kernels && (kernels || shared > original->size / 2);
        if (set->original.size && is_same(&set->original, original))
            earlier = set;
        if (!set->original.size && fits && !best)
            best = set;
    }
    return best ? best : earlier;
}

void edited_sources_replace(struct invocation *invocation, const struct buffer *original) {
    pthread_mutex_lock(&lock);
    if (!folder.size)
        read_folder();
    struct set *set = original->size ? find_set(original) : NULL;
    if (set && !set->original.size) {
        buffer_append(&set->original, original->data, original->size);
        if (!is_same(&set->text, original))
            make_built_text(set);
        layer_say("sources: using %s%s", set->name, set->built.size ? "" : ", which is unchanged");
    }
    if (set && set->built.size) {
        invocation_set(invocation, ROLE_SIZE, 1);
        invocation_set(invocation, ROLE_SOURCES, (uintptr_t)&set->built.data);
        invocation_set(invocation, ROLE_LENGTHS, 0);
    }
    pthread_mutex_unlock(&lock);
}

static cl_program build_twin(cl_program edited, const struct set *set) {
    struct buffer devices = {0}, options = {0};
    cl_context context = NULL;
    const char *text = buffer_text(&set->original);
    layer.cl->clGetProgramInfo(edited, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    DESCRIBE(&devices, layer.cl->clGetProgramInfo, edited, CL_PROGRAM_DEVICES);
    if (devices.size)
        DESCRIBE(&options, layer.cl->clGetProgramBuildInfo, edited, *BUFFER_ITEMS(&devices, cl_device_id),
                 CL_PROGRAM_BUILD_OPTIONS);
    cl_program twin = layer.cl->clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    if (twin)
        layer.cl->clBuildProgram(twin, 0, NULL, buffer_text(&options), NULL, NULL);
    buffer_free(&devices);
    buffer_free(&options);
    return twin;
}

void edited_sources_before_query(struct invocation *invocation) {
    uint64_t name = invocation_word(invocation, ROLE_NAME);
    cl_program program = invocation_pointer(invocation, ROLE_SUBJECT);
    if (!layer_wants(OPTION_SOURCES) || invocation->unknown ||
        (name != CL_PROGRAM_BINARIES && name != CL_PROGRAM_BINARY_SIZES))
        return;
    struct buffer source = {0};
    DESCRIBE(&source, layer.cl->clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    pthread_mutex_lock(&lock);
    BUFFER_EACH (struct set, set, &sets) {
        if (!set->built.size || strcmp(buffer_text(&set->built), buffer_text(&source)) != 0)
            continue;
        if (set->twin_of != invocation_subject(invocation)->id)
            set->twin = build_twin(program, set);
        set->twin_of = invocation_subject(invocation)->id;
        invocation_answer(invocation, layer.cl->clGetProgramInfo(
                                          set->twin, name, *invocation_length(invocation, ROLE_VALUE),
                                          invocation_pointer(invocation, ROLE_VALUE),
                                          invocation_pointer(invocation, ROLE_RETURNED)));
        break;
    }
    pthread_mutex_unlock(&lock);
    buffer_free(&source);
}

void edited_sources_report(void) {
    BUFFER_EACH (const struct set, set, &sets)
        if (!set->original.size)
            layer_say("sources: %s matched nothing that the program built", set->name);
}

void edited_sources_forget(void) {
    pthread_mutex_init(&lock, NULL);
    sets = folder = (struct buffer){0};
}
