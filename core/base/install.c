#include "core/base/install.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool install_find(const char *self, const char *installed, const char *name, char found[PATH_MAX]) {
    char *folder = realpath(self, NULL), *path = NULL;
    bool exists = false;
    if (folder)
        *strrchr(folder, '/') = 0;
    for (int i = 0;
         folder && !exists && i < 2 && asprintf(&path, "%s/%s/%s", folder, i ? installed : ".", name) > 0;
         i++) {
        exists = realpath(path, found);
        free(path);
    }
    free(folder);
    return exists;
}
