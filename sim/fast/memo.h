/* Lets a launch take the result of an earlier one of its kind. A functional pass goes first, on L2 as it now is. If it
 * finds the demands that the earlier launch had, its footprint stays; if not, it is taken back, and a replay follows.
 */
#ifndef SIM_FAST_MEMO_H
#define SIM_FAST_MEMO_H

#include "sim/gpu/gpu.h"
#include "sim/repeats.h"

struct memo;

/* NULL when memory ran out. `kin` must outlive it. */
struct memo *memo_create(uint32_t operation_count, const struct kin *kin);
void memo_free(struct memo *memo);

/* From here on, no launch takes the result of one before. */
void memo_forget(struct memo *memo);

struct recalled {
    uint32_t original;
    struct demands change; /* from the original's */
};

/* For a kernel that has not begun, and will run alone. If true, it has left its mark on L2 and the clock, and is done.
 */
bool memo_recall(struct memo *memo, struct gpu *gpu, const struct kernel *kernel, struct recalled *recalled);

/* Turns the original's counters into the launch's own, where the pass knows them. */
void memo_correct_counters(const struct recalled *recalled, const struct launch *launch, struct kernel_result *result);

/* Call for each replayed kernel, after sampling_finish. */
void memo_learn(struct memo *memo, const struct gpu *gpu, const struct kernel *kernel);

#endif
