/* Adds copies and memsets to the trace. All of this needs the recording's lock. */
#ifndef FRONTEND_CAPTURE_INJECT_COPIES_H
#define FRONTEND_CAPTURE_INJECT_COPIES_H

#include "frontend/capture/inject/recording.h"

#define IN_AN_ARRAY UINT64_MAX /* a CUDA array, which has no address */
#define NO_SOURCE 0            /* a memset */

struct transfer {
    uint64_t destination, source, bytes;
    CUstream stream;
};

void copies_add(const struct target *target, struct transfer transfer, bool is_asynchronous);

/* A peer copy without a stream follows all earlier work of both contexts and of the target's, and precedes all later.
 */
void copies_add_serialized(const struct target *target, struct transfer transfer, CUcontext to, CUcontext from);

#endif
