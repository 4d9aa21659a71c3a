/* What the parts of the machine share. */
#ifndef FRONTEND_EMULATE_MACHINE_STATE_H
#define FRONTEND_EMULATE_MACHINE_STATE_H

#include "frontend/emulate/machine/memory.h"

struct machine_warp;

struct machine {
    struct machine_options options;
    struct memory memory;
    ARRAY(struct machine_module *) modules;
    uint64_t launch_count;
    uint64_t clock_cycles;       /* at the start of the next launch */
    struct machine_warp *caller; /* during a system call */
    unsigned caller_lane;
};

#endif
