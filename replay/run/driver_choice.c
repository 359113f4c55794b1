#include "replay/run/driver_choice.h"

#include "core/base/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "icd:"

/* The library that a path names, by itself or through the one line of an .icd file. */
static bool name_library(struct buffer *library, const char *path, struct error *error) {
    if (fnmatch("*.icd", path, FNM_CASEFOLD) != 0) {
        buffer_puts(library, path);
        return true;
    }
    struct buffer text = {0};
    if (!buffer_read_file(&text, path))
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    const char *line = buffer_text(&text) + (strncmp(buffer_text(&text), "\xEF\xBB\xBF", 3) ? 0 : 3);
    buffer_append(library, line, strcspn(line, "\r\n"));
    buffer_free(&text);
    return true;
}

/* A path may have colons of its own, so it is the longest start of the text that exists. */
static bool choose(char **device, const char *vendors, struct error *error) {
    char *given = *device + strspn(*device, "0123456789=") + strlen(PREFIX), *path = message_copy(given),
         *absolute, *colon;
    while (!(absolute = realpath(path, NULL)) && (colon = strrchr(path, ':')))
        *colon = 0;
    struct buffer library = {0}, file = {0}, text = {0};
    buffer_printf(&file, "%s/chosen.icd", vendors);
    if (!absolute) {
        error_set(error, PREFIX "%s: %s", given, strerror(errno));
    } else if (name_library(&library, absolute, error)) {
        FILE *out = fopen(buffer_text(&file), "we");
        if (!out || (fprintf(out, "%s\n", buffer_text(&library)) < 0) + fclose(out))
            error_set(error, "cannot write %s: %s", buffer_text(&file), strerror(errno));
        else if (!dlopen(buffer_text(&library),
                         RTLD_LAZY | RTLD_LOCAL)) /* a loader would only leave it out */
            error_set(error, PREFIX "%s cannot be loaded: %s", path, dlerror());
    }
    const char *rest = given + strlen(path);
    buffer_printf(&text, "%.*s%s", (int)strspn(*device, "0123456789="), *device, *rest ? rest + 1 : "0:0");
    *device = text.data;
    free(path);
    free(absolute);
    buffer_free(&library);
    buffer_free(&file);
    return !error_is_set(error);
}

bool driver_choice_apply(struct buffer *devices, const char *folder, struct error *error) {
    struct buffer vendors = {0};
    buffer_printf(&vendors, "%s/vendors", folder);
    BUFFER_EACH (char *, device, devices) {
        if (strncmp(*device + strspn(*device, "0123456789="), PREFIX, strlen(PREFIX)) != 0)
            continue;
        mkdir(buffer_text(&vendors), 0700);
        setenv("OCL_ICD_VENDORS", buffer_text(&vendors), 1);
        unsetenv("OCL_ICD_FILENAMES");
        choose(device, buffer_text(&vendors), error);
    }
    buffer_free(&vendors);
    return !error_is_set(error);
}

/* Its library lies beside the folder of its program. */
const char *driver_choice_oclgrind(void) {
    static const char *const PLACES[] = {"lib/oclgrind", "lib", "lib64/oclgrind", "lib64"};
    static struct buffer found;
    struct buffer folders = {0};
    buffer_printf(&folders, "%s:/usr/local/bin:/usr/bin", getenv("PATH") ? getenv("PATH") : "");
    for (char *rest = folders.data, *folder; !found.size && (folder = strsep(&rest, ":"));) {
        for (size_t i = 0; *folder == '/' && !found.size && i < COUNT_OF(PLACES); i++) {
            buffer_printf(&found, PREFIX "%s/../%s/liboclgrind-rt-icd.so", folder, PLACES[i]);
            if (access(buffer_text(&found) + strlen(PREFIX), R_OK) != 0)
                buffer_clear(&found);
        }
    }
    buffer_free(&folders);
    return found.size ? found.data : NULL;
}
