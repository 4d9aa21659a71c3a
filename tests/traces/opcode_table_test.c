/* What the tables say, against NVIDIA's lists of instructions and of compute capabilities. */
#include "common/target.h"
#include "tests/support/test.h"
#include "traces/mnemonic.h"
#include "traces/opcode_table.h"

TEST(an_opcode_matches_whole_and_not_by_its_start)
{
    CU_ASSERT_EQUAL(opcode_of("LD.E").space, SPACE_GENERIC);
    CU_ASSERT_EQUAL(opcode_of("LDG.E").space, SPACE_GLOBAL);
    CU_ASSERT_EQUAL(opcode_of("LDGSTS.E").class, CLASS_ASYNC_COPY);
    CU_ASSERT_FALSE(opcode_of("LDGS").is_known);
    CU_ASSERT_FALSE(opcode_of("FSWZADD RRO").is_known);
    CU_ASSERT_FALSE(opcode_of("").is_known);
}

TEST(only_the_first_modifier_chooses_a_variant)
{
    CU_ASSERT_EQUAL(opcode_of("UBLKCP.G.S").class, CLASS_BULK_STORE);
    CU_ASSERT_EQUAL(opcode_of("UBLKCP.S.G").class, CLASS_BULK_LOAD);
}

TEST(a_modifier_may_span_several_parts)
{
    CU_ASSERT_TRUE(mnemonic_has_modifier("LDG.E.STRONG.GPU", "MMIO STRONG.GPU"));
    CU_ASSERT_FALSE(mnemonic_has_modifier("LDG.E.STRONG.SM", "MMIO STRONG.GPU"));
    CU_ASSERT_FALSE(mnemonic_has_modifier("LDG.E.LTC128B", "128 LDG"));
}

TEST(every_mma_is_work_that_no_waiting_loop_does)
{
    static const char *const names[] = {"HMMA", "IMMA", "DMMA", "BMMA", "QMMA", "HGMMA", "IGMMA", "BGMMA", "QGMMA"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        CU_ASSERT_TRUE(opcode_info_of(names[i])->flags & OPCODE_DOES_WORK);
}

TEST(a_target_without_a_row_is_like_the_one_before_it)
{
    CU_ASSERT_TRUE(target_has(88, TARGET_RESERVES_SHARED));
    CU_ASSERT_FALSE(target_has(88, TARGET_CLUSTERS));
    CU_ASSERT_FALSE(target_has(72, TARGET_EMULATED));
    CU_ASSERT_TRUE(target_is_known(72));
    CU_ASSERT_FALSE(target_is_known(999));
    CU_ASSERT_EQUAL(target_nearest_emulated(88), 87);
    CU_ASSERT_EQUAL(target_nearest_emulated(35), 75);
}
