/* Copies and memsets of up to three dimensions. */
#ifndef FRONTEND_EMULATE_RUNTIME_TRANSFER_H
#define FRONTEND_EMULATE_RUNTIME_TRANSFER_H

#include "frontend/emulate/runtime/order.h"

struct transfer_side {
    uint64_t address;
    uint64_t row_pitch_bytes, slice_pitch_bytes;
};

struct transfer {
    struct transfer_side to, from;
    uint64_t row_bytes, rows, slices;
    enum cudaMemcpyKind direction; /* as the program states it */
    uint32_t fill_bytes;           /* 0 for a copy; for a memset, the size of `fill` */
    uint32_t fill;
};

struct transfer transfer_of_bytes(void *to, const void *from, size_t bytes, enum cudaMemcpyKind direction);
cudaError_t transfer_of_volume(const struct cudaMemcpy3DParms *volume, struct transfer *transfer);
bool transfer_is_empty(const struct transfer *transfer);

/* Refuses a range that leaves its allocation, or a direction that the pointers belie. */
cudaError_t transfer_check(const struct transfer *transfer);
void transfer_perform(struct queue *queue, const struct transfer *transfer);

#endif
