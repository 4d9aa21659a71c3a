/* Takes requests through L2 in no time, and can take them back. They change its lines as timed ones would, and are
 * counted alike. So that they hold up no timed request, they use a twin of L2 that shares only its lines. */
#ifndef SIM_MEMORY_UNTIMED_H
#define SIM_MEMORY_UNTIMED_H

#include "sim/memory/l2.h"

enum { UNTIMED_BATCH = 256 };

/* The sets that a pass has changed, as they were before it. A set stands for that set of every partition. */
struct l2_undo {
    bool *is_saved; /* by set */
    uint32_t *saved_sets, count;
    uint8_t *copies;
    size_t copies_bytes;
};

struct untimed_l2 {
    struct l2 *real, twin;
    struct l2_undo undo;
    uint32_t count; /* of requests that wait, so that the host can fetch their sets ahead */
    struct request requests[UNTIMED_BATCH];
    struct l2_route routes[UNTIMED_BATCH];
};

/* `untimed` starts zeroed, and needs untimed_free even after a failure. False when memory ran out. */
bool untimed_init(struct untimed_l2 *untimed, struct l2 *real, const struct arch *arch);
void untimed_free(struct untimed_l2 *untimed);

/* A pass runs from untimed_begin to untimed_end, and no timed request may be served meanwhile. */
void untimed_begin(struct untimed_l2 *untimed);
void untimed_end(struct untimed_l2 *untimed, bool is_kept);

/* A request is in its tally only after untimed_flush. */
void untimed_flush(struct untimed_l2 *untimed);

/* How long the busiest unit of each kind has been busy. */
struct busiest_units {
    double slice_ns, write_port_ns, link_ns, channel_ns;
};

/* Since it was last asked. Flush first. */
struct busiest_units untimed_take_busiest(struct untimed_l2 *untimed);

static inline void untimed_send(struct untimed_l2 *untimed, uint32_t partition, const struct request *request)
{
    untimed->routes[untimed->count] = l2_route_of(&untimed->twin, partition, request->line);
    untimed->requests[untimed->count++] = *request;
    if (untimed->count == UNTIMED_BATCH)
        untimed_flush(untimed);
}

void l2_copy_set(const struct l2 *l2, uint32_t set);

/* Call before a set changes. */
static inline void l2_save_set(const struct l2 *l2, uint32_t set)
{
    if (l2->undo && !l2->undo->is_saved[set])
        l2_copy_set(l2, set);
}

#endif
