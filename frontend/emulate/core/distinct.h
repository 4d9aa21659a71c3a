/* The distinct launches that --sample has recorded. Two launches are the same if they have one kernel and shape, and a
 * trial of a few of their blocks finds the same work. Their arguments are not compared: those also hold seeds,
 * step counts and unset padding, and they do not show what depends on the data. */
#ifndef FRONTEND_EMULATE_CORE_DISTINCT_H
#define FRONTEND_EMULATE_CORE_DISTINCT_H

#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/touched.h"
#include "traces/launch_buffers.h"

/* What a run of some blocks did. */
struct block_run {
    uint64_t cluster_count, instructions, request_count;
    touched_buffers buffers; /* in the order of addresses */
    bool calls_system;       /* it prints, allocates or launches */
};

struct made_up_result {
    struct address_range range;
    pattern_id pattern;
};

struct distinct_launch {
    uint32_t number;
    struct launch_request request; /* with the parameters of its latest use */
    bool runs_whole;               /* each time */
    struct block_run known_by;     /* its whole run if it runs whole; otherwise its trial */

    uint32_t operation; /* that has its recorded blocks */
    touched_buffers recorded;
    uint64_t recorded_requests;
    ARRAY(pattern_id) patterns; /* for each recorded buffer, what was written to it */

    /* The uses in a row that had the same parameters, with no wait of the host between them. */
    uint32_t loop_turns, latest_operation;
    uint64_t host_wait_count;
    ARRAY(struct made_up_result) latest_results;
};

/* Both give NULL if there is none. The second finds a launch that a loop has run twice with these very parameters. */
struct distinct_launch *distinct_find(const struct launch_request *request, const struct block_run *run,
                                      bool runs_whole);
struct distinct_launch *distinct_find_looping(const struct launch_request *request);

/* It keeps a copy of the run. */
struct distinct_launch *distinct_add(const struct launch_request *request, const struct block_run *run,
                                     bool runs_whole);
/* Call once the launch is in the trace. */
void distinct_note_use(struct distinct_launch *distinct, const struct launch_request *request);

/* The buffer of a like run that plays the part of a recorded one; or NULL if the trial did not touch that. */
const struct touched_buffer *distinct_counterpart(const struct distinct_launch *distinct,
                                                  const struct touched_buffer *recorded, const struct block_run *trial);

/* Where a recorded buffer lies for another launch, of which this is the trial. */
uint64_t distinct_moved_address(const struct distinct_launch *distinct, const struct touched_buffer *recorded,
                                const struct launch_request *request, const struct block_run *trial);

#endif
