/* Skips the middle of a kernel whose blocks run for long. Once the paces of its runs foretell the next stretch, all
 * warps leap ahead by them, and the rest is replayed. */
#ifndef SIM_GPU_LEAPS_H
#define SIM_GPU_LEAPS_H

#include "common/error.h"
#include "sim/gpu/settling.h"
#include "sim/sm/sm.h"

struct gpu;
struct kernel;

struct leaps {
    bool is_allowed;
    uint32_t checks_left;    /* stretches after a leap in which the paces stay as they were */
    struct forecast landing; /* over those */
    bool has_misled;
    uint64_t base_cycle;                  /* where the kernel began, or the last leap was */
    uint64_t mark_cycle, next_mark_cycle; /* the last look at the paces, and the next */
    struct l2_mark first, last;
    bool was_steady;          /* in the stretch before */
    struct activity activity; /* of the kernel, since its paces are kept */
    double activity_cycles;
    uint64_t counted_cycle;
    double passed_ns, passed_cycles;
};

/* Call between quanta, for a kernel that runs alone. */
bool leap_if_steady(struct gpu *gpu, struct kernel *kernel, struct error *error);

/* Whether the kernel went at quite another pace after a leap than the leap took for granted. */
bool leap_has_misled(const struct leaps *leaps);

/* Call as a block ends. */
void leaps_note_block(struct leaps *leaps, const struct block *block);

/* Once the kernel has ended: adds what the instructions that it leapt over would have used. */
void leaps_complete_tally(const struct kernel *kernel, const uint64_t *all_traffic, struct tally *tally);

#endif
