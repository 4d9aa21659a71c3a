#include "model/waves.h"

#include "archs/bounds.h"

#include <math.h>

static double wave_us(const struct constants *constants, const struct waves *waves, double blocks, double gap_us)
{
    if (blocks <= 1)
        return blocks * fmax(waves->busy_us, waves->alone_us) + gap_us;
    return overlapped(blocks * waves->busy_us, waves->alone_us + gap_us, constants->wave_overlap_loss);
}

double waves_us(const struct constants *constants, const struct waves *waves)
{
    double earlier_waves = ceil(waves->blocks / waves->resident_blocks) - 1;
    double last_blocks = waves->blocks - earlier_waves * waves->resident_blocks;
    return fmax(earlier_waves * wave_us(constants, waves, waves->resident_blocks, waves->turnover_us) +
                    wave_us(constants, waves, last_blocks, 0),
                waves->longest_us);
}

double side_by_side_us(const struct constants *constants, double sm_us, const double *bounds_us)
{
    double l2_us = fmax(bounds_us[LIMITER_L2], bounds_us[LIMITER_ATOMICS]);
    double chip_us = overlapped(fmax(sm_us, bounds_us[LIMITER_BLOCK_RATE]), l2_us, constants->l2_overlap_loss);
    return overlapped(chip_us, bounds_us[LIMITER_DRAM], constants->dram_overlap_loss);
}
