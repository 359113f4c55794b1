#include "schema/parser_process.h"

#include "core/api/value.h"
#include "core/base/install.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ALIVE_FD = 3, CANNOT_RUN = 127 };

/* It gets no environment. Our own files, such as the lock by which a recorded program watches the writer, all
 * close on exec. */
static int spawn(struct parser_process *process, char *path, int input, int alive) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->answer, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, alive, ALIVE_FD);
    int failure =
        posix_spawn(&process->pid, path, &actions, &attributes, (char *[]){path, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool parser_process_start(struct parser_process *process, const struct buffer *request, struct error *error) {
    char path[PATH_MAX];
    if (!install_find("/proc/self/exe", CLTAPE_LIBEXEC_FROM_BIN, "cltape-source", path))
        return error_set(error, "cltape-source is missing: cltape was built without libclang-dev");
    int input = memfd_create("request", MFD_CLOEXEC), ends[2] = {-1, -1};
    process->answer = memfd_create("answer", MFD_CLOEXEC);
    bool is_ready = input >= 0 && process->answer >= 0 && pipe2(ends, O_CLOEXEC) == 0 &&
                    pwrite(input, request->data, request->size, 0) == (ssize_t)request->size;
    int failure = is_ready ? spawn(process, path, input, ends[1]) : errno;
    process->alive = ends[0];
    close(input);
    close(ends[1]);
    if (is_ready && !failure)
        return true;
    close(process->answer);
    close(process->alive);
    *process = (struct parser_process){0};
    return error_set(error, "cannot start cltape-source: %s", strerror(failure));
}

bool parser_process_wait(const struct parser_process *process, int milliseconds) {
    return poll(&(struct pollfd){.fd = process->alive}, 1, milliseconds) > 0;
}

bool parser_process_finish(struct parser_process *process, struct buffer *answer, struct error *error) {
    int status = 0;
    if (!parser_process_wait(process, 0))
        kill(process->pid, SIGKILL);
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    bool answered = !status && lseek(process->answer, 0, SEEK_SET) == 0 &&
                    buffer_read(answer, process->answer, VALUE_MAX_COUNT) && answer->size;
    close(process->answer);
    close(process->alive);
    *process = (struct parser_process){0};
    if (answered)
        return true;
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_RUN)
        return error_set(error, "cltape-source cannot run: install libclang");
    return error_set(error, "%s",
                     WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM
                         ? "parsing it takes too long"
                         : "Clang crashed on it, or ran out of memory");
}
