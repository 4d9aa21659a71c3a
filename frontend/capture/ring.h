/* The rings in host memory through which probes send records.
 *
 * A warp always uses the same ring, so its records stay in order, and few warps share one, so no atomic is contended.
 * A ring's cursor is in device memory: its high word is the next free position, and its low word a copy of the limit
 * that the host raises as it reads. A probe whose position is past the limit waits, which bounds the memory.
 *
 * Writes over the host link may arrive in any order. So every store of a record holds a word that is not 0, and the
 * host clears what it has read. A record that starts near a ring's end runs on into spare room behind it.
 *
 * One more ring takes a second copy of each signalling write's record. Its position is the clock that polls read. */
#ifndef FRONTEND_CAPTURE_RING_H
#define FRONTEND_CAPTURE_RING_H

#include <stdint.h>

enum { RECORD_UNIT_BYTES = 16, MAX_RECORD_BYTES = 576 };
enum { RING_CURSOR_STRIDE = 128, RING_LIMIT_OFFSET = 0, RING_READ_OFFSET = 64, RING_DATA_OFFSET = 128 };

/* After the header come units of {mark, three scalars}, then of {mark, unused, 8 bytes of a tensor map}, then for each
 * address set a word or a pair for each lane, with its top bit set. Only the header is written if no lane executes. */
struct record_header {
    uint32_t site_number; /* from 1 */
    uint32_t warp;        /* in the grid */
    uint32_t active_mask, executing_mask;
};

enum { SCALARS_PER_UNIT = 3, MAP_BYTES_PER_UNIT = 8 };

struct ring_layout {
    uint32_t count, bytes;    /* powers of two. The signal ring's number is `count` */
    uint64_t cursors_address; /* as the GPU sees them; zero at first */
    uint64_t rings_address;
};

static inline uint32_t ring_stride_bytes(const struct ring_layout *layout)
{
    return RING_DATA_OFFSET + layout->bytes + MAX_RECORD_BYTES;
}

static inline uint64_t ring_memory_bytes(const struct ring_layout *layout)
{
    return (layout->count + UINT64_C(1)) * ring_stride_bytes(layout);
}

static inline uint64_t ring_cursors_bytes(const struct ring_layout *layout)
{
    return (layout->count + UINT64_C(1)) * RING_CURSOR_STRIDE;
}

/* The host's side. */
struct rings {
    struct ring_layout layout;
    uint8_t *memory;
};

/* Prepares `memory` for use. */
void rings_reset(struct rings *rings);

/* How many bytes have been read since the reset. Any thread may ask. */
uint64_t ring_position(const struct rings *rings, uint32_t ring);
uint8_t *ring_record(const struct rings *rings, uint32_t ring, uint64_t position);

/* Gives the room before `position`, which must have been cleared, back to the probes. */
void ring_release(struct rings *rings, uint32_t ring, uint64_t position);

#endif
