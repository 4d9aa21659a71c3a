/* How far an emulated program is. How many launches it has still to make, nobody knows. */
#ifndef FRONTEND_EMULATE_PROGRESS_H
#define FRONTEND_EMULATE_PROGRESS_H

#include <stdint.h>

enum { PROGRESS_NAME_BYTES = 32 };

struct emulation_progress {
    uint64_t launch_number; /* among those that were emulated, from 1 */
    double done;            /* the share of this launch; 1 when it has ended */
    double launch_s;        /* how long this launch has taken so far */
    double all_launches_s;  /* and all of them together */
    char kernel_name[PROGRESS_NAME_BYTES];
};

#endif
