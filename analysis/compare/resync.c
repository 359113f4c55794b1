#include "analysis/compare/resync.h"

#include "core/base/message.h"

#include <stdlib.h>
#include <sys/param.h>

static int worth(const struct resync_step *a, const struct resync_step *b) {
    return a->key != b->key ? 0 : a->is_launch ? RESYNC_WINDOW : 1;
}

/* The heaviest common subsequence. best[i][j] is that of a[i..] and b[j..]. */
void resync_pair(const struct resync_step *a, size_t a_count, const struct resync_step *b, size_t b_count,
                 int *partners) {
    int(*best)[RESYNC_WINDOW + 1] = message_allocate((a_count + 1) * sizeof *best);
    for (size_t i = a_count; i--;)
        for (size_t j = b_count; j--;)
            best[i][j] = MAX(MAX(best[i + 1][j], best[i][j + 1]), best[i + 1][j + 1] + worth(&a[i], &b[j]));
    for (size_t i = 0, j = 0; i < a_count;) {
        if (j < b_count && worth(&a[i], &b[j]) && best[i][j] == best[i + 1][j + 1] + worth(&a[i], &b[j]))
            partners[i++] = (int)j++;
        else if (j == b_count || best[i][j] == best[i + 1][j])
            partners[i++] = -1;
        else
            j++;
    }
    free(best);
}
