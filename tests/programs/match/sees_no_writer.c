/* Looks for signs of another process: a child, a SIGCHLD, a pipe held open. */
#include "tests/programs/common.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) {
    (void)number;
    signals++;
}

int main(void) {
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    signal(SIGCHLD, count_signal);
    test_open();
    /* A driver may run a linker of its own, so look before the first build. */
    CHECK(signals == 0);
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    signal(SIGCHLD, SIG_DFL);
    test_try(1);

    char byte;
    CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
    test_close();
}
