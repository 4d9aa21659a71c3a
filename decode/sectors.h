/* The pieces in which memory is moved: a line is four sectors, and a sector is eight words. */
#ifndef DECODE_SECTORS_H
#define DECODE_SECTORS_H

#include "common/divisor.h"
#include "common/packed_bytes.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, LINE_SECTORS = 4, ALL_SECTORS = 15, WORD_BYTES = 4 };

/* The words of a line that `bytes` from `offset_bytes` touch; they must end within it. */
static inline uint32_t words_of_range(uint32_t offset_bytes, uint32_t bytes)
{
    uint32_t end_word = (offset_bytes + bytes + WORD_BYTES - 1) / WORD_BYTES;
    return (uint32_t)((UINT64_C(1) << end_word) - (UINT64_C(1) << (offset_bytes / WORD_BYTES)));
}

/* A bit for each sector that has any of the words. */
static inline uint8_t sectors_touched(uint32_t words)
{
    return bytes_nonzero_bits(words);
}

/* A bit for each sector that has all of the words. */
static inline uint8_t sectors_covered(uint32_t words)
{
    return ALL_SECTORS & ~sectors_touched(~words);
}

/* The sectors that come along when memory is read in aligned pieces of `bytes`. */
static inline uint8_t widen_sectors(uint8_t sectors, uint64_t bytes)
{
    if (bytes <= SECTOR_BYTES || !sectors)
        return sectors;
    return bytes >= LINE_BYTES ? ALL_SECTORS : (uint8_t)((sectors & 3 ? 3 : 0) | (sectors & 12 ? 12 : 0));
}

/* A bit for each word of those sectors. */
static inline uint32_t words_of_sectors(uint8_t sectors)
{
    return bytes_from_bits(sectors);
}

#define NO_LINE UINT32_MAX

/* Line numbers have 32 bits. Higher address bits are folded in, so far-apart buffers stay apart. */
static inline uint32_t line_number(uint64_t address)
{
    uint32_t number = (uint32_t)(address / LINE_BYTES) + ((uint32_t)(address >> 39) * GOLDEN_RATIO_BITS & 0xfff00000U);
    return number == NO_LINE ? 0 : number;
}

#endif
