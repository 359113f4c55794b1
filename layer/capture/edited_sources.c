#include "layer/capture/edited_sources.h"

#include "core/base/hash.h"
#include "core/device/describe.h"
#include "core/source/source_index.h"
#include "layer/state.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* One build's source with its included files. */
struct set {
    uint64_t original_hash, version;
    bool is_edited, is_used;
    char name[100];
    struct buffer text, edited_names;
    struct buffer original;
    cl_program twin;
    uint64_t twin_of; /* the id of a program */
};

/* No key of the index is even. */
enum { NOT_INDEXED = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer sets;
static struct buffer folder; /* absolute, once the index has been read */

static bool read_file(struct buffer *text, const char *name) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", buffer_text(&folder), name);
    bool found = buffer_read_file(text, buffer_text(&path));
    buffer_free(&path);
    return found;
}

/* The driver gets no folder to search, so the included files are named by their paths. A comment tells its
 * cache of their edits. */
static void finish_text(struct set *set) {
    struct buffer text = {0}, name = {0};
    const char *at = buffer_text(&set->text);
    at += strncmp(at, "\xEF\xBB\xBF", 3) ? 0 : 3;
    buffer_printf(&name, "\"%.*s_", (int)strcspn(set->name, "."), set->name);
    for (const char *next; (next = strstr(at, buffer_text(&name))); at = next + 1)
        buffer_printf(&text, "%.*s\"%s/", (int)(next - at), at, buffer_text(&folder));
    buffer_printf(&text, "%s\n\n// %016" PRIx64 "\n", at, set->version);
    buffer_free(&set->text);
    buffer_free(&name);
    set->text = text;
}

static void add_file(uint64_t original_hash, uint64_t exported_hash, const char *name) {
    if (original_hash)
        buffer_append(&sets, &(struct set){.original_hash = original_hash}, sizeof(struct set));
    if (!sets.size)
        return;
    struct set *set = BUFFER_ITEMS(&sets, struct set) + BUFFER_COUNT(&sets, struct set) - 1;
    struct buffer included = {0}, *text = original_hash ? &set->text : &included;
    bool found = read_file(text, name);
    uint64_t hash = hash_bytes(buffer_text(text), text->size).low;
    if (original_hash)
        snprintf(set->name, sizeof set->name, "%s", name);
    if (found && hash != exported_hash) {
        set->is_edited = true;
        set->version = set->version * 31 + hash;
        buffer_printf(&set->edited_names, "%s%s", set->edited_names.size ? ", " : "", name);
    }
    buffer_free(&included);
}

/* With no index, each source counts as edited. */
static void list_folder(const char *index) {
    struct dirent **entries;
    int count = scandir(buffer_text(&folder), &entries, NULL, versionsort);
    if (count < 0)
        layer_say("sources: cannot read %s: %s", buffer_text(&folder), strerror(errno));
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        bool is_source = !fnmatch("program+([0-9]).cl", name, FNM_EXTMATCH);
        if (!index && !fnmatch("program+([0-9])@(.cl|_*)", name, FNM_EXTMATCH))
            add_file(is_source ? NOT_INDEXED : 0, 0, name);
        else if (*name != '.' && !(index && strstr(index, name)))
            layer_say("sources: %s matched nothing: the export wrote no such file", name);
    }
    if (count >= 0)
        free(entries);
}

static void read_index(void) {
    struct buffer index = {0};
    char *absolute = realpath(layer.options.sources, NULL), name[100];
    buffer_puts(&folder, absolute ? absolute : layer.options.sources);
    free(absolute);
    list_folder(read_file(&index, SOURCE_INDEX_NAME) ? buffer_text(&index) : NULL);
    uint64_t original_hash, exported_hash;
    for (char *rest = index.data, *line; (line = strsep(&rest, "\n"));)
        if (sscanf(line, SOURCE_INDEX_SCAN, &original_hash, &exported_hash, name) == 3)
            add_file(original_hash, exported_hash, name);
    BUFFER_EACH (struct set, set, &sets)
        if (set->is_edited && set->text.size)
            finish_text(set);
    buffer_free(&index);
}

/* The names of the functions that return nothing, which all kernels are among. */
static struct hash hash_of_names(const struct buffer *text) {
    struct buffer names = {0};
    for (const char *at = buffer_text(text); (at = strstr(at, "void "));) {
        at += strlen("void ");
        buffer_append(&names, at, strcspn(at, "(;\r\n"));
    }
    struct hash hash = hash_bytes(buffer_text(&names), names.size);
    buffer_free(&names);
    return hash;
}

/* A source that is built several times, with other options, has a file for each time, in order. */
static struct set *take_set(const struct buffer *original) {
    uint64_t key = source_index_key(buffer_text(original), original->size);
    struct set *last = NULL;
    BUFFER_EACH (struct set, set, &sets) {
        bool fits = set->original_hash == NOT_INDEXED
                        ? hash_equal(hash_of_names(&set->text), hash_of_names(original))
                        : set->original_hash == key;
        if (fits && !(last && !last->is_used))
            last = set;
    }
    return last;
}

void edited_sources_replace(struct invocation *invocation, const struct buffer *original) {
    pthread_mutex_lock(&lock);
    if (!folder.size)
        read_index();
    struct set *set = take_set(original);
    if (set && set->is_edited && set->text.size) {
        if (!set->is_used) {
            layer_say("sources: using %s", buffer_text(&set->edited_names));
            buffer_append(&set->original, original->data, original->size);
        }
        invocation_set(invocation, ROLE_SIZE, 1);
        invocation_set(invocation, ROLE_SOURCES, (uintptr_t)&set->text.data);
        invocation_set(invocation, ROLE_LENGTHS, 0);
    }
    if (set)
        set->is_used = true;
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
        if (!set->original.size || strcmp(buffer_text(&set->text), buffer_text(&source)) != 0)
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
    bool any = false;
    BUFFER_EACH (const struct set, set, &sets) {
        any |= set->is_edited;
        if (set->is_edited && !set->original.size)
            layer_say("sources: %s matched nothing that the program built", buffer_text(&set->edited_names));
    }
    if (layer_wants(OPTION_SOURCES) && !any)
        layer_say("sources: no edited file of %s was used", layer.options.sources);
}

void edited_sources_forget(void) {
    pthread_mutex_init(&lock, NULL);
    sets = folder = (struct buffer){0};
}
