/* A streaming multiprocessor. Within a quantum it touches nothing outside itself: it queues requests at its port and
 * leaves messages in its outbox, and the GPU deals with both between quanta. */
#ifndef SIM_SM_SM_H
#define SIM_SM_SM_H

#include "archs/occupancy.h"
#include "common/array.h"
#include "sim/memory/cache.h"
#include "sim/memory/port.h"
#include "sim/quantum.h"
#include "sim/sm/footprint.h"
#include "sim/sm/observer.h"
#include "sim/sm/program.h"
#include "sim/sm/scheduler.h"
#include "traces/reader.h"
#include "traces/tensor_map.h"

#include <stdalign.h>

enum { WARPGROUP_WARPS = 4, MAX_BLOCK_WARPS = 32 };
enum { BARRIER_COUNT = 16, COPY_GROUPS = 16, WGMMA_GROUPS = 8, MAX_QUEUE_DEPTH = 32, MAX_REGISTER_PARTS = 8 };

/* What an SM needs to know of a launch. */
struct grid {
    uint64_t serial; /* different for every launch, and not 0 */
    const struct launch *launch;
    const struct program *program;
    const struct tensor_layout *layouts;
    struct observer *observer; /* or NULL */
    struct occupancy occupancy;
    struct tally *tallies; /* one for each group of SMs, so that threads share none */
    /* How much more often each instruction ran than the one before it. Each worker has its own row. */
    int64_t *execution_steps;
};

struct barrier {
    uint64_t waiting_warps;
    uint32_t arrived_threads, expected_threads; /* 0 expects every warp that is left */
    uint64_t last_cycle;
};

struct warpgroup {
    uint64_t waiting_warps;
    uint32_t ended_warps;
};

struct mbarrier {
    uint32_t offset_bytes;
    uint32_t expected, phase;
    int64_t pending, pending_bytes;
    uint64_t last_change_cycle, flip_cycle; /* changes are applied once their time is known, which is early */
    uint64_t waiting_warps;
    uint8_t scoreboard_masks[MAX_WARPS_PER_SM]; /* that each of them holds open */
};

struct mbarrier_change {
    uint32_t address;
    uint32_t arrivals;
    int32_t bytes;
};

/* A block's resources, which come free at `cycle`. */
struct release {
    uint64_t cycle, slots;
    uint32_t registers[MAX_REGISTER_PARTS];
    uint32_t shared_bytes, barriers, block;
};

struct block {
    /* Set when it is placed. */
    alignas(HOST_LINE_BYTES) struct sm *sm;
    struct grid *grid;
    struct block_trace *trace;
    struct cluster *cluster; /* or NULL */
    uint64_t index, start_cycle;
    double start_ns; /* the GPU's to set */
    uint32_t rank;
    struct release holdings;
    uint8_t slots[MAX_BLOCK_WARPS];
    ARRAY(struct mbarrier) mbarriers;

    /* Cleared when it begins. */
    uint64_t end_cycle;
    uint32_t running_warps, unfinished_warps; /* a warp that has run its last instruction may still drain */
    uint64_t claim_address;                   /* of its latest atomics by a single lane that returned a value */
    uint32_t claim_count;
    uint32_t used_barriers;
    int64_t spare_registers; /* per thread, given up by some of its warps */
    uint64_t register_waiting_warps;
    struct barrier barriers[BARRIER_COUNT];
    struct warpgroup warpgroups[MAX_BLOCK_WARPS / WARPGROUP_WARPS];
    uint32_t cluster_phase, cluster_arrived_warps; /* the second only where the block is alone */
    uint64_t cluster_cycle, cluster_waiting_warps;
};

/* Asynchronous copies that one commit closed. */
struct copy_group {
    uint64_t done_cycle;
    uint32_t open_tickets;
    uint8_t scoreboard;
    bool holds_scoreboard;
};

enum wait_kind { WAIT_MEMORY, WAIT_BARRIER, WAIT_MBARRIER, WAIT_CLUSTER, WAIT_REGISTERS, WAIT_WARPGROUP, WAIT_POLL };

/* Most instructions need three lines of the host's cache: the first one, and the start of each aligned part. */
struct warp {
    alignas(HOST_LINE_BYTES) const struct op *op;
    const struct op *run_end;
    uint64_t ready_cycle;  /* when its stall count ends */
    uint32_t unknown_mask; /* scoreboards that clear at a time not yet known */
    uint32_t hold_mask;    /* waited for beside those that the op names */
    struct grid *grid;
    struct tally *tally;
    struct warp_cursor *cursor;
    uint32_t active_mask;
    uint8_t slot, sub_core;
    bool is_parked, has_ended;

    alignas(HOST_LINE_BYTES) uint64_t scoreboard_cycles[MAX_SCOREBOARDS];

    alignas(HOST_LINE_BYTES) struct block *block;
    uint32_t barrier_lanes;                     /* at a barrier, while other lanes still run */
    uint8_t scoreboard_stalls[MAX_SCOREBOARDS]; /* enum counter */
    uint16_t unknown_counts[MAX_SCOREBOARDS];

    struct warp_record record; /* only with an observer */
    uint64_t start_cycle;
    uint8_t number;
    uint16_t registers, wanted_registers; /* per thread */
    uint32_t barrier_id, barrier_threads;
    uint32_t cluster_arrivals;
    enum wait_kind wait_kind; /* for the report of a deadlock */
    uint64_t wait_subject;
    uint32_t commits, awaited_groups; /* the second has a bit for each group of the ring */
    uint32_t wgmma_commits;
    alignas(HOST_LINE_BYTES) uint64_t wgmma_cycles[WGMMA_GROUPS];
    struct copy_group groups[COPY_GROUPS];
};

_Static_assert(sizeof(struct warp) / HOST_LINE_BYTES % 2, "else the warps' first lines crowd a few of the host's sets");

struct sub_core {
    uint64_t warps;      /* its slots */
    uint64_t open_cycle; /* when it can issue again, after a bank conflict */
    uint64_t bank_cycle;
    uint64_t light_cycle, heavy_cycle; /* until which the halves of the FMA pipe are busy */
    uint32_t bank_backlog;             /* at bank_cycle, a byte for each bank */
    uint32_t bank_window_cycles, bank_window_bias;
    uint32_t last_slot;
    uint64_t favourite;      /* that slot's bit, unless it yielded */
    uint64_t favoured_warps; /* those that may be: all, or none where the scheduler is not greedy */
    uint64_t pipe_open_cycles[PIPE_COUNT], pipe_ticks[PIPE_COUNT];
    uint64_t address_cycle;
    uint64_t queue_leave_cycles[MAX_QUEUE_DEPTH];
    uint32_t queue_next;
};

/* The data path that shared memory, L1 and shuffles have in common. */
struct data_path {
    uint64_t free_tick;
    uint64_t global_open_cycle; /* global accesses wait while too many requests are queued */
    uint64_t wgmma_until_cycle; /* until then, wgmma operands take `wgmma_share` of it */
    double wgmma_share;
    uint64_t remote_tick;
};

enum ticket_kind { TICKET_SCOREBOARD, TICKET_GROUP, TICKET_MBARRIER };

/* Something to do once all of an instruction's requests are answered. */
struct ticket {
    uint64_t done_cycle;
    uint32_t open_requests;
    uint32_t added_cycles;
    uint8_t kind, slot;
    uint8_t target; /* the scoreboard or group */
    bool ends_when_sent;
    uint16_t ranks; /* the blocks of the cluster whose mbarrier changes, or 0 for the one addressed */
    struct mbarrier_change change;
};

enum message_kind {
    MESSAGE_MBARRIER,
    MESSAGE_CLUSTER_ARRIVE,
    MESSAGE_CLUSTER_LEAVE,
    MESSAGE_SIGNAL,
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

struct code_line {
    uint32_t number;
    uint64_t ready_cycle;
};

struct activity {
    uint64_t instructions, tensor_ticks; /* a run counts as it starts */
    uint64_t busy_cycles;                /* in which some warp was ready */
};

struct room {
    uint64_t free_slots, free_blocks; /* a bit each */
    uint32_t free_registers[MAX_REGISTER_PARTS];
    uint64_t carveout_bytes, used_shared_bytes;
    uint32_t used_barriers;
    uint64_t cycle; /* from when this much is free, and a block may start */
    uint64_t last_grid;
    uint32_t next_sub_core;
    ARRAY(struct release) releases; /* the latest first */
    bool is_for_new_grid;           /* the placed blocks find the SM empty */
    uint32_t placed_count;          /* blocks that have not begun */
    uint8_t placed[MAX_WARPS_PER_SM];
};

/* The parameters that the SMs use often, in cycles. */
struct sm_timing {
    const struct arch *arch;
    const struct scheduler *scheduler;
    uint32_t l1_cycles, l2_cycles, fence_cycles, tma_cycles, cluster_cycles, block_cycles, block_interval_cycles;
    uint32_t cluster_way_cycles; /* one way */
    uint32_t texture_cycles, fence_interval_cycles, narrow_pass_ticks;
    uint32_t l0_lines, constant_sets, constant_lines;
    uint32_t backlog_limit;
};

/* Scratch space of the thread that runs an SM. */
struct workspace {
    uint64_t wheel[MAX_QUANTUM_CYCLES]; /* warps that become ready in each cycle of the quantum */
    uint64_t wheel_marks[MAX_QUANTUM_CYCLES / 64];
    uint32_t worker;
    struct footprints footprints;
};

struct sm {
    const struct sm_timing *timing;
    struct workspace *workspace;
    uint64_t start_cycle, end_cycle; /* of the quantum; between quanta, both are its end */
    uint64_t cycle;
    uint64_t ready_warps, later_warps; /* the second: those that wake in a later quantum */
    uint64_t next_wake_cycle;
    uint64_t held_warps; /* by warp_hold */
    uint64_t pipe_wanters[PIPE_COUNT];
    struct sub_core sub_cores[MAX_SUB_CORES];
    struct data_path data_path;
    uint64_t tma_tick, barrier_cycle;
    uint64_t fence_cycle;      /* when the latest round of fences starts */
    uint64_t descriptor_cycle; /* when the kernel's tensor maps are there, or NEVER before they are asked for */
    struct activity activity;  /* since the GPU last asked */
    uint64_t wake_cycles[MAX_WARPS_PER_SM];
    struct issue_history history;
    uint64_t warp_births;
    uint32_t block_births;
    struct cache l1, code_cache;
    uint64_t l1_bytes;
    bool l1_holds_writes;
    struct code_line *code_lines;
    uint64_t fetch_cycle; /* until which the second cache is busy */
    struct code_line *constant_lines;
    uint64_t constant_cycle; /* when the next miss can start */
    uint32_t allocations_at_launch;
    bool has_fetched_constants;
    struct port port;
    ARRAY(struct ticket) tickets;
    ARRAY(uint32_t) free_tickets; /* with room for all */
    ARRAY(struct message) outbox;
    struct room room;
    uint32_t index, group;
    bool is_out_of_memory;
    struct warp warps[MAX_WARPS_PER_SM];
    struct block blocks[MAX_WARPS_PER_SM];
};

bool sm_timing_init(struct sm_timing *timing, const struct arch *arch, struct error *error);

/* `sm` starts zeroed, and needs sm_free even after a failure. Its caches and port take their part of `storage`. */
bool sm_init(struct sm *sm, uint32_t index, const struct sm_timing *timing, uint8_t **storage, struct error *error);
size_t sm_storage_bytes(const struct arch *arch);
void sm_free(struct sm *sm);

/* What a carve-out for shared memory leaves of L1. */
static inline uint64_t l1_bytes_beside(const struct arch_l1 *l1, uint64_t carveout_bytes)
{
    uint64_t taken_bytes = l1->reserved_bytes + (l1->includes_shared ? carveout_bytes : 0);
    return l1->cache.size_bytes - min_u64(taken_bytes, l1->cache.size_bytes);
}

/* Issues all that can issue within the quantum. */
void sm_run(struct sm *sm, struct workspace *workspace, const struct quantum *quantum);

/* After the memory system has served all that it sent; or, if that lags, all but the last quantum's. */
void sm_take_answers(struct sm *sm, bool is_lagging);

/* When it next has a warp to issue, or NEVER. */
static inline uint64_t sm_next_cycle(const struct sm *sm)
{
    return sm->ready_warps ? sm->end_cycle : sm->next_wake_cycle;
}

/* When a block of the grid can start here, if that is before `end_cycle`. Else a later time. */
uint64_t sm_room_cycle(struct sm *sm, const struct grid *grid, uint64_t start_cycle, uint64_t end_cycle);

/* When its room next changes, or NEVER. */
uint64_t sm_next_room_cycle(const struct sm *sm);

struct block_start {
    struct grid *grid;
    struct block_trace *trace;
    struct cluster *cluster;
    uint64_t index, cycle;
    uint32_t rank;
};

/* There must be room. It begins with the next sm_run, and its trace is the caller's again with its MESSAGE_BLOCK_END.
 */
struct block *sm_place_block(struct sm *sm, struct block_start start);

/* What other SMs, by way of the GPU, do to this one. */
struct mbarrier *mbarrier_at(const struct block *block, uint64_t address);
void mbarrier_apply(struct block *block, struct mbarrier_change change, uint64_t cycle);
bool mbarriers_give_up(struct sm *sm, uint64_t cycle); /* false if no warp waited for one */
void cluster_barrier_open(struct block *block, uint64_t cycle);
void warp_resume(struct sm *sm, struct warp *warp, uint64_t cycle);

#endif
