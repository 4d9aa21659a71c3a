/* A stretch of device memory that something passes over without being replayed, such as a library call's tensor. */
#ifndef COMMON_EXTENT_H
#define COMMON_EXTENT_H

#include <stdbool.h>
#include <stdint.h>

/* It is dense if `pitch_bytes` is 0. Otherwise it has rows of `row_bytes` that start a pitch apart, one at `origin`.
 * The slices of one tensor have its first address as their origin. */
struct extent {
    uint64_t first, end; /* addresses; `first` is 0 where only the length is known */
    uint64_t origin, row_bytes, pitch_bytes;
    bool is_written;
};

/* The share of the addresses from first to end that its rows cover. */
static inline double extent_density(const struct extent *extent)
{
    return extent->pitch_bytes ? (double)extent->row_bytes / (double)extent->pitch_bytes : 1;
}

static inline double extent_bytes(const struct extent *extent)
{
    return (double)(extent->end - extent->first) * extent_density(extent);
}

/* The first address of a row at or after `address`, which may lie past the end. */
static inline uint64_t extent_next_address(const struct extent *extent, uint64_t address)
{
    uint64_t in_row = extent->pitch_bytes ? (address - extent->origin) % extent->pitch_bytes : 0;
    return in_row < extent->row_bytes || !in_row ? address : address - in_row + extent->pitch_bytes;
}

static inline bool extent_holds(const struct extent *extent, uint64_t address)
{
    return address >= extent->first && address < extent->end && extent_next_address(extent, address) == address;
}

#endif
