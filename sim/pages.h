/* Large tables that are read at random. On huge pages, their lookups do not also miss the host's TLB. */
#ifndef SIM_PAGES_H
#define SIM_PAGES_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed, or NULL. Only what is touched takes memory. */
void *pages_allocate(size_t bytes);
void pages_free(void *pages, size_t bytes);

/* Takes `bytes` from the start of what is left of such pages. */
static inline void *pages_take(uint8_t **left, size_t bytes)
{
    *left += bytes;
    return *left - bytes;
}

#endif
