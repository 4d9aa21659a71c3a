/* Each trick against the plain loop over bytes. */
#include "common/numbers.h"
#include "common/packed_bytes.h"
#include "tests/support/test.h"

static bool agrees_with_loop(uint32_t any, uint32_t a, uint32_t b)
{
    uint32_t less = 0, difference = 0, largest = 0, nonzero = 0, filled = 0;
    bool is_greater = false;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t x = a >> shift & 0xff, y = b >> shift & 0xff, is_set = (any >> shift & 0xff) != 0;
        less |= (uint32_t)(x < y) << shift;
        difference |= (x > y ? x - y : 0) << shift;
        is_greater |= x > y;
        largest = x > largest ? x : largest;
        nonzero |= is_set << shift / 8;
        filled |= is_set * 0xff << shift;
    }
    return bytes_less(a, b) == less && bytes_subtract_to_zero(a, b) == difference &&
           bytes_any_greater(a, b) == is_greater && bytes_largest(a) == largest && bytes_nonzero_bits(any) == nonzero &&
           bytes_from_bits((uint8_t)nonzero) == filled;
}

TEST(packed_bytes_act_as_four_separate_bytes)
{
    /* Sparse masks make equal bytes and zeros common. */
    static const uint32_t masks[] = {0xffffffff, 0x81818181, 0x03030303, 0xff00ff00};
    bool all_agree = true;
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t bits = mix_bits(i);
        uint32_t a = (uint32_t)bits & masks[i % 4], b = (uint32_t)(bits >> 32) & masks[i % 4];
        all_agree &= agrees_with_loop(a, a & ~BYTE_TOPS, b & ~BYTE_TOPS);
    }
    CU_ASSERT(all_agree);
}
