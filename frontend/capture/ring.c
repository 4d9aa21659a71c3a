/* The host's side of the rings. */
#include "frontend/capture/ring.h"

#include <stdatomic.h>
#include <string.h>

static void *field_of(const struct rings *rings, uint32_t ring, uint64_t offset)
{
    return rings->memory + (uint64_t)ring * ring_stride_bytes(&rings->layout) + offset;
}

void rings_reset(struct rings *rings)
{
    memset(rings->memory, 0, ring_memory_bytes(&rings->layout));
    for (uint32_t ring = 0; ring <= rings->layout.count; ring++)
        ring_release(rings, ring, 0);
}

uint64_t ring_position(const struct rings *rings, uint32_t ring)
{
    _Atomic uint64_t *position = field_of(rings, ring, RING_READ_OFFSET);
    return atomic_load(position);
}

uint8_t *ring_record(const struct rings *rings, uint32_t ring, uint64_t position)
{
    return field_of(rings, ring, RING_DATA_OFFSET + (position & (rings->layout.bytes - 1)));
}

void ring_release(struct rings *rings, uint32_t ring, uint64_t position)
{
    _Atomic uint64_t *read = field_of(rings, ring, RING_READ_OFFSET);
    _Atomic uint32_t *limit = field_of(rings, ring, RING_LIMIT_OFFSET);
    atomic_store(read, position);
    atomic_store(limit, (uint32_t)(position + rings->layout.bytes - MAX_RECORD_BYTES));
}
