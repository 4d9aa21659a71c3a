/* Consecutive words lie in consecutive banks, and each bank serves one word in a pass. So an access needs as many
 * passes as the most different words that its lanes want from one bank. With 32 banks, lanes that read floats at a
 * stride of 1 need one pass, at a stride of 2 two, and at a stride of 32 all 32. */
#include "decode/bank_conflicts.h"

#include "common/bits.h"
#include "decode/sectors.h"

enum { MAX_BANKS = 64 };

/* The passes for the lanes of `group`. Lanes that want the same word get it at once, as a broadcast, unless
 * `serializes`. For a wide access, neighbouring banks count as one with a wider word. */
static unsigned group_passes(const struct lanes *lanes, uint32_t group, bool serializes)
{
    unsigned word_bytes = (unsigned)max_u64(lanes->access_bytes, WORD_BYTES);
    unsigned word_shift = lowest_bit(word_bytes); /* shifting by it divides by the size of a word */
    unsigned banks = (unsigned)max_u64(1, lanes->banks * WORD_BYTES >> word_shift);
    uint8_t depths[MAX_BANKS] = {0};       /* how many words each bank has to serve */
    uint32_t words[MAX_BANKS][WARP_LANES]; /* and which */
    unsigned passes = 0;
    FOR_EACH_BIT (lane, group) {
        uint32_t word = (uint32_t)(lanes->bytes[lane] >> word_shift);
        unsigned bank = is_one_bit(banks) ? word & (banks - 1) : word % banks;
        /* Look for the word among those that its bank serves already. If it is new, the bank has one more. */
        unsigned depth = serializes ? depths[bank] : 0;
        while (depth < depths[bank] && words[bank][depth] != word)
            depth++;
        if (depth == depths[bank])
            words[bank][depths[bank]++] = word;
        passes = depth >= passes ? depth + 1 : passes;
    }
    return passes;
}

/* Whether each lane has the same address as the lane whose number differs in the bit `distance`. */
static bool pairs_with(const struct lanes *lanes, unsigned distance)
{
    FOR_EACH_BIT (lane, lanes->mask) {
        uint64_t partner = lane ^ distance;
        if (lanes->mask >> partner & 1 && lanes->bytes[lane] != lanes->bytes[partner])
            return false;
    }
    return true;
}

/* A pass moves 128 bytes, so an access of 8 or 16 bytes for each lane goes through in groups of 16 or 8 lanes, even
 * where a group is empty. A shared load whose lanes come in equal pairs takes two groups at once. */
void count_bank_passes(struct coalesced *coalesced, const struct lanes *lanes, enum access_kind kind)
{
    unsigned group_lanes = (unsigned)min_u64(WARP_LANES, LINE_BYTES / lanes->access_bytes);
    /* An ldmatrix takes an address from eight lanes for each matrix, and its `access_bytes` counts the matrices. */
    unsigned lane_count = kind == ACCESS_MATRIX ? 8U * coalesced->key.access_bytes : WARP_LANES;
    /* Lanes that each have a line of their own share no word, which spares the search for it. */
    bool serializes = kind == ACCESS_SHARED_ATOMIC || coalesced->line_count == count_bits(lanes->mask);
    if (group_lanes < WARP_LANES && kind == ACCESS_SHARED_LOAD && (pairs_with(lanes, 1) || pairs_with(lanes, 2)))
        group_lanes *= 2;
    for (unsigned first = 0; first < lane_count; first += group_lanes) {
        uint32_t group = lanes->mask & (uint32_t)((bit_of(group_lanes) - 1) << first);
        coalesced->passes += (uint16_t)(group ? group_passes(lanes, group, serializes) : 1);
        coalesced->ideal_passes++;
    }
}
