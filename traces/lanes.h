/* The addresses of a warp's lanes as distances from an anchor, in about as many bits as they vary by. */
#ifndef TRACES_LANES_H
#define TRACES_LANES_H

#include "common/numbers.h"

/* `mask` is never 0 here. Both may touch ITEM_BYTES bytes. */
uint8_t *lanes_store(uint8_t *at, uint32_t mask, const uint64_t *addresses, uint64_t *anchor);

/* Gives offsets from the lowest lane, and returns that lane's distance from the anchor. */
uint64_t lanes_load(const uint8_t **at, uint32_t mask, int64_t *offsets_bytes);

#endif
