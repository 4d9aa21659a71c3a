/* Watches one run of a kernel's blocks for --sample. It fills in made-up values just before they are touched, sorts the
 * touched memory into buffers, and can take the run's writes back. */
#ifndef FRONTEND_EMULATE_CORE_TOUCHED_H
#define FRONTEND_EMULATE_CORE_TOUCHED_H

#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/work.h"

#define NO_PARAMETER UINT32_MAX

struct address_range {
    uint64_t first, end;
};

/* What the written bytes look like. Real numbers hardly ever pass for the other two. */
enum written_kind { WROTE_NOTHING, WROTE_REALS, WROTE_MASK, WROTE_INTEGERS };

/* The memory from one pointer among the parameters up to the next, within one allocation. */
struct touched_buffer {
    uint64_t pointer;                     /* or the allocation's start, if no parameter points that low into it */
    uint32_t parameter_offset;            /* of the pointer, or NO_PARAMETER */
    uint64_t first_request, last_request; /* that touched it, as touched_request_count counts */
    struct address_range all, written;
    struct address_range longest_written; /* without a gap */
    uint64_t sector_bytes, written_bytes;
    bool is_read;
    enum written_kind written_kind;
    pattern_id own_values; /* of a trial: what it wrote, if that was a mask or a constant */
};

typedef ARRAY(struct touched_buffer) touched_buffers;

/* Forgets the last run, and lets the launch report to this module. With `reads_zeros`, memory becomes zeros where the
 * run first touches it. */
void touched_begin(struct machine_launch *launch, bool reads_zeros);

/* The rest is for after the run. This fills the list, in the order of addresses. */
void touched_list_buffers(const struct launch_request *request, touched_buffers *buffers);
/* One for each line of each access. It tells a kernel's strided runs from its dense ones. */
uint64_t touched_request_count(void);
/* Undoing leaves these bytes as they are now. */
void touched_keep(struct address_range range);
void touched_undo(void);

#endif
