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

static const char EXTENSION_NAME[] = "clCreateCommandBufferKHR";

static void look_up(void) {
    alarm(10);
    CHECK(clGetExtensionFunctionAddressForPlatform(cl.platform, EXTENSION_NAME));
    alarm(0);
}

static void fork_and_look_up(size_t thread) {
    (void)thread;
    in_child(look_up);
}

/* The recorder copies a function's name while it holds a lock, so another thread forks just then. */
char *strdup(const char *s) {
    static int forks;
    if (s == EXTENSION_NAME && !forks++)
        test_threads(1, fork_and_look_up);
    return strndup(s, strlen(s));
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
        look_up();
    if (strcmp(argv[1], "fork_exec") == 0)
        in_child(exec_self);
    test_try(2);
    fflush(stdout);
    if (strcmp(argv[1], "exec") == 0)
        exec_self();
}
