/* Global memory as one thread sees it while several run a launch's blocks. Memory itself does not change meanwhile: the
 * thread writes to private copies, and notes which bytes it read from memory. Committing overlays in the order of their
 * blocks then gives what running the blocks one after another would, unless one has read what an earlier one wrote. */
#ifndef FRONTEND_EMULATE_MACHINE_OVERLAY_H
#define FRONTEND_EMULATE_MACHINE_OVERLAY_H

#include "frontend/emulate/machine/isa/atomic.h"

struct overlay;

enum { OVERLAY_LINE_BYTES = 512 };
enum overlay_use { OVERLAY_READ = 1, OVERLAY_WRITE = 2 };

/* NULL when memory ran out. */
struct overlay *overlay_create(void);
void overlay_free(struct overlay *overlay);
/* From now on it may take about this much memory. */
void overlay_clear(struct overlay *overlay, uint64_t most_bytes);

/* Where to use the bytes that the host has at `place`; NULL when memory ran out. A write must change them all. The
 * answer holds until the next call, or if the bytes lie in one aligned line, until a call for bytes that do not. */
uint8_t *overlay_reach(struct overlay *overlay, uint8_t *place, size_t bytes, unsigned use);

/* An atomic whose result is not used. It is put off until the commit, so blocks may add to the same sum. False when
 * memory ran out. */
bool overlay_reduce(struct overlay *overlay, struct reduction reduction, uint8_t *place, const uint8_t *values,
                    size_t bytes);

/* Makes the overlay's changes in memory and adds them to `earlier`, which collects those of the overlays before it.
 * False, with memory unchanged, if it may have read a stale value. */
bool overlay_commit(const struct overlay *overlay, struct overlay *earlier);

#endif
