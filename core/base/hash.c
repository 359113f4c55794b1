/* On x86-64 this file is compiled again for each HASH_VARIANT, with that instruction set enabled. */
#include "core/base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hash hash_avx2(const void *bytes, size_t size);
struct hash hash_avx512f(const void *bytes, size_t size);

#ifdef HASH_VARIANT
struct hash HASH_VARIANT(const void *bytes, size_t size) {
#else
struct hash hash_bytes(const void *bytes, size_t size) {
#ifdef __x86_64__
    if (size > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx512f"))
        return hash_avx512f(bytes, size);
    if (size > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2"))
        return hash_avx2(bytes, size);
#endif
#endif
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
#ifdef HASH_VARIANT
    /* GCC 12 leaves this out here. Without it, all later SSE code in the thread is slow, the program's too.
     */
    __builtin_ia32_vzeroupper();
#endif
    return (struct hash){hash.low64, hash.high64};
}
