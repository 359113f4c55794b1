/* private_module MODULE: loads a module as Python does, so that OpenCL is not in the global scope. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *module = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*run)(void) = module ? (int (*)(void))dlsym(module, "module_run") : NULL;
    if (!run) {
        fprintf(stderr, "cannot load the module: %s\n", dlerror());
        return 1;
    }
    return run();
}
