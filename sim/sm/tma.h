/* The tensor memory accelerator, which copies between global and shared memory in the background. */
#ifndef SIM_SM_TMA_H
#define SIM_SM_TMA_H

#include "traces/operands.h"

struct sm;
struct warp;

struct tma {
    uint64_t free_tick;  /* until when it is busy making requests */
    uint64_t maps_cycle; /* when the kernel's tensor maps are there, or NEVER before they are asked for */
};

void tma_fetch_maps(struct sm *sm);
void tma_copy(struct sm *sm, struct warp *warp, const struct operands *operands);

#endif
