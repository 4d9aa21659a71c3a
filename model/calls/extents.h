/* The memory that a library call passes over. */
#ifndef MODEL_CALLS_EXTENTS_H
#define MODEL_CALLS_EXTENTS_H

#include "common/extent.h"
#include "traces/library_call.h"

enum { MAX_CALL_SLICES = 8 };

struct extent tensor_extent(const struct call_tensor *tensor);

struct call_extents {
    struct extent items[MAX_CALL_SLICES * LIMIT_CALL_TENSORS];
    uint32_t count;
};

/* In the order that decides what stays in an L2 of `l2_bytes`. */
void call_extents(const struct library_call *call, double l2_bytes, struct call_extents *extents);

#endif
