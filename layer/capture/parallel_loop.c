#include "layer/capture/parallel_loop.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

enum { MOST_HELPERS = 8, STRIDE = 4, STEPS_PER_HELPER = 16 };

static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work, idle;
    struct loop *loop;
    int threads, wanted, busy;
    bool started;
} pool = {
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0, 0, false};

static void run(struct loop *loop) {
    for (size_t first; (first = atomic_fetch_add(&loop->next, STRIDE)) < loop->count;)
        for (size_t i = first; i < first + STRIDE && i < loop->count; i++)
            loop->body(loop, i);
}

static void *help(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (!pool.wanted)
            pthread_cond_wait(&pool.work, &pool.lock);
        struct loop *loop = pool.loop;
        pool.busy++;
        if (--pool.wanted) /* each wakes the next, so that the caller pays for one */
            pthread_cond_signal(&pool.work);
        pthread_mutex_unlock(&pool.lock);
        run(loop);
        pthread_mutex_lock(&pool.lock);
        if (!--pool.busy)
            pthread_cond_signal(&pool.idle);
    }
    return unused;
}

/* The program's signals must not be delivered to our threads. */
static void start_threads(void) {
    cpu_set_t cores;
    int spare = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) - 1 : 0;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t id;
         pool.threads < spare && pool.threads < MOST_HELPERS && !pthread_create(&id, NULL, help, NULL);
         pool.threads++)
        pthread_detach(id);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pool.started = true;
}

void parallel_loop_start(struct loop *loop) {
    size_t useful = loop->count / STEPS_PER_HELPER;
    if (!useful)
        return;
    pthread_mutex_lock(&pool.lock);
    if (!pool.started)
        start_threads();
    if ((loop->shared = pool.threads && !pool.loop)) {
        pool.loop = loop;
        pool.wanted = useful < (size_t)pool.threads ? (int)useful : pool.threads;
        pthread_cond_signal(&pool.work);
    }
    pthread_mutex_unlock(&pool.lock);
}

void parallel_loop_finish(struct loop *loop) {
    run(loop);
    if (!loop->shared)
        return;
    pthread_mutex_lock(&pool.lock);
    pool.wanted = 0;
    while (pool.busy)
        pthread_cond_wait(&pool.idle, &pool.lock);
    pool.loop = NULL;
    loop->shared = false;
    pthread_mutex_unlock(&pool.lock);
}

void parallel_loop_forget(void) {
    pool = (struct pool){
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0, 0, false};
}
