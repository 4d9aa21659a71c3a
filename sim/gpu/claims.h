/* Blocks that claim their work from a counter. Tracing slows blocks unevenly, so in a trace some have claimed far more
 * than they would at full speed. Their work cannot be moved, but the kernel's end can be put where fair claims put it.
 */
#ifndef SIM_GPU_CLAIMS_H
#define SIM_GPU_CLAIMS_H

#include <stdbool.h>
#include <stdint.h>

/* Sums over the blocks that claimed, for a line through their ends against their counts. */
struct claims {
    uint64_t address;
    bool has_other_address;
    double blocks, counts, counts_squared, ends_ns, ends_squared, products;
};

void claims_add(struct claims *claims, uint64_t address, uint32_t count, double end_ns);

/* The last block's end after fair claims. It is `end_ns` unless the counts explain the blocks' ends. */
double claims_fair_end_ns(const struct claims *claims, double end_ns);

#endif
