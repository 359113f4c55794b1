#include "core/recording/name_pattern.h"

#include <stdlib.h>
#include <sys/utsname.h>

long name_pattern_rank(void) {
    static const char *const NAMES[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const char *value = getenv(NAMES[i]);
        if (value && *value >= '0' && *value <= '9')
            return strtol(value, NULL, 10);
    }
    return -1;
}

void name_pattern_expand(struct buffer *out, const char *pattern, int pid) {
    struct utsname host;
    for (const char *at = pattern; *at; at++) {
        char code = at[0] == '%' ? at[1] : 0;
        if (code == 'p')
            buffer_printf(out, "%d", pid);
        else if (code == 'h' && uname(&host) == 0)
            buffer_puts(out, host.nodename);
        else if (code == 'r')
            buffer_printf(out, "%ld", name_pattern_rank() < 0 ? 0 : name_pattern_rank());
        else
            buffer_append(out, at, 1);
        at += code == 'p' || code == 'h' || code == 'r' || code == '%';
    }
}
