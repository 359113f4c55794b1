/* A context goes when the program lets go: an event kept by a recorder would hold it back. */
#include "tests/programs/common.h"

static sem_t destroyed;

static void CL_CALLBACK on_destroyed(cl_context context, void *expected) {
    CHECK(context == expected);
    sem_post(&destroyed);
}

int main(void) {
    test_open();
    test_require_version(30);
    sem_init(&destroyed, 0, 0);
    CL(clSetContextDestructorCallback(cl.context, on_destroyed, cl.context));
    test_try(1);
    test_close();
    sem_wait(&destroyed);
}
