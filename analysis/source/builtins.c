#include "analysis/source/builtins.h"

#include "core/model/rounding.h"

#include <fnmatch.h>

static const struct builtin BUILTINS[] = {
    {"get_global_?(linear_)id", .tells_work_item = true},
    {"get_@(local_?(linear_)id|group_id)", .uses = USES_LOCAL_IDS, .tells_work_item = true},
    {"get_@(?(enqueued_)local_size|num_groups)", .uses = USES_LOCAL_IDS},
    {"@(get_image_*|get_fence|prefetch|to_global|to_local|to_private)", .uses = 0},
    {"@(vload*|read_image*)", .first = ACCESS_READ, .others = ACCESS_READ},
    {"@(vstore*|write_image*|frexp|modf|fract|remquo|lgamma_r)", .first = ACCESS_WRITE,
     .others = ACCESS_WRITE},
    {"printf", .others = ACCESS_READ, .uses = USES_PRINTF},
    {"async_work_group_*copy*", ACCESS_WRITE, ACCESS_READ, .uses = USES_BARRIERS},
    {"*sub_group_block_read*", ACCESS_READ, .uses = USES_SUB_GROUPS},
    {"*@(sub_group|subgroup)*", ACCESS_BOTH, ACCESS_BOTH, USES_SUB_GROUPS, .tells_work_item = true},
    {"@(barrier|wait_group_events|work_group_*)", ACCESS_BOTH, ACCESS_BOTH, .uses = USES_BARRIERS},
    {"atomic_load*", ACCESS_READ, .uses = USES_ATOMICS},
    {"atomic_@(store*|init)", ACCESS_WRITE, .uses = USES_ATOMICS},
    {"@(atom_*|atomic_*|__sync_*)", ACCESS_BOTH, ACCESS_BOTH, .uses = USES_ATOMICS},
    {"native_@(sin|cos|tan)", .roughness = ROUGH | ROUGH_NEAR_ZERO},
    {"@(native|half)_*", .roughness = ROUGH},
    {"@(@(sin|cos|tan)?(pi)|sincos)", .others = ACCESS_WRITE, .roughness = ROUGH | ROUGH_NEAR_ZERO,
     .only_if_relaxed = true},
    {"@(@(exp|log)?(2|10|m1|1p)|pow?(n|r)|rootn|cbrt|a@(sin|cos|tan|tan2)?(pi)|?(a)@(sin|cos|tan)h)",
     .roughness = ROUGH, .only_if_relaxed = true},
    {"@(enqueue_*|__builtin_@(amdgcn|IB|nvvm|spirv)*|__spirv*)", ACCESS_BOTH, ACCESS_BOTH,
     .uses = USES_UNSEEN_CODE},
    {"*", ACCESS_BOTH, ACCESS_BOTH, .uses = 0}};

const struct builtin *builtins_find(const char *name) {
    const struct builtin *builtin = BUILTINS;
    while (fnmatch(builtin->pattern, name, FNM_EXTMATCH))
        builtin++;
    return builtin;
}
