/* What `emulate --sample` adds to a launch: the memory that its whole grid uses, though only some blocks were recorded,
 * and perhaps those of an earlier launch. */
#ifndef TRACES_LAUNCH_BUFFERS_H
#define TRACES_LAUNCH_BUFFERS_H

#include "traces/operation.h"

enum { LIMIT_BUFFERS = 1024 };

/* A stretch of global memory. A launch's buffers are in the order of `traced_address`, and do not overlap there. */
struct launch_buffer {
    uint64_t address, bytes; /* from the lowest byte that the grid touches to the highest */
    uint64_t traced_address; /* where the recorded blocks have it */
    uint64_t sampled_bytes;  /* in the sectors that the recorded blocks touch */
    bool is_read, is_written;
    bool
        is_partial; /* only a part of the grid uses it, and the other parts may have like buffers that are not listed */
};

/* The recorded blocks of a sample are spread over the whole grid. */
static inline bool launch_is_sample(const struct launch *launch)
{
    return launch->distinct && launch->weight > 1;
}

/* How much the whole grid touches of a buffer, and of those that it stands for. */
static inline double launch_used_bytes(const struct launch *launch, const struct launch_buffer *buffer)
{
    double bytes = (double)buffer->sampled_bytes * launch->weight;
    return buffer->is_partial || bytes < (double)buffer->bytes ? bytes : (double)buffer->bytes;
}

bool launch_has_moved_buffers(const struct launch *launch);

/* The launch's own address for one that its recorded blocks have. */
uint64_t launch_own_address(const struct launch *launch, uint64_t traced_address);

struct sink;
struct source;

/* These take `distinct`, `whole_grid` and the buffers. Decoding is false when memory ran out. */
void launch_buffers_encode(const struct launch *launch, struct sink *sink);
bool launch_buffers_decode(struct source *source, struct launch *launch);
/* What is wrong with them, or NULL. */
const char *launch_buffers_fault(const struct launch *launch);

#endif
