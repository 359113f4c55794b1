/* processes HOW: uses OpenCL around a fork, an exec, or both. */
#include "tests/programs/common.h"

#include <sys/wait.h>

static void work(void) {
    test_open();
    test_try(1);
    fflush(stdout);
}

static void idle(void) {
}

/* A driver's threads do not survive a fork, so the child can only ask questions. */
static void ask(void) {
    for (int i = 0; i < 100; i++)
        CHECK(INFO(cl_uint, clGetContextInfo, cl.context, CL_CONTEXT_NUM_DEVICES) == 1);
}

static void exec_self(void) {
    execl("/proc/self/exe", "processes", "alone", NULL);
    CHECK(!"exec");
}

static void in_child(void (*job)(void)) {
    pid_t child = fork();
    if (child == 0) {
        job();
        exit(0);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void look_up(void) {
    CHECK(clGetExtensionFunctionAddressForPlatform(cl.platform, "clCreateCommandBufferKHR"));
}

static void look_up_in_time(void) {
    alarm(10);
    look_up();
}

/* Some of the forks come while the other thread holds a lock of the recorder's. */
static void fork_or_look_up(size_t thread) {
    static _Atomic int forks;
    while (forks < 12) {
        if (thread) {
            look_up();
        } else {
            in_child(look_up_in_time);
            forks++;
        }
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (strcmp(argv[1], "fork_first") == 0)
        in_child(work);
    work();
    if (strcmp(argv[1], "fork_idle") == 0)
        in_child(idle);
    if (strcmp(argv[1], "fork_ask") == 0)
        in_child(ask);
    if (strcmp(argv[1], "fork_busy") == 0)
        test_threads(2, fork_or_look_up);
    if (strcmp(argv[1], "fork_exec") == 0)
        in_child(exec_self);
    test_try(2);
    fflush(stdout);
    if (strcmp(argv[1], "exec") == 0)
        exec_self();
}
