/* A streaming multiprocessor (SM): its warps, blocks and units. pipeline.c runs it, and is the place to start reading.
 *
 * All SMs advance together by a quantum, which is a stretch of cycles too short for one to affect another. Within it
 * an SM touches nothing outside itself: it queues requests at its port and leaves messages in its outbox, and the GPU
 * deals with both between quanta. */
#ifndef SIM_SM_SM_H
#define SIM_SM_SM_H

#include "archs/occupancy.h"
#include "common/array.h"
#include "common/bits.h"
#include "decode/coalescer.h"
#include "decode/program.h"
#include "sim/sm/barrier.h"
#include "sim/sm/fetch.h"
#include "sim/sm/l1.h"
#include "sim/sm/lsu.h"
#include "sim/sm/observer.h"
#include "sim/sm/pipes.h"
#include "sim/sm/register_file.h"
#include "sim/sm/resources.h"
#include "sim/sm/scheduler.h"
#include "sim/sm/shared_memory.h"
#include "sim/sm/tensor_core.h"
#include "sim/sm/tickets.h"
#include "sim/sm/timing_wheel.h"
#include "sim/sm/tma.h"
#include "traces/reader.h"
#include "traces/tensor_map.h"

#include <stdalign.h>

enum { MAX_BLOCK_WARPS = 32, COPY_GROUPS = 16 };

/* What an SM needs to know of a launch. */
struct grid {
    uint64_t serial; /* different for every launch, and not 0 */
    const struct launch *launch;
    const struct program *program;
    const struct tensor_layout *layouts;
    struct observer *observer; /* or NULL */
    struct occupancy occupancy;
    struct tally *tallies; /* one for each group of SMs, so that threads share none */
    /* How much more often each instruction ran than the one before it in the code, so that a run of any length is
     * counted with two additions. Each of the host's threads has its own row. */
    int64_t *execution_steps;
};

/* A resident thread block. */
struct block {
    /* Set when it is placed. */
    alignas(HOST_LINE_BYTES) struct sm *sm;
    struct grid *grid;
    struct block_trace *trace;
    struct cluster *cluster; /* or NULL */
    uint64_t index, start_cycle;
    double start_ns; /* set by the dispatcher, for the timeline */
    uint32_t rank;   /* its number within its cluster */
    struct allocation allocation;
    uint8_t slots[MAX_BLOCK_WARPS]; /* where its warps are in the SM's `warps` */
    ARRAY(struct mbarrier) mbarriers;

    /* Cleared when it begins. */
    uint64_t end_cycle;
    uint32_t running_warps;    /* that have instructions left */
    uint32_t unfinished_warps; /* those too that still wait for their last stores to leave */
    uint64_t claim_address;    /* of the counter from which it seems to claim work; see polling.c */
    uint32_t claim_count;
    uint32_t used_barriers;          /* a bit for each */
    int64_t spare_registers;         /* per thread, given up by some of its warps */
    uint64_t register_waiting_warps; /* that want more than are spare */
    struct barrier barriers[BARRIER_COUNT];
    struct warpgroup warpgroups[MAX_BLOCK_WARPS / WARPGROUP_WARPS];
    uint32_t cluster_phase;         /* how often the cluster's barrier has released its warps */
    uint32_t cluster_arrived_warps; /* counted here only if the launch has no clusters */
    uint64_t cluster_cycle;         /* of the latest release */
    uint64_t cluster_waiting_warps;
};

enum wait_kind { WAIT_MEMORY, WAIT_BARRIER, WAIT_MBARRIER, WAIT_CLUSTER, WAIT_REGISTERS, WAIT_WARPGROUP, WAIT_POLL };

/* A resident warp. Its fields are so ordered that most instructions touch only three lines of the host's cache. */
struct warp {
    alignas(HOST_LINE_BYTES) const struct op *op; /* the next to issue */
    const struct op *run_end;                     /* past the last op of its current run */
    uint64_t ready_cycle;                         /* when its stall count ends */
    uint32_t pending_mask;                        /* scoreboards that clear at a time not yet known */
    uint32_t extra_wait_mask; /* scoreboards that its next op waits for, beside those that the op names */
    struct grid *grid;
    struct tally *tally;
    struct warp_cursor *cursor; /* its place in the trace */
    uint32_t active_mask;       /* the lanes that run */
    uint8_t slot, sub_core;     /* its places among the SM's `warps` and `sub_cores` */
    bool is_parked;             /* it waits for a pending scoreboard */
    bool has_ended;

    alignas(HOST_LINE_BYTES) uint64_t scoreboard_cycles[MAX_SCOREBOARDS]; /* when each clears */

    alignas(HOST_LINE_BYTES) struct block *block;
    uint32_t barrier_lanes;                     /* at a barrier, while other lanes still run */
    uint8_t scoreboard_stalls[MAX_SCOREBOARDS]; /* enum counter: what a wait for each counts as */
    uint16_t pending_counts[MAX_SCOREBOARDS];   /* how many results of unknown time each waits for */

    struct warp_record record; /* only with an observer */
    uint64_t start_cycle;
    uint8_t number;                       /* within its block */
    uint16_t registers, wanted_registers; /* per thread */
    uint32_t barrier_id, barrier_threads; /* the operands of its latest barrier */
    uint32_t cluster_arrivals;
    enum wait_kind wait_kind; /* for the report of a deadlock */
    uint64_t wait_subject;    /* likewise: which barrier, address or number of registers */
    uint32_t commits;         /* of asynchronous copies; `groups` is a ring of the latest */
    uint32_t awaited_groups;  /* a bit for each group of that ring */
    uint32_t wgmma_commits;
    alignas(HOST_LINE_BYTES) uint64_t wgmma_cycles[WGMMA_GROUPS]; /* when each of the latest commit groups ends */
    struct copy_group groups[COPY_GROUPS];
};

_Static_assert(sizeof(struct warp) / HOST_LINE_BYTES % 2, "else the warps' first lines crowd a few of the host's sets");

/* A quarter of the SM on most GPUs, which Nsight Compute calls a sub-partition. A warp stays on one for its life. */
struct sub_core {
    struct warp_scheduler scheduler;
    struct sm_register_file register_file;
    struct pipes pipes;
    struct memory_queue memory_queue;
};

/* What an SM tells the rest of the GPU. sim/gpu/messages.c acts on each. */
enum message_kind {
    MESSAGE_MBARRIER,
    MESSAGE_CLUSTER_ARRIVE,
    MESSAGE_CLUSTER_LEAVE,
    MESSAGE_SIGNAL,       /* a write that some polling loop waits for */
    MESSAGE_POLL_ADDRESS, /* one for each address of the MESSAGE_POLL that follows */
    MESSAGE_POLL,
    MESSAGE_BLOCK_END,
};

struct message {
    enum message_kind kind;
    uint32_t slot;
    struct block *block; /* the sender */
    uint64_t cycle, address;
    uint32_t count;
    struct mbarrier_change change;
};

/* What an SM did in a quantum. The clock follows from it. */
struct activity {
    uint64_t instructions, tensor_ticks; /* a run counts as it starts */
    uint64_t busy_cycles;                /* in which some warp was ready */
};

/* The card, with the values that SMs use often worked out once, in cycles. All SMs share it. */
struct sm_timing {
    const struct arch *arch;
    const struct scheduler_policy *scheduler;
    uint32_t l1_cycles, l2_cycles, fence_cycles, tma_cycles, texture_cycles; /* latencies */
    uint32_t cluster_cycles, cluster_way_cycles; /* to another SM of the cluster and back; and one way */
    uint32_t block_cycles;                       /* from a block's end until another can take its place */
    uint32_t block_interval_cycles, fence_interval_cycles, narrow_pass_ticks;
    uint32_t l0_lines, constant_sets, constant_lines; /* the sizes of the first caches for code and constants */
    uint32_t backlog_limit;                           /* of requests at the port; see lsu_check_backlog */
};

/* Scratch space of the thread that runs an SM. */
struct workspace {
    struct timing_wheel wheel;
    uint32_t worker;
    struct coalescer coalescer;
};

struct sm {
    const struct sm_timing *timing;
    struct workspace *workspace;
    uint64_t start_cycle, end_cycle; /* of the quantum; between quanta, both are its end */
    uint64_t cycle;                  /* the one being issued */
    struct activity activity;        /* since the GPU last asked */

    /* A warp's slot is its index in `warps`, and a set of warps is a mask with a bit for each slot. */
    uint64_t ready_warps;               /* when the next quantum starts */
    uint64_t sleeping_warps;            /* that wake in a later quantum, at their `wake_cycles` */
    uint64_t suspended_warps;           /* that wait for other warps, as at a barrier */
    uint64_t warps_by_pipe[PIPE_COUNT]; /* by the pipe of their next op */
    uint64_t next_wake_cycle, wake_cycles[MAX_WARPS_PER_SM];
    struct issue_history history;
    uint64_t started_warps;
    uint32_t started_blocks;

    /* The units. docs/simulator.md has a diagram. */
    struct sub_core sub_cores[MAX_SUB_CORES];
    struct fetch_unit fetch;
    struct data_path data_path;
    struct shared_memory shared;
    struct l1 l1;
    struct tensor_cores tensor;
    struct tma tma;
    struct barrier_unit barrier_unit;
    uint64_t fence_cycle; /* when the latest round of fences starts */
    struct port port;
    struct sm_resources resources;

    ARRAY(struct ticket) tickets;
    ARRAY(uint32_t) free_tickets; /* the numbers of those not in use; it has room for all */
    ARRAY(struct message) outbox;
    uint32_t index, group; /* the second says which of a grid's tallies it adds to */
    bool is_out_of_memory;
    struct warp warps[MAX_WARPS_PER_SM];
    struct block blocks[MAX_WARPS_PER_SM];
};

bool sm_timing_init(struct sm_timing *timing, const struct arch *arch, struct error *error);

/* `sm` starts zeroed, and needs sm_free even after a failure. Its caches and port take their part of `storage`. */
bool sm_init(struct sm *sm, uint32_t index, const struct sm_timing *timing, uint8_t **storage, struct error *error);
size_t sm_storage_bytes(const struct arch *arch);
void sm_free(struct sm *sm);

/* Issues all that can issue within the quantum. */
void sm_run(struct sm *sm, struct workspace *workspace, const struct quantum *quantum);

/* Passes L2's answers on to L1 and the warps. If L2 lags, it has not yet answered the last quantum's requests. */
void sm_take_answers(struct sm *sm, bool is_lagging);

/* When it next has a warp to issue, or NEVER. */
static inline uint64_t sm_next_cycle(const struct sm *sm)
{
    return sm->ready_warps ? sm->end_cycle : sm->next_wake_cycle;
}

/* When a block of the grid can start here, if that is before `end_cycle`. Else a later time. */
uint64_t sm_fit_cycle(struct sm *sm, const struct grid *grid, uint64_t start_cycle, uint64_t end_cycle);

/* When its free resources next change, or NEVER. */
uint64_t sm_next_release_cycle(const struct sm *sm);

struct block_start {
    struct grid *grid;
    struct block_trace *trace;
    struct cluster *cluster;
    uint64_t index, cycle;
    uint32_t rank;
};

/* Gives the block its resources, once sm_fit_cycle has said that they are free. Its warps begin with the next sm_run.
 * The SM uses the block's trace until it posts MESSAGE_BLOCK_END. */
struct block *sm_place_block(struct sm *sm, struct block_start start);

/* Ends a warp_suspend. The GPU does so for warps that poll. */
void warp_resume(struct sm *sm, struct warp *warp, uint64_t cycle);

/* Leaves a message for the GPU, which delivers it after the quantum. */
void sm_post(struct sm *sm, struct message message);

/* Queues a request at the SM's port, and makes its ticket wait for it. Gives the queued copy, or NULL when memory ran
 * out. */
static inline struct request *sm_send(struct sm *sm, enum queue_name queue, const struct request *request)
{
    struct request *queued = queue_push(&sm->port.queues[queue], request);
    if (!queued)
        sm->is_out_of_memory = true;
    else if (request->ticket != NO_TICKET)
        sm->tickets.items[request->ticket].open_requests++;
    return queued;
}

#endif
