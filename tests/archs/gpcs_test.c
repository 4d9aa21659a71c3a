#include "archs/gpcs.h"
#include "tests/sim/simulate.h"

static struct gpc_layout layout_with(const char *settings)
{
    struct arch arch = arch_for((struct setup){.settings = settings});
    return gpc_layout_of(&arch);
}

TEST(each_built_in_gpu_lists_its_own_gpcs)
{
    struct card_list list = {0};
    struct error error;
    CU_ASSERT_FATAL(card_list_load("all", &list, &error));
    for (size_t i = 0; i < list.cards.count; i++) {
        const struct arch_sm *sm = &list.cards.items[i].arch.sm;
        uint64_t sum = 0;
        for (uint32_t gpc = 0; gpc < sm->gpc_sizes.count; gpc++)
            sum += sm->gpc_sizes.items[gpc];
        CU_ASSERT_EQUAL(sum, sm->count);
    }
    card_list_free(&list);
}

TEST(any_other_count_is_spread_evenly_over_gpcs_and_partitions)
{
    struct arch arch = arch_for((struct setup){0});
    for (arch.sm.count = 1; arch.sm.count <= 1024; arch.sm.count += 1 + (arch.sm.count == 131)) {
        struct gpc_layout layout = gpc_layout_of(&arch);
        uint32_t largest = largest_gpc_size(&layout);
        int sides[2] = {0};
        CU_ASSERT(largest <= 18 && layout.gpc_count == (arch.sm.count + 17) / 18);
        for (uint32_t gpc = 0; gpc < layout.gpc_count; gpc++) {
            CU_ASSERT(gpc_size(&layout, gpc) + SMS_PER_TPC >= largest);
            for (uint32_t place = 0; place < gpc_size(&layout, gpc); place++)
                sides[gpc_partition(&layout, 2, gpc, place)]++;
        }
        CU_ASSERT_EQUAL(sides[0] + sides[1], (int)arch.sm.count);
        CU_ASSERT(abs(sides[0] - sides[1]) <= 2 * SMS_PER_TPC);
    }
}

TEST(a_config_keeps_the_gpcs_that_it_gives)
{
    struct gpc_layout listed = layout_with("sm.count=40;sm.gpc_sizes=30,7,3"), one = layout_with("sm.gpc_sizes=16");
    CU_ASSERT(listed.gpc_count == 3 && gpc_size(&listed, 0) == 30 && gpc_size(&listed, 2) == 3);
    CU_ASSERT_EQUAL(resident_clusters(&listed, 4, 1), 7 + 1);
    CU_ASSERT(one.gpc_count == 9 && gpc_size(&one, 7) == 16 && gpc_size(&one, 8) == 4);
}
