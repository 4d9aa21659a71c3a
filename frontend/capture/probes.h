/* Adds probes to a kernel's code. Each site becomes a branch to a trampoline behind the code, which writes a record,
 * runs the displaced instruction and branches back. Nothing else moves. */
#ifndef FRONTEND_CAPTURE_PROBES_H
#define FRONTEND_CAPTURE_PROBES_H

#include "frontend/capture/pieces.h"
#include "frontend/capture/ring.h"
#include "frontend/capture/sites.h"

/* Probes borrow registers below the least that setmaxnreg leaves, and too few to lower the occupancy. */
enum { PROBE_REGISTER_COUNT = 24, PROBE_STACK_BYTES = 80 };

struct probed_code {
    struct assembler assembler; /* its words are the new code, longer by whole KiB */
    uint32_t *places;           /* where each of the old instructions is now */
};

/* For one piece of the code. Fails, with a reason, for code that the probes would disturb. */
bool probes_add(struct probed_code *probed, const struct sass_listing *listing, const struct code *code,
                const site_list *sites, const struct code_piece *piece, const struct ring_layout *layout,
                struct error *error);
void probed_code_free(struct probed_code *probed);

#endif
