/* Tensor cores. To a warp's own mma they are a pipe like any other (pipes.h). A wgmma belongs to a warpgroup of four
 * warps, runs in the background, and reads its operands from shared memory. */
#ifndef SIM_SM_TENSOR_CORE_H
#define SIM_SM_TENSOR_CORE_H

#include <stdint.h>

struct sm;
struct warp;

enum { WARPGROUP_WARPS = 4, WGMMA_GROUPS = 8 };

/* Until `until_cycle`, the operands of wgmma take `share` of the SM's data path. */
struct tensor_cores {
    uint64_t until_cycle;
    double share;
};

struct warpgroup {
    uint64_t waiting_warps;
    uint32_t ended_warps;
};

void wgmma_start(struct sm *sm, struct warp *warp, uint64_t start_cycle);
void warpgroup_arrive(struct sm *sm, struct warp *warp);
void warpgroup_leave(struct sm *sm, struct warp *warp);
void wgmma_wait(struct warp *warp);

#endif
