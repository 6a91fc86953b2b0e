#ifndef TILLER_CORE_HASH_H
#define TILLER_CORE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* FNV-1a, for names and for noticing damaged files. Pass one result as the next seed. */
static inline uint64_t tl_hash(const void *data, size_t size, uint64_t seed) {
    uint64_t hash = seed ^ 0xcbf29ce484222325u;
    for (size_t k = 0; k < size; k++)
        hash = (hash ^ ((const unsigned char *)data)[k]) * 0x100000001b3u;
    return hash;
}

#endif
