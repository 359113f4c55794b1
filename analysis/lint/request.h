/* What a caller wants of lint beside its findings. */
#pragma once

#include "core/base/table.h"

/* A zeroed struct asks for all of the trace. */
struct lint_request {
    uint64_t last_call; /* if not 0, it stops there */
    struct table
        *involved;    /* if set, gets a struct finding under each call whose outputs one may have changed */
    bool is_replayed; /* those outputs are a replay's, which nothing that the host did to its own memory
                         reaches */
};
