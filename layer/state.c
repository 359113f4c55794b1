#include "layer/state.h"

#include "core/base/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct layer layer;
_Thread_local struct thread thread;

static pthread_key_t thread_key;

void layer_say(const char *format, ...) {
    struct buffer raw = {0}, line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    buffer_puts(&line, "cltape: ");
    text_plain(&line, raw.data, raw.size, true);
    buffer_puts(&line, "\n");
    for (ssize_t done = 0, step = 1; step > 0 && (size_t)done < line.size; done += step)
        step = write(STDERR_FILENO, line.data + done, line.size - done);
    buffer_free(&raw);
    buffer_free(&line);
}

static void end_thread(void *record) {
    buffer_free(record);
    free(thread.recent_stacks);
    thread.recent_stacks = NULL;
}

static void make_key(void) {
    pthread_key_create(&thread_key, end_thread);
}

void layer_adopt_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uint32_t threads;
    pthread_once(&once, make_key);
    pthread_setspecific(thread_key, &thread.record);
    if (!thread.number)
        thread.number = ++threads;
}
