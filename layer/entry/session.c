#include "layer/entry/session.h"

#include "core/base/install.h"
#include "layer/capture/edited_sources.h"
#include "layer/capture/hooks.h"
#include "layer/transport/channel.h"
#include "layer/transport/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static char first_folder[PATH_MAX], library[PATH_MAX];
static pid_t recorded_process;

/* Relative paths are meant from where the program started, wherever it has gone by its first call. */
__attribute__((constructor)) static void note_paths(void) {
    Dl_info self;
    int saved = errno;
    if (!getcwd(first_folder, sizeof first_folder))
        first_folder[0] = '.';
    if (!dladdr(&layer, &self) || !realpath(self.dli_fname, library))
        library[0] = 0;
    errno = saved;
}

static void warn_of_word(const char *word, size_t length) {
    layer_say("ignoring '%.*s' in CLTAPE: it is no option, or its value is bad", (int)length, word);
}

/* The child gets a trace of its own if it calls OpenCL. */
static void after_fork(void) {
    pthread_mutex_init(&starting, NULL);
    channel_forget();
    hooks_forget();
    layer.unset_user_events = 0;
    layer.phase = PHASE_NEW;
}

static bool start_writer(void) {
    char writer[PATH_MAX], cwd_option[] = "--folder";
    if (!recorded_process)
        pthread_atfork(NULL, NULL, after_fork);
    layer.options = (struct options){0};
    options_parse(&layer.options, getenv("CLTAPE"), recorded_process ? NULL : warn_of_word);
    recorded_process = getpid();
    if (!library[0]) /* another library's constructor is calling, before ours */
        note_paths();
    if (install_find(library, CLTAPE_LIBEXEC_FROM_LIB, "cltape-writer", writer))
        return channel_open((char *[]){writer, cwd_option, first_folder, NULL});
    layer_say("nothing is recorded: cltape-writer is not installed with %s", library);
    return false;
}

bool session_start(void) {
    int saved = errno;
    pthread_mutex_lock(&starting);
    if (layer.phase == PHASE_NEW) {
        layer.ever_recorded = start_writer();
        layer.phase = layer.ever_recorded ? PHASE_RECORDING : PHASE_PASSING;
    }
    pthread_mutex_unlock(&starting);
    errno = saved;
    return layer.phase == PHASE_RECORDING;
}

static void finish(int exit_status, void *unused) {
    (void)unused;
    if (recorded_process != getpid())
        return;
    layer.phase = PHASE_PASSING;
    edited_sources_report();
    char *path = (char *)channel_close(exit_status & 0xFF), program[PATH_MAX], command[] = "summary";
    if (path && layer_wants(OPTION_PROFILE) && install_find(library, CLTAPE_BIN_FROM_LIB, "cltape", program))
        spawn_unseen((char *[]){program, command, path, NULL}, STDERR_FILENO, STDOUT_FILENO, true);
}

/* A handler that is registered during exit runs after all destructors, which may yet call OpenCL. */
__attribute__((destructor)) static void finish_last(void) {
    on_exit(finish, NULL);
}
