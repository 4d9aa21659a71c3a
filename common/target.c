#include "common/target.h"

#include "common/array.h"

/* Each generation has the features of the one before it. */
enum {
    VOLTA = TARGET_CARVEOUT_PERCENTAGES,
    TURING = VOLTA | TARGET_EMULATED,
    AMPERE = TURING | TARGET_RESERVES_SHARED,
    HOPPER = AMPERE | TARGET_CLUSTERS | TARGET_RESERVE_COMES_FIRST | TARGET_SPECIFIC_VARIANT,
};

/* Oldest first. */
static const struct target targets[] = {
    {20, .accelsim_sm = 35},
    {50, .accelsim_sm = 60},
    {61, .accelsim_sm = 61},
    {70, .accelsim_sm = 70, VOLTA},
    {75, .accelsim_sm = 75, TURING, ENCODING_SM75, BANK_LAYOUT_SM75, .mma_step_bits = 128, .mma_kept_bits = 24},
    {80, .accelsim_sm = 80, AMPERE, ENCODING_SM80, BANK_LAYOUT_SM75, .mma_step_bits = 128, .mma_kept_bits = 24},
    {86, .accelsim_sm = 86, AMPERE, ENCODING_SM80, BANK_LAYOUT_SM75, .mma_step_bits = 128, .mma_kept_bits = 24},
    {87, .accelsim_sm = 86, AMPERE, ENCODING_SM80, BANK_LAYOUT_SM75, .mma_step_bits = 128, .mma_kept_bits = 24},
    {89, .accelsim_sm = 86, AMPERE, ENCODING_SM80, BANK_LAYOUT_SM75, .mma_step_bits = 128, .mma_kept_bits = 24},
    {90, .accelsim_sm = 80, HOPPER | TARGET_MMA_NEEDS_TWO_WARPS, ENCODING_SM90, BANK_LAYOUT_SM90, .mma_step_bits = 256,
     .mma_kept_bits = 25},
};

const struct target *target_of(uint32_t sm)
{
    const struct target *target = &targets[COUNT_OF(targets) - 1];
    while (target > targets && target->sm > sm)
        target--;
    return target;
}

bool target_is_known(uint32_t sm)
{
    return sm <= targets[COUNT_OF(targets) - 1].sm;
}

uint32_t target_nearest_emulated(uint32_t sm)
{
    uint32_t nearest = 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (targets[i].features & TARGET_EMULATED && (!nearest || targets[i].sm <= sm))
            nearest = targets[i].sm;
    return nearest;
}
