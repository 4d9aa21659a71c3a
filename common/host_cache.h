/* The caches of the machine that warpclock runs on. A GPU's state is far larger than they are, so the hot loops ask
 * for it ahead, many lines at a time. */
#ifndef COMMON_HOST_CACHE_H
#define COMMON_HOST_CACHE_H

#include <stddef.h>

enum { HOST_LINE_BYTES = 64 };

/* Compilers drop a call that only prefetches, as it has no effect that they can see. */
static inline void host_prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline void host_prefetch_bytes(const void *first, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += HOST_LINE_BYTES)
        host_prefetch((const char *)first + offset);
}

#endif
