#include "tests/frontend/capture/played_kernel.h"
#include "tests/support/test.h"

#include <string.h>

#define SEND(...) played_send(&played, (struct played_record){__VA_ARGS__})
#define ARRAY_BASE UINT64_C(0x7f0000001000)

static struct played_kernel played;
static struct replayed_warp warp;
static struct error error;

static const char looping[] = "LDC R1, c[0x0][0x28]\n"
                              "LDG.E R0, desc[UR4][R2.64+0x10]\n"
                              "IADD3 R2, R2, 0x80, RZ\n"
                              "@P0 BRA 0x10\n"
                              "EXIT\n";

static bool path_is(const uint32_t *instructions, size_t count)
{
    bool is_same = warp.count == count;
    for (size_t i = 0; is_same && i < count; i++)
        is_same = warp.steps[i].instruction == instructions[i];
    return is_same;
}

#define PATH_IS(...) path_is((uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

TEST(warps_that_share_a_ring_keep_their_addresses_as_it_wraps)
{
    enum { WARPS = 4, TURNS = 50 };
    played_begin(&played, looping, WARPS);
    for (uint32_t w = 0; w < WARPS; w++)
        SEND(.at = 0, .warp = w);
    for (uint32_t turn = 0; turn < TURNS; turn++)
        for (uint32_t w = 0; w < WARPS; w++)
            SEND(.at = 1, .warp = w, .address = ARRAY_BASE + w * MIB + turn * 128, .stride = 4);
    for (uint32_t w = 0; w < WARPS; w++)
        SEND(.at = 4, .warp = w);
    CU_ASSERT_FATAL(played_finish(&played, 2, &warp, &error));
    CU_ASSERT_EQUAL(warp.count, 2 + 3 * TURNS);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        CU_ASSERT_EQUAL(warp.steps[1 + 3 * turn].first_address, ARRAY_BASE + 2 * MIB + turn * 128 + 0x10);
        CU_ASSERT_EQUAL(warp.steps[1 + 3 * turn].last_address, warp.steps[1 + 3 * turn].first_address + 31 * 4);
    }
}

TEST(a_warp_ends_when_its_last_lanes_do)
{
    played_begin(&played, looping, 1);
    SEND(.at = 0);
    SEND(.at = 1, .address = ARRAY_BASE);
    SEND(.at = 4, .active_mask = 0xffff);
    SEND(.at = 1, .active_mask = 0xffff0000, .address = ARRAY_BASE);
    SEND(.at = 4, .active_mask = 0xffff0000);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(PATH_IS(0, 1, 2, 3, 4, 1, 2, 3, 4));
    CU_ASSERT(warp.steps[4].active_mask == 0xffff && warp.steps[8].active_mask == 0xffff0000);
}

TEST(blocks_outside_the_sample_are_passed_over)
{
    played_begin(&played, looping, 2);
    for (uint32_t w = 4; w-- > 0;) {
        SEND(.at = 0, .warp = w);
        SEND(.at = 1, .warp = w, .address = ARRAY_BASE + w * MIB);
        SEND(.at = 4, .warp = w);
    }
    CU_ASSERT_FATAL(played_finish(&played, 1, &warp, &error));
    CU_ASSERT(PATH_IS(0, 1, 2, 3, 4) && warp.steps[1].first_address == ARRAY_BASE + MIB + 0x10);
}

TEST(a_launch_with_an_unfinished_warp_is_refused)
{
    played_begin(&played, looping, 1);
    SEND(.at = 0);
    CU_ASSERT(!played_finish(&played, 0, &warp, &error) && strstr(error.message, "warp"));
}

TEST(an_indirect_branch_counts_once_for_each_target)
{
    played_begin(&played, "BRX R4 -0x10\nEXIT\nEXIT\nEXIT\n", 1);
    SEND(.at = 0);
    SEND(.at = 3, .active_mask = 0x1);
    SEND(.at = 1, .active_mask = 0x6);
    SEND(.at = 2, .active_mask = ~0x7U);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(PATH_IS(0, 3, 0, 1, 0, 2));
}

/* cuBLAS starts some mbarriers in phase 1. The count is stored negated, from bit 1. */
TEST(an_mbarrier_keeps_its_arrivals_and_first_phase)
{
    played_begin(&played, "SYNCS.EXCH.64 URZ, [UR5], UR8\nEXIT\n", 1);
    SEND(.at = 0, .address = 0x480, .scalars = {(0x100000 - 4) << 1, 1U << 31 | (0x100000 - 4) << 11});
    SEND(.at = 1);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(warp.steps[0].values[MBARRIER_ARRIVALS] == 4 && warp.steps[0].values[MBARRIER_FIRST_PHASE] == 1);
}

static const char mbarrier_wait[] = "LDC R1, c[0x0][0x28]\n"
                                    "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR5], R2\n"
                                    "@!P0 BRA 0x40\n"
                                    "EXIT\n"
                                    "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR5], R2\n"
                                    "@!P0 BRA 0x40\n"
                                    "BRA 0x30\n";

TEST(an_mbarrier_wait_is_stored_alike_however_long_it_took)
{
    for (uint32_t failures = 0; failures < 5; failures++) {
        played_begin(&played, mbarrier_wait, 1);
        SEND(.at = 0);
        for (uint32_t look = 0; look <= failures; look++)
            SEND(.at = look ? 4 : 1, .address = 0x480, .scalars = {1U << 31, look == failures ? ALL_LANES : 0});
        if (failures)
            SEND(.at = 6);
        SEND(.at = 3);
        CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
        CU_ASSERT(PATH_IS(0, 1, 2, 3));
        CU_ASSERT(warp.steps[1].values[MBARRIER_PARITY] == 1 && warp.steps[1].values[MBARRIER_PASSED] == 1);
    }
}

static const char semaphore[] = "LDC R1, c[0x0][0x28]\n"
                                "LDG.E.STRONG.GPU R5, desc[UR4][R2.64]\n"
                                "ISETP.NE.AND P0, PT, R5, R7, PT\n"
                                "@P0 BRA 0x10\n"
                                "STG.E.STRONG.GPU desc[UR4][R2.64], R8\n"
                                "EXIT\n";

TEST(a_polling_loop_keeps_its_last_turn_and_the_writes_that_it_awaited)
{
    played_begin(&played, semaphore, 3);
    for (uint32_t w = 0; w < 3; w++)
        SEND(.at = 0, .warp = w);
    for (uint32_t owner = 0; owner < 3; owner++) {
        for (uint32_t w = owner; w < 3; w++)
            SEND(.at = 1, .warp = w, .active_mask = 1, .address = ARRAY_BASE);
        SEND(.at = 4, .warp = owner, .active_mask = 1, .address = ARRAY_BASE);
        SEND(.at = 5, .warp = owner);
    }
    CU_ASSERT_FATAL(played_finish(&played, 2, &warp, &error));
    CU_ASSERT(PATH_IS(0, 1, 2, 3, 4, 5));
    CU_ASSERT_EQUAL(warp.steps[1].values[POLL_AWAITED_WRITES], 2);
}

static const char early_look[] = "LDC R1, c[0x0][0x28]\n"
                                 "BRA !P2, 0x70\n"
                                 "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ\n"
                                 "SYNCS.PHASECHK.TRANS64.TRYWAIT P2, [UR6], R4\n"
                                 "HGMMA.64x128x16.F32.BF16 R24, gdesc[UR16], R24\n"
                                 "@P0 BRA 0x10\n"
                                 "EXIT\n"
                                 "SYNCS.PHASECHK.TRANS64.TRYWAIT P2, [UR7], R4\n"
                                 "@P2 BRA 0x20\n"
                                 "BRA 0x70\n";

TEST(a_look_ahead_is_folded_with_the_detour_of_the_next_turn)
{
    played_begin(&played, early_look, 1);
    SEND(.at = 0);
    for (int turn = 0; turn < 2; turn++) {
        SEND(.at = 1);
        if (turn)
            SEND(.at = 7, .address = 0x480, .scalars = {0, ALL_LANES});
        SEND(.at = 2, .address = 0x488);
        SEND(.at = 3, .address = 0x480);
    }
    SEND(.at = 6);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(PATH_IS(0, 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6));
    CU_ASSERT(warp.steps[3].values[MBARRIER_PASSED] == 1 && warp.steps[8].values[MBARRIER_PASSED] == 0);
}

TEST(a_warpsync_that_blocked_lanes_issues_again)
{
    for (uint32_t groups = 1; groups <= 2; groups++) {
        played_begin(&played, "@P0 BRA 0x10\nWARPSYNC.ALL\nEXIT\n", 1);
        SEND(.at = 0);
        for (uint32_t group = 0; group < groups; group++)
            SEND(.at = 1, .active_mask = groups == 1 ? ALL_LANES : 0xffffU << 16 * group);
        SEND(.at = 2);
        CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
        CU_ASSERT(groups == 1 ? PATH_IS(0, 1, 2) : PATH_IS(0, 1, 1, 1, 2));
    }
}

/* An H100 counts 2 n + 1 instructions for n groups. */
TEST(a_collective_runs_once_for_all_the_groups_that_meet)
{
    played_begin(&played,
                 "@P0 BRA 0x10\nWARPSYNC.COLLECTIVE R15, 0x40\nSHFL.BFLY P6, R4, R3, R2, R1\nENDCOLLECTIVE\nEXIT\n", 1);
    SEND(.at = 0);
    for (uint32_t group = 0; group < 4; group++)
        SEND(.at = 1, .active_mask = 0xffU << 8 * group, .scalars = {ALL_LANES});
    SEND(.at = 4);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(warp.count == 2 + 2 * 4 + 1 && warp.steps[8].instruction == 2 && warp.steps[8].active_mask == ALL_LANES);
}

TEST(a_bsync_issues_again_only_on_a_restored_barrier)
{
    played_begin(&played, "BSSY B6, 0x30\nBMOV.32 B6, R16\nBSYNC B6\nBSSY B6, 0x50\nBSYNC B6\nEXIT\n", 1);
    SEND(.at = 0);
    SEND(.at = 3);
    SEND(.at = 5);
    CU_ASSERT_FATAL(played_finish(&played, 0, &warp, &error));
    CU_ASSERT(PATH_IS(0, 1, 2, 2, 3, 4, 5));
}
