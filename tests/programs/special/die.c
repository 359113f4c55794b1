/* die HOW: reads one result, leaves a launch in flight, calls clFlush, prints "ready" and ends badly. */
#include "tests/programs/common.h"

#include <signal.h>
#include <sys/resource.h>

static const struct {
    const char *name;
    int number;
} signals[] = {{"segfault", SIGSEGV}, {"abort", SIGABRT}, {"kill", SIGKILL}};

int main(int argc, char **argv) {
    CHECK(argc == 2 && setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    test_open();
    test_try(1);
    cl_mem buffer = test_input(2);
    cl_event never = MAKE(clCreateUserEvent, cl.context);
    test_advance_on(cl.queue, buffer, buffer, COUNT, 1, &never, NULL);
    CL(clFlush(cl.queue));
    /* LLVM, inside the driver, has put in handlers of its own. */
    signal(SIGSEGV, SIG_DFL);
    signal(SIGABRT, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    puts("ready");
    fflush(stdout);

    for (size_t i = 0; i < LENGTH(signals); i++)
        if (strcmp(argv[1], signals[i].name) == 0)
            raise(signals[i].number);
    if (strcmp(argv[1], "inside") == 0)
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size_t), test_guarded(0), NULL);
    if (strcmp(argv[1], "hang") == 0)
        clFinish(cl.queue);
    _exit(9);
}
