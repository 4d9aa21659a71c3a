/* Replacement policies. Each is a file and a row in replacement.c. */
#ifndef SIM_MEMORY_REPLACEMENT_H
#define SIM_MEMORY_REPLACEMENT_H

#include "common/error.h"

#include <stdint.h>

/* Loops over the ways that L2 and L1 usually have are compiled apart, with their length known. */
enum { USUAL_WAYS = 16, FEW_WAYS = 4 };

/* `ranks` is the policy's byte for each way of one set. In an empty set, a way's rank is its number. */
struct replacement {
    const char *name;
    void (*on_hit)(uint8_t *ranks, uint32_t ways, uint32_t way);
    /* Gives the way for a new line. `serial` counts the cache's allocations, as a seed. */
    uint32_t (*replace)(uint8_t *ranks, uint32_t ways, uint32_t serial);
};

const struct replacement *replacement_named(const char *cache_key, const char *name, struct error *error);

void lru_on_hit(uint8_t *ranks, uint32_t ways, uint32_t way);
uint32_t lru_replace(uint8_t *ranks, uint32_t ways, uint32_t serial);
uint32_t random_replace(uint8_t *ranks, uint32_t ways, uint32_t serial);
void rrip_on_hit(uint8_t *ranks, uint32_t ways, uint32_t way);
uint32_t rrip_replace(uint8_t *ranks, uint32_t ways, uint32_t serial);
uint32_t bimodal_rrip_replace(uint8_t *ranks, uint32_t ways, uint32_t serial);

#endif
