/* Reads one probe's record, and turns its raw registers into the operands that a trace holds. */
#ifndef FRONTEND_CAPTURE_RECORD_H
#define FRONTEND_CAPTURE_RECORD_H

#include "frontend/capture/ring.h"
#include "frontend/capture/sites.h"
#include "traces/writer.h"

/* What a warp's addresses are relative to. */
struct warp_windows {
    uint64_t shared_base, shared_bytes, local_base;
    uint32_t rank; /* of its block in the cluster */
};

/* Whether all of the record's stores have arrived. Its header has. */
bool record_is_whole(const uint8_t *record, const struct site *site, uint32_t executing_mask);

void record_scalars(const uint8_t *record, const struct site *site, uint32_t scalars[MAX_SCALARS]);
void record_tensor_map(const uint8_t *record, const struct site *site, struct tensor_map *map);

/* Fills all but BULK_TENSOR_MAP. operands->mask holds the executing lanes, and is not 0. */
void record_operands(const uint8_t *record, const struct site *site, const uint32_t scalars[MAX_SCALARS],
                     const struct warp_windows *windows, struct lane_operands *operands);

#endif
