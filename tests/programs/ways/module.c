/* A module that links OpenCL, for private_module.c and Jni.java to load. */
#include "tests/programs/common.h"

#include <dlfcn.h>

int module_run(void) {
    /* Only a look-up made in the name of this module can see into it. */
    CHECK(dlsym(RTLD_DEFAULT, "module_run"));
    test_open();
    test_try(1);
    test_close();
    return fflush(stdout);
}

/* JNI passes its environment and the class. Neither is used, so no JDK is needed to build this. */
int Java_Jni_run(void *environment, void *class) {
    (void)environment, (void)class;
    return module_run();
}
