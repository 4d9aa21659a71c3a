/* Four small counters in one 32-bit word, a byte each, which are worked on at once. Each must be below 128, so that the
 * top bit of its byte is free to catch a borrow. */
#ifndef COMMON_PACKED_BYTES_H
#define COMMON_PACKED_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#define BYTE_TOPS 0x80808080U

static inline uint32_t bytes_all(uint32_t value)
{
    return value * 0x01010101U;
}

/* 1 in each byte where `a` is less than `b`, and 0 in the others. */
static inline uint32_t bytes_less(uint32_t a, uint32_t b)
{
    return (~((a | BYTE_TOPS) - b) & BYTE_TOPS) >> 7;
}

/* Each byte of `a` minus that of `b`, but at least 0. */
static inline uint32_t bytes_subtract_to_zero(uint32_t a, uint32_t b)
{
    uint32_t differences = (a | BYTE_TOPS) - b;
    return differences & ((differences & BYTE_TOPS) >> 7) * 0x7f;
}

static inline bool bytes_any_greater(uint32_t a, uint32_t b)
{
    return (a + bytes_all(0x7f) - b) & BYTE_TOPS;
}

static inline uint32_t bytes_largest(uint32_t bytes)
{
    uint32_t largest = 0;
    for (; bytes; bytes >>= 8)
        largest = (uint8_t)bytes > largest ? (uint8_t)bytes : largest;
    return largest;
}

/* A bit for each byte that is not 0. Here a byte may have any value. */
static inline uint8_t bytes_nonzero_bits(uint32_t bytes)
{
    uint32_t tops = (bytes | ((bytes & ~BYTE_TOPS) + ~BYTE_TOPS)) & BYTE_TOPS;
    return (uint8_t)(tops * 0x204081U >> 28); /* the product has those four bits side by side at its top */
}

/* 0xff in each byte whose bit is set, of the four lowest. */
static inline uint32_t bytes_from_bits(uint8_t bits)
{
    return (bits * 0x204081U & bytes_all(1)) * 0xff; /* each bit moves to the foot of its byte, and then fills it */
}

#endif
