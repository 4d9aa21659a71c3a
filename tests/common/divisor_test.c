#include "common/divisor.h"

#include "common/numbers.h"
#include "tests/support/test.h"

#include <stdbool.h>

/* A reciprocal errs first on either side of a multiple, and most at the largest one. */
static bool divides_exactly(uint32_t value, uint32_t amount)
{
    uint32_t multiple = amount - amount % value, largest = UINT32_MAX - UINT32_MAX % value;
    const uint32_t amounts[] = {0, amount, multiple, multiple - 1, largest, largest - 1, UINT32_MAX};
    bool is_exact = true;
    for (size_t i = 0; i < sizeof amounts / sizeof *amounts; i++)
        is_exact &= quotient_of(amounts[i], divisor_of(value)) == amounts[i] / value;
    return is_exact;
}

TEST(a_divisor_gives_the_quotient_of_a_division)
{
    unsigned wrong_count = !divides_exactly(1, 7) + !divides_exactly(UINT32_MAX, 7);
    for (uint64_t seed = 1; seed < 20000; seed++) {
        uint64_t bits = mix_bits(seed);
        wrong_count += !divides_exactly((uint32_t)max_u64(1, (uint32_t)bits >> seed % 32), (uint32_t)(bits >> 32));
    }
    CU_ASSERT_EQUAL(wrong_count, 0);
}
