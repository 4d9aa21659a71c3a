/* The prediction for one operator on one card. */
#ifndef MODEL_ESTIMATE_H
#define MODEL_ESTIMATE_H

#include "common/cache_state.h"
#include "model/planners.h"

struct estimate {
    double time_us;     /* the kernels' durations, plus overhead_us */
    double overhead_us; /* of the operator's timing method */
    double roofline_us, peak_flops_per_s;
    double energy_j, energy_parts_j[ENERGY_PART_COUNT]; /* in a sustained loop */
    double sustained_us;                                /* the time in that loop; at least time_us */
    double clock_hz;
    bool is_power_limited;
    double tail_us, bounds_us[LIMITER_COUNT];
    enum limiter limiter;
    const char *limiter_key;
    double l2_read_bytes, l2_written_bytes, dram_read_bytes, dram_written_bytes;
    struct plan plan;
};

/* With CACHE_PROGRAM, inputs are where the kernel before left them and weights are in DRAM. An operator's timing
 * method overrides `cache`. Fails if the card lacks the data type. */
bool estimate_op(const struct arch *arch, const struct constants *constants, const struct op *op,
                 enum cache_start cache, struct estimate *estimate, struct error *error);

#endif
