/* The narrow formats, against their definitions. These need no CUDA. */
#include "frontend/emulate/machine/isa/halves.h"
#include "tests/support/test.h"

TEST(narrow_formats_have_their_published_extremes)
{
    CU_ASSERT_EQUAL(widen(0x7bff, format_of(TYPE_F16)), 65504);
    CU_ASSERT_EQUAL(widen(0x8001, format_of(TYPE_F16)), -0x1p-24);
    CU_ASSERT_EQUAL(widen(0x7f7f, format_of(TYPE_BF16)), 0x1.fep127);
    CU_ASSERT_EQUAL(widen(0x7e, format_of(TYPE_E4M3)), 448);
    CU_ASSERT_EQUAL(widen(0x7b, format_of(TYPE_E5M2)), 57344);
    CU_ASSERT_EQUAL(widen(0x7c, format_of(TYPE_E5M2)), INFINITY);
    CU_ASSERT(isnan(widen(0x7f, format_of(TYPE_E4M3))));
}

TEST(every_midpoint_rounds_to_its_even_neighbour)
{
    static const enum type types[] = {TYPE_E4M3, TYPE_E5M2, TYPE_F16, TYPE_BF16, TYPE_TF32};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct format format = format_of(types[i]);
        unsigned wrong = 0;
        for (uint64_t bits = 0; bits + 1 < format.overflow; bits++) {
            double low = widen(bits, format), middle = (low + widen(bits + 1, format)) / 2;
            wrong += narrow(low, format) != bits || narrow(middle, format) != bits + bits % 2 ||
                     narrow(nextafter(middle, 0), format) != bits ||
                     narrow(nextafter(middle, INFINITY), format) != bits + 1;
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

/* 1 + 2^-8 lies midway between two BF16 values, and a double cannot hold what tips it. */
TEST(a_sum_is_rounded_only_once)
{
    CU_ASSERT_EQUAL(narrow(add_to_odd(1 + 0x1p-8, 0x1p-100), format_of(TYPE_BF16)), 0x3f81);
    CU_ASSERT_EQUAL(narrow(add_to_odd(1 + 0x3p-8, -0x1p-100), format_of(TYPE_BF16)), 0x3f81);
}

TEST(floats_convert_to_and_from_16_bits_as_doubles_do)
{
    struct format f16 = format_of(TYPE_F16), bf16 = format_of(TYPE_BF16);
    unsigned wrong = 0;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        float value = float_of_half(bits | 0xabcd0000);
        wrong += isnan(value) ? !isnan(widen(bits, f16)) : bits_of_double(value) != bits_of_double(widen(bits, f16));
        /* Every midpoint of either format, and its neighbours. */
        for (uint32_t low = 0; low <= UINT16_MAX; low += 0x1000) {
            for (uint32_t step = 0; step < 3; step++) {
                value = float_of_bits((bits << 16 | low) + step - 1);
                wrong += half_of_float(value) != narrow(value, f16) || bf16_of_float(value) != narrow(value, bf16);
            }
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}
