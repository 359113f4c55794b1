/* A clone with no exit signal is hidden from wait(), until it calls exec. So it starts a child of its own for
 * that, which is orphaned when the clone ends. */
#include "layer/transport/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 128 << 10 };

/* clone() by the name that ThreadSanitizer does not intercept: it would take the shared memory for a fork's
 * copy. */
int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

#ifndef SYS_close_range /* older headers lack it, and it has one number on every architecture */
#define SYS_close_range 436
#endif

struct plan {
    char *const *arguments;
    char **environment, *stacks;
    int fd, as, error;
    bool wait;
};

/* The clones share the program's memory, so they make plain system calls and nothing else. */
__attribute__((no_sanitize("address", "thread"))) static void close_from(int first) {
    struct rlimit limit;
    if (syscall(SYS_close_range, first, ~0u, 0) != 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0)
        for (rlim_t fd = first; fd < limit.rlim_cur && fd < 1 << 16; fd++)
            syscall(SYS_close, fd);
}

__attribute__((no_sanitize("address", "thread"))) static int execute(void *argument) {
    struct plan *plan = argument;
    setsid();
    long kept = syscall(SYS_fcntl, plan->fd, F_DUPFD, 10),
         null = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    for (int fd = 0; fd < 3; fd++)
        syscall(SYS_dup3, null, fd, 0);
    syscall(SYS_dup3, kept, plan->as, 0);
    close_from(plan->as < 3 ? 3 : plan->as + 1);
    syscall(SYS_execve, plan->arguments[0], plan->arguments, plan->environment);
    plan->error = errno;
    return 127;
}

__attribute__((no_sanitize("address", "thread"))) static int go_between(void *argument) {
    struct plan *plan = argument;
    int child = __clone(execute, plan->stacks + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, plan);
    if (child < 0) {
        plan->error = errno;
    } else if (plan->wait) {
        close_from(0);
        syscall(SYS_wait4, child, NULL, 0, NULL);
    }
    return 0;
}

/* What is preloaded into the program is not meant for our tools. */
static char **environment_for_child(void) {
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", 11) != 0)
            copy[kept++] = environ[i];
    return copy;
}

int spawn_unseen(char *const *arguments, int fd, int as, bool wait) {
    /* Orphans go to a program that is a subreaper or process 1. There the clone stays, as a copy, to be the
     * parent. */
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    bool stays = !wait && (subreaper || getpid() == 1);
    struct plan plan = {arguments,    environment_for_child(), malloc(2 * STACK_SIZE), fd, as, ENOMEM,
                        wait || stays};
    if (plan.environment && plan.stacks) {
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        plan.error = 0;
        int child =
            __clone(go_between, plan.stacks + 2 * STACK_SIZE, stays ? 0 : CLONE_VM | CLONE_VFORK, &plan);
        if (child < 0)
            plan.error = errno;
        else if (!stays)
            waitpid(child, NULL, __WCLONE);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    free(plan.environment);
    free(plan.stacks);
    return plan.error;
}
