#include "core/base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"

static const int INTERRUPTIONS[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,
                                    SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2};

/* The signal handler reads these, so they change only while signals are blocked. */
static char folders[4][PATH_MAX];
static pid_t owner;
static volatile pid_t child;

/* With system calls alone, since it runs in a signal handler. */
static void remove_tree(int parent, const char *name) {
    _Alignas(struct dirent64) char entries[1024];
    int folder = unlinkat(parent, name, 0) ? openat(parent, name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (folder < 0)
        return;
    for (ssize_t size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            at += entry->d_reclen;
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(folder, entry->d_name);
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static sigset_t block_interruptions(void) {
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(INTERRUPTIONS); i++)
        sigaddset(&blocked, INTERRUPTIONS[i]);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    return before;
}

/* A driver may call exit() in the child, whose results are still wanted. */
static void remove_all(void) {
    if (getpid() != owner)
        return;
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
    child = 0;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folders[i][0])
            remove_tree(AT_FDCWD, folders[i]);
}

static void on_interruption(int number) {
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

/* The write that passed the limit on file size then fails, and is reported as on a full disk. */
static void on_file_limit(int number) {
    (void)number;
}

/* A signal that is ignored, as under nohup, stays so. */
static void handle(int number, void (*handler)(int)) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

const char *scratch_folder_in(const char *parent) {
    sigset_t before = block_interruptions();
    if (!owner) {
        owner = getpid();
        atexit(remove_all);
        for (size_t i = 0; i < COUNT_OF(INTERRUPTIONS); i++)
            handle(INTERRUPTIONS[i], on_interruption);
        handle(SIGXFSZ, on_file_limit);
    }
    char absolute[PATH_MAX - 16], *made = NULL, *resolved = realpath(parent, NULL);
    if (resolved)
        snprintf(absolute, sizeof absolute, "%s", resolved);
    for (size_t i = 0; resolved && i < COUNT_OF(folders); i++) {
        if (folders[i][0])
            continue;
        snprintf(folders[i], PATH_MAX, "%s/cltape-XXXXXX", absolute);
        if (!(made = mkdtemp(folders[i])))
            folders[i][0] = 0;
        break;
    }
    free(resolved);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return made;
}

const char *scratch_folder(struct error *error) {
    static const char *folder;
    /* Snapshots can be large, and /tmp is often in memory. */
    const char *base = getenv("TMPDIR");
    if (!base || !*base)
        base = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : P_tmpdir;
    if (!folder && !(folder = scratch_folder_in(base)))
        error_set(error, "cannot make a scratch folder in %s: %s", base, strerror(errno));
    return folder;
}

void scratch_remove(const char *folder) {
    remove_tree(AT_FDCWD, folder);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folder == folders[i])
            folders[i][0] = 0;
}

pid_t scratch_fork(void) {
    sigset_t before = block_interruptions();
    pid_t forked = child = fork();
    if (forked == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    else
        sigprocmask(SIG_SETMASK, &before, NULL);
    return forked;
}

void scratch_child_ended(void) {
    child = 0;
}

char *scratch_subfolder(struct error *error) {
    const char *parent = scratch_folder(error);
    char *path = NULL;
    if (parent && asprintf(&path, "%s/XXXXXX", parent) > 0 && mkdtemp(path))
        return path;
    error_set(error, "cannot make a folder for scratch files: %s", strerror(errno));
    return NULL;
}
