#include "replay/scratch.h"

#include "tool/output.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX];
static sigset_t interruptions;
static pid_t owner, child;
static sem_t watching;

/* Whoever removes the folder keeps this, which stops the other thread. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A driver may call exit() in the child, whose results are still wanted. */
static void remove_folder(void) {
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&lock);
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, 0);
    output_remove(folder);
}

static void *await_interruption(void *unused) {
    int number = 0;
    (void)unused;
    sem_post(&watching);
    sigwait(&interruptions, &number);
    remove_folder();
    _exit(128 + number);
}

/* A signal that is ignored, as under nohup, stays so. */
static void watch_for_interruptions(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t all, before;
    pthread_t watcher;
    sigemptyset(&interruptions);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        struct sigaction action;
        if (sigaction(SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&interruptions, SIGNALS[i]);
    }
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    sem_init(&watching, 0, 0);
    if (pthread_create(&watcher, NULL, await_interruption, NULL) == 0) {
        sem_wait(&watching); /* a thread that is still starting may hold a lock, which fork() would copy */
        sigorset(&before, &before, &interruptions);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

const char *scratch_folder(struct error *error) {
    if (folder[0])
        return folder;
    /* Snapshots can be large, and /tmp is often in memory. */
    const char *base = getenv("TMPDIR");
    if (!base)
        base = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : P_tmpdir;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/cltape-replay-XXXXXX", base);
    pthread_mutex_lock(&lock);
    owner = getpid();
    watch_for_interruptions();
    bool made = mkdtemp(pattern) && realpath(pattern, folder);
    if (made)
        atexit(remove_folder);
    else
        error_set(error, "cannot make a scratch folder in %s: %s", base, strerror(errno));
    pthread_mutex_unlock(&lock);
    return made ? folder : NULL;
}

pid_t scratch_fork(void) {
    pthread_mutex_lock(&lock);
    pid_t forked = child = fork();
    if (forked != 0) {
        pthread_mutex_unlock(&lock);
        return forked;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return 0;
}

void scratch_child_ended(void) {
    pthread_mutex_lock(&lock);
    child = 0;
    pthread_mutex_unlock(&lock);
}
