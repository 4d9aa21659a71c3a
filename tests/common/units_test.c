/* Quantities, to and from text. */
#include "common/array.h"
#include "common/units.h"
#include "tests/support/test.h"

#include <string.h>

TEST(quantities_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        enum dimension dimension;
        double value;
    } cases[] = {
        {"50 MiB", DIMENSION_BYTES, 52428800},
        {"50MB", DIMENSION_BYTES, 52428800},
        {" 0.75 mb ", DIMENSION_BYTES, 786432},
        {"80GiB", DIMENSION_BYTES, 85899345920},
        {"128", DIMENSION_BYTES, 128},
        {"3.35TB/s", DIMENSION_BANDWIDTH, 3.35e12},
        {"900 gb/s", DIMENSION_BANDWIDTH, 9e11},
        {"1 GiB/s", DIMENSION_BANDWIDTH, 1073741824},
        {"1980 MHz", DIMENSION_FREQUENCY, 1.98e9},
        {"1.5ghz", DIMENSION_FREQUENCY, 1.5e9},
        {"5 \u00b5s", DIMENSION_TIME, 5000},
        {"24 cycles", DIMENSION_CYCLES, 24},
        {"1e3", DIMENSION_NONE, 1000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = 0;
        CU_ASSERT(parse_quantity(cases[i].text, cases[i].dimension, &value));
        CU_ASSERT_DOUBLE_EQUAL(value, cases[i].value, cases[i].value * 1e-12);
    }
}

TEST(doubtful_quantities_are_refused)
{
    double value;
    static const char *const sizes[] = {"",    "MiB", "50 MHz",    "50 MiB extra", "1,024",
                                        "nan", "inf", "1e308 TiB", "5 K M"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        CU_ASSERT_FALSE(parse_quantity(sizes[i], DIMENSION_BYTES, &value));
    CU_ASSERT_FALSE(parse_quantity("1980", DIMENSION_FREQUENCY, &value));
    CU_ASSERT_FALSE(parse_quantity("3352", DIMENSION_BANDWIDTH, &value));
    CU_ASSERT_FALSE(parse_quantity("21 Gb/s", DIMENSION_BANDWIDTH, &value));
    CU_ASSERT_FALSE(parse_quantity("21 Gbps", DIMENSION_BANDWIDTH, &value));
}

static bool duration_is(const char *text, double cycles, double ns)
{
    double read_cycles, read_ns;
    return parse_duration(text, &read_cycles, &read_ns) && read_cycles == cycles && read_ns == ns;
}

TEST(a_duration_keeps_cycles_and_time_apart)
{
    CU_ASSERT(duration_is("300", 300, 0));
    CU_ASSERT(duration_is("300 cycles", 300, 0));
    CU_ASSERT(duration_is("5 us", 0, 5000));
    CU_ASSERT(duration_is("130 cycles + 70 ns", 130, 70));
    CU_ASSERT(duration_is("70ns+130", 130, 70));
    double cycles, ns;
    CU_ASSERT_FALSE(parse_duration("130 cycles +", &cycles, &ns));
    CU_ASSERT_FALSE(parse_duration("130 cycles 70 ns", &cycles, &ns));
    CU_ASSERT_FALSE(parse_duration("3 MiB", &cycles, &ns));
}

static bool reads(struct short_text shown, const char *expected)
{
    return !strcmp(shown.text, expected);
}

TEST(quantities_are_printed_without_loss)
{
    CU_ASSERT(reads(format_quantity(228 * 1024, DIMENSION_BYTES), "228 KiB"));
    CU_ASSERT(reads(format_quantity(5632 * 1024, DIMENSION_BYTES), "5.5 MiB"));
    CU_ASSERT(reads(format_quantity(1048577, DIMENSION_BYTES), "1048577 B"));
    CU_ASSERT(reads(format_quantity(204.8e9, DIMENSION_BANDWIDTH), "204.8 GB/s"));
    CU_ASSERT(reads(format_plain(39.9), "39.9"));
    CU_ASSERT(reads(format_plain(85899345920123), "85899345920123"));
}

TEST(rounded_figures_carry_into_the_next_unit)
{
    CU_ASSERT(reads(format_time(39.9), "39.90 us"));
    CU_ASSERT(reads(format_time(999.99), "1.000 ms"));
    CU_ASSERT(reads(format_bytes(37748736), "37.7 MB"));
    CU_ASSERT(reads(format_bytes(32), "32 B"));
    CU_ASSERT(reads(format_count(10612800), "10,612,800"));
    CU_ASSERT(reads(format_count(999), "999"));
}
