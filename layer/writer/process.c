#include "layer/writer/process.h"

#include "core/base/text.h"
#include "core/device/timing.h"
#include "core/recording/name_pattern.h"
#include "core/recording/ring.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

static void read_proc(int pid, const char *name, struct buffer *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    buffer_clear(out);
    buffer_read_file(out, path);
}

bool process_is_gone(void) {
    return flock(RING_MEMORY_FD, LOCK_EX | LOCK_NB) == 0;
}

void process_name(int pid, struct buffer *out) {
    struct buffer words = {0};
    read_proc(pid, "cmdline", &words);
    const char *name = basename(buffer_text(&words));
    buffer_puts(out, *name ? name : "program");
    buffer_free(&words);
}

/* A field of /proc/PID/stat, counted as in proc(5). */
static unsigned long long stat_field(int pid, int field, struct buffer *scratch) {
    read_proc(pid, "stat", scratch);
    const char *at = strrchr(buffer_text(scratch), ')');
    for (int i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

static bool started_with_cltape(int pid, struct buffer *scratch) {
    read_proc(pid, "environ", scratch);
    for (size_t at = 0; at < scratch->size; at += strlen(scratch->data + at) + 1) {
        const char *entry = scratch->data + at;
        if ((!strncmp(entry, "LD_PRELOAD=", 11) || !strncmp(entry, "OPENCL_LAYERS=", 14)) &&
            strstr(entry, "libcltape"))
            return true;
    }
    return false;
}

void process_run(int pid, struct buffer *out) {
    enum { PARENT = 4, START_TIME = 22 };
    const char *given = getenv("CLTAPE_RUN");
    if (given) {
        buffer_puts(out, basename(given));
        return;
    }
    struct buffer scratch = {0};
    for (int parent;
         (parent = (int)stat_field(pid, PARENT, &scratch)) > 0 && started_with_cltape(parent, &scratch);)
        pid = parent;
    buffer_printf(out, "%d-%llu", pid, stat_field(pid, START_TIME, &scratch));
    buffer_free(&scratch);
}

static void quote_command(struct buffer *out, const struct buffer *words) {
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        buffer_puts(out, at ? " " : "");
        text_shell(out, words->data + at);
    }
}

/* The rest of the environment may hold secrets. */
static void list_environment(struct buffer *out) {
    static const char *const PREFIXES[] = {
        "OCL_ICD_",           "OPENCL_",  "POCL_",     "RUSTICL_",       "OCLGRIND_",
        "CL_CONFIG_",         "AMD_OCL_", "PYOPENCL_", "OPENCV_OPENCL_", "CUDA_VISIBLE_DEVICES=",
        "GPU_DEVICE_ORDINAL="};
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
            if (!strncmp(*entry, PREFIXES[i], strlen(PREFIXES[i])))
                buffer_printf(out, "%s\n", *entry);
}

static void list_options(struct buffer *out, const struct options *options) {
    for (const struct option_word *word = option_words; word->word; word++) {
        if (word->flags == OPTION_TRACE || !(options->flags & word->flags))
            continue;
        buffer_printf(out, "%s%s", out->size ? "," : "", word->word);
        if (word->flags == OPTION_SOURCES) /* its path is not for others to see */
            buffer_puts(out, "=DIR");
        else if (word->value)
            buffer_printf(out, "=%" PRIu64,
                          word->flags == OPTION_KEEP_LAST ? options->keep_last : options->max_size);
    }
}

static void set_text(struct store *store, const char *key, struct buffer *text) {
    store_set(store, key, value_text(buffer_text(text)));
    buffer_clear(text);
}

void process_describe(struct store *store, int pid, const struct options *options, int64_t started) {
    struct buffer words = {0}, text = {0};
    struct utsname host;
    struct timespec now;
    read_proc(pid, "cmdline", &words);
    quote_command(&text, &words);
    set_text(store, "command", &text);
    list_environment(&text);
    set_text(store, "environment", &text);
    list_options(&text, options);
    set_text(store, "options", &text);
    store_set(store, "host", value_text(uname(&host) == 0 ? host.nodename : NULL));
    store_set(store, "pid", value_number(pid));
    store_set(store, "rank", name_pattern_rank() < 0 ? VALUE_OF_NULL : value_number(name_pattern_rank()));
    store_set(store, "fill", value_id(options->flags & OPTION_FILL_NEW_MEMORY ? FILL_FIRST : 0));
    store_set(store, "start_ns", value_number(started));
    clock_gettime(CLOCK_REALTIME, &now);
    store_set(store, "start_unix_ns",
              value_number(now.tv_sec * 1000000000LL + now.tv_nsec - (timing_now() - started)));
    buffer_free(&words);
    buffer_free(&text);
}
