/* Occupancy against answers worked out from the CUDA Programming Guide's limits. tests/e2e/occupancy.sh compares it
 * with the toolkit's own calculator. */
#include "archs/card.h"
#include "archs/occupancy.h"
#include "common/counters.h"
#include "common/numbers.h"
#include "tests/support/test.h"

#include <string.h>

static bool place(const char *gpu, struct block_demand demand, int carveout_percent, struct occupancy *occupancy,
                  struct error *error)
{
    struct arch arch;
    return arch_load(gpu, &arch, error) && occupancy_of(&arch, demand, carveout_percent, occupancy, error);
}

static struct occupancy on(const char *gpu, struct block_demand demand, int carveout_percent)
{
    struct occupancy occupancy = {0};
    struct error error;
    CU_ASSERT(place(gpu, demand, carveout_percent, &occupancy, &error));
    return occupancy;
}

TEST(slots_limit_light_blocks)
{
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){256, 32, 0, 0}, -1).blocks_per_sm, 2048 / 256);
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){1, 16, 0, 0}, -1).blocks_per_sm, 32);
    CU_ASSERT_EQUAL(on("rtx3090", (struct block_demand){1024, 16, 0, 0}, -1).blocks_per_sm, 1536 / 1024);
    CU_ASSERT_EQUAL(on("t4", (struct block_demand){33, 0, 0, 0}, -1).blocks_per_sm, 16);
}

/* 33 registers round up to 40: 1280 a warp, 12 warps in each quarter of the file, so 48 and not 51. */
TEST(registers_are_counted_by_quarter)
{
    struct occupancy occupancy = on("h100", (struct block_demand){96, 33, 0, 0}, -1);
    CU_ASSERT_EQUAL(occupancy.registers_per_warp, 1280);
    CU_ASSERT_EQUAL(occupancy.blocks_per_sm, 48 / 3);
}

/* An H200's runtime gave 21, 12 and 4 blocks. Before Hopper, the toolkit's calculator counts no barriers. */
TEST(hopper_shares_64_barriers_among_its_blocks)
{
    CU_ASSERT_EQUAL(on("h200", (struct block_demand){32, 16, 0, 3}, -1).blocks_per_sm, 21);
    CU_ASSERT_EQUAL(on("h200", (struct block_demand){32, 16, 0, 5}, -1).blocks_per_sm, 12);
    CU_ASSERT_EQUAL(on("h200", (struct block_demand){32, 16, 0, 16}, -1).blocks_per_sm, 4);
    CU_ASSERT_EQUAL(on("a100", (struct block_demand){32, 16, 0, 16}, -1).blocks_per_sm, 32);
}

TEST(the_reserved_kibibyte_counts)
{
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){128, 32, 113 * KIB, 0}, -1).blocks_per_sm, 2);
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){128, 32, 113 * KIB + 1, 0}, -1).blocks_per_sm, 1);
    CU_ASSERT_EQUAL(on("t4", (struct block_demand){128, 32, 32 * KIB, 0}, -1).blocks_per_sm, 2);
}

TEST(the_carveout_is_the_one_that_the_driver_picks)
{
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){256, 32, 0, 0}, -1).carveout_bytes, 32 * KIB);
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){256, 32, 4 * KIB, 0}, -1).carveout_bytes, 100 * KIB);
    struct occupancy wished = on("h100", (struct block_demand){256, 32, 40 * KIB, 0}, 0);
    CU_ASSERT(wished.carveout_bytes == 64 * KIB && wished.blocks_per_sm == 1);
    CU_ASSERT_EQUAL(on("h100", (struct block_demand){256, 32, 0, 0}, 50).carveout_bytes, 132 * KIB);
}

/* Nsight Compute gave 20 blocks in 100 KiB for such a kernel on the H100. */
TEST(the_shared_limit_counts_within_the_carveout)
{
    struct arch arch;
    struct error error;
    double counters[COUNTER_COUNT];
    struct occupancy occupancy = on("h100", (struct block_demand){256, 32, 4 * KIB, 0}, -1);
    CU_ASSERT_FATAL(arch_load("h100", &arch, &error));
    occupancy_counters(&arch, &occupancy, 1, counters);
    CU_ASSERT_EQUAL(counters[COUNTER_LIMIT_SHARED], 20);
}

static bool is_refused_for(const char *gpu, struct block_demand demand, const char *resource)
{
    struct occupancy occupancy;
    struct error error;
    return !place(gpu, demand, -1, &occupancy, &error) && strstr(error.message, resource);
}

TEST(a_block_that_cannot_fit_names_the_resource)
{
    CU_ASSERT(is_refused_for("l4", (struct block_demand){128, 32, 99 * KIB + 1, 0}, "shared memory"));
    CU_ASSERT(is_refused_for("h100", (struct block_demand){1024, 65, 0, 0}, "registers"));
    CU_ASSERT(is_refused_for("h100", (struct block_demand){1025, 16, 0, 0}, "threads"));
    CU_ASSERT(is_refused_for("h100", (struct block_demand){0, 16, 0, 0}, "threads"));
}
