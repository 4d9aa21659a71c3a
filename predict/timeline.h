/* The order of a program's operations: which can start once others have ended, and what that means for the host. */
#ifndef PREDICT_TIMELINE_H
#define PREDICT_TIMELINE_H

#include "archs/arch.h"
#include "common/result.h"
#include "traces/reader.h"

struct timeline_entry {
    double ready_ns, start_ns, end_ns;
    double queued_ns; /* from ready to start: the wait for an engine, for SMs, or behind other children */
    uint32_t open_dependences;
    uint32_t first_edge; /* to those that wait for it, counting from 1 */
    bool takes_time;
};

struct timeline_edge {
    uint32_t waiter, next;
};

/* A call of a library's operator launches several kernels, and a framework takes time to make it. */
struct call_shape {
    uint32_t kernels;
    double dispatch_ns;
};

struct timeline {
    const struct trace_summary *summary;
    const struct call_shape *calls; /* by operation; NULL where each launch is one kernel from compiled code */
    const struct arch *arch;
    struct timeline_entry *entries;
    ARRAY(struct timeline_edge) edges;
    uint32_t *ready; /* operations, in the order that they became ready */
    uint32_t ready_count, taken_count;
    double *next_child_ns; /* for each GPU, whose launches from the device pass one at a time */
    uint32_t thread_count; /* the highest number of a host thread, plus 1 */
};

/* False when memory ran out. */
bool timeline_init(struct timeline *timeline, const struct trace_summary *summary, const struct call_shape *calls,
                   const struct arch *arch);
void timeline_free(struct timeline *timeline);

/* The next operation that waits for no other, or NO_OPERATION; and when it can start. */
uint32_t timeline_take(struct timeline *timeline, double *ready_ns);

/* The gaps between the kernels of one call. */
double timeline_inner_gaps_ns(const struct timeline *timeline, uint32_t operation);

/* One that takes no time passes its own ready time on, with no gap. */
void timeline_end(struct timeline *timeline, uint32_t operation, double start_ns, double end_ns);
void timeline_skip(struct timeline *timeline, uint32_t operation);

/* Once all have ended: the result's times for the whole program. False when memory ran out. */
bool timeline_sum_up(struct timeline *timeline, struct result *result);

/* Makes operations longer after all, moves the later ones, and sums up again. False when memory ran out. */
bool timeline_lengthen(struct timeline *timeline, const double *added_ns, struct result *result);

#endif
