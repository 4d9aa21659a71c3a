/* Durations of an untouched run, from CUPTI's activity records. */
#ifndef FRONTEND_CAPTURE_TIMINGS_H
#define FRONTEND_CAPTURE_TIMINGS_H

#include "common/array.h"
#include "frontend/capture/session.h"
#include "traces/operation.h"

#include <stdint.h>

enum timing_kind { TIMING_KERNEL, TIMING_COPY, TIMING_START, TIMING_STOP };

/* A process's file is a sequence of these, each followed by the bytes of its name. */
struct timing_record {
    uint32_t kind; /* enum timing_kind */
    uint32_t call; /* rises with each API call; the nodes of a graph share one */
    uint32_t stream;
    uint32_t copy_kind; /* enum copy_kind */
    struct dimensions grid, block;
    uint64_t start_ns, duration_ns;
    uint64_t bytes;
    uint64_t name_bytes;
};

struct timing {
    struct timing_record record;
    char *name;      /* mangled; empty for a copy */
    uint32_t region; /* how often its process had opened the region by then */
};

/* The region's kernels and copies in the order of the calls, a process at a time. Starts count from the earliest. */
struct timings {
    ARRAY(struct timing) list;
    size_t kernel_count;
};

bool timings_read(struct timings *timings, const struct session *session, const struct session_options *options,
                  struct error *error);
void timings_free(struct timings *timings);

/* Takes the first timing not yet taken that has the operation's name and shape, or kind and size. `*start` is 0 at
 * first, and keeps the search short. False if there is none. */
bool timings_take(struct timings *timings, const struct operation *operation, size_t *start, double *duration_ns);

#endif
