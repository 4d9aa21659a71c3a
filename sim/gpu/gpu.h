/* The whole GPU: SMs that advance a quantum at a time, and what happens between quanta. */
#ifndef SIM_GPU_GPU_H
#define SIM_GPU_GPU_H

#include "decode/sizing.h"
#include "sim/fast/sampling.h"
#include "sim/gpu/claims.h"
#include "sim/gpu/polls.h"
#include "sim/gpu/stand_in.h"
#include "sim/gpu/thread_team.h"
#include "sim/memory/interconnect.h"
#include "sim/sim.h"
#include "sim/sm/sm.h"

#include <stdalign.h>

enum { MAX_RUNNING_KERNELS = 128, MAX_CLUSTER_BLOCKS = 16, MAX_GROUPS = 33 };

/* For how long an SM has had blocks of one kernel without a break, and how many it has now. */
struct sm_use {
    uint64_t since_cycle, until_cycle;
    uint32_t blocks;
};

/* A launch while it runs. */
struct kernel {
    struct grid grid;   /* first, so that a block's grid is its kernel */
    uint32_t operation; /* its index in the trace */
    struct launch_reader *reader;
    struct tensor_layout *layouts;
    uint64_t block_count, started_blocks, ended_blocks;
    uint32_t cluster_blocks;
    double start_ns, end_ns;          /* the start moves later if its first block has to wait for room */
    uint64_t first_cycle, last_cycle; /* from its first block's start until its last block or write is done */
    double first_ns;                  /* when its first block can start, which is launch.latency after `start_ns` */
    struct sm_use *sm_uses;
    struct polls polls;
    struct claims claims;
    struct sampling sampling;
    struct sizing sizing;
    uint64_t wave_blocks; /* that the GPU holds at once */
    struct tally tally;   /* the SMs' own are added when it ends */
};

struct cluster {
    struct block *blocks[MAX_CLUSTER_BLOCKS]; /* by rank; NULL once ended */
    uint32_t open_blocks, running_warps;
    uint32_t phase, arrived_warps; /* of its barrier */
    uint64_t last_cycle;           /* of the latest arrival there */
};

/* Shares of the peak, smoothed over time. */
struct clock_load {
    double tensor, lasting_tensor, issue, regulated_issue;
    double step_until_ns;
};

/* SMs that one thread runs together. The groups are the same for any number of threads, and so are the results. */
struct sm_group {
    alignas(HOST_LINE_BYTES) struct sm *first;
    struct sm *end;
    transfer_list transfers; /* that its SMs are sending in this quantum */
    size_t sent_count;
    struct activity activity;                      /* in the last quantum */
    alignas(HOST_LINE_BYTES) transfer_list served; /* that L2 is serving, or has just served */
};

/* SMs with their caches, and the dispatcher's notes on them. */
struct sm_array {
    struct sm *sms; /* followed by their caches */
    uint32_t count;
    size_t bytes;
    uint32_t *spread_turns; /* the order in which a small grid takes them */
    struct candidate *candidates;
};

struct gpu {
    const struct arch *arch;
    const struct sim_options *options;
    struct result *result;
    struct sm_timing timing;
    struct sm_array own_sms;
    struct gpc_layout own_gpcs;
    struct stand_in *stand_in; /* NULL until a kernel needs one */
    struct arch traced_card;   /* of no SMs until the first launch */
    uint8_t *l2_storage;
    const struct program *last_program;
    /* Those in use: its own, or the stand-in's. */
    struct sm *sms;
    uint32_t sm_count, gpc_count, largest_gpc;
    uint32_t *spread_turns;
    struct candidate *candidates;
    struct sm_group groups[MAX_GROUPS];
    uint32_t group_count, worker_count;
    struct workspace *workspaces; /* one for each worker */
    struct thread_team *team;
    uint64_t work; /* of the host so far, which says whether to use threads; see step.c */
    bool is_worth_threads;
    bool is_lagging;               /* L2 serves each request during the quantum after its own; see step.c */
    struct quantum served_quantum; /* that of the groups' `served` transfers */
    bool ran_out_of_memory;        /* in serving them */
    struct interconnect interconnect;
    struct functional *functional; /* NULL until a pass without timing needs it */
    struct quantum quantum;
    double origin_ns; /* the time from which results count */
    bool trace_ran_on_hardware;
    bool is_warming; /* for --cache warm: this pass only fills L2 */
    struct clock_load clock_load;
    struct kernel *kernels[MAX_RUNNING_KERNELS]; /* by start */
    uint32_t kernel_count;
    uint64_t launches;
    uint64_t dispatch_tick;       /* when the next block can start, over the whole GPU */
    uint64_t next_dispatch_cycle; /* NEVER while the next block waits for room */
    uint32_t next_sm;             /* whose turn it is to get a block */
    uint64_t done_instructions, all_instructions;
};

/* `gpu` starts zeroed, and needs gpu_free even after a failure. Approximations are noted in `result`. */
bool gpu_init(struct gpu *gpu, const struct arch *arch, const struct sim_options *options, struct result *result,
              struct error *error);
void gpu_free(struct gpu *gpu);

/* `array` starts zeroed, and needs sm_array_free even after a failure. */
bool sm_array_init(struct sm_array *array, uint32_t count, const struct sm_timing *timing, struct error *error);
void sm_array_free(struct sm_array *array);

/* Runs on these SMs from now on. No block may be running. */
void gpu_use_sms(struct gpu *gpu, const struct sm_array *array, const struct gpc_layout *layout);

/* Hands over a kernel that has ended, or NULL. */
struct kernel *gpu_take_ended_kernel(struct gpu *gpu);

/* When it next has something to do, on the program's timeline. Infinite if its warps all wait for each other. */
double gpu_next_busy_ns(const struct gpu *gpu);

/* Runs from then for one quantum. It must have a kernel. */
bool gpu_advance(struct gpu *gpu, struct error *error);

/* step.c: one quantum, from `cycle` */
bool run_quantum(struct gpu *gpu, uint64_t cycle, struct error *error);

/* Has L2 serve all requests that were sent, so that every SM knows when its answers come. */
bool catch_up(struct gpu *gpu, struct error *error);

/* kernel.c */
struct kernel_start {
    struct trace *trace;
    uint32_t operation;
    const struct program *program;
    double start_ns;
};

bool gpu_launch(struct gpu *gpu, struct kernel_start start, struct error *error);
void kernel_free(struct gpu *gpu, struct kernel *kernel);

/* All that it has used so far. */
struct tally kernel_tally(const struct gpu *gpu, const struct kernel *kernel);

/* Adds the time of what was not replayed, and takes off that of uneven claims. False when memory ran out. */
bool kernel_correct_time(struct gpu *gpu, struct kernel *kernel);

/* Puts the kernel's name before the error's message. */
bool fail_in_kernel(const struct launch *launch, struct error *error);

/* dispatch.c: starts the blocks that can start within the quantum */
struct candidate { /* an SM, and when it has room for a block */
    uint64_t cycle;
    uint32_t sm;
};

bool dispatch_blocks(struct gpu *gpu, struct error *error);
uint64_t next_dispatch_cycle(const struct gpu *gpu);

/* The index of the block that starts after `position` others. */
uint64_t block_in_order(const struct kernel *kernel, uint64_t position);

/* messages.c */
bool deliver_messages(struct gpu *gpu, struct error *error);
void end_block(struct block *block);

/* deadlock.c: says what each warp waits for */
bool fail_in_deadlock(const struct gpu *gpu, struct error *error);

/* clock.c: the length of a cycle from now on. `activity` is that since the quantum began. */
double next_cycle_ns(struct gpu *gpu, double now_ns, struct activity activity);

/* The load once the GPU has idled until `ns`, with its times counted from then. */
struct clock_load clock_load_at(const struct gpu *gpu, double ns);

/* By what share the kernel's clock can differ between two loads at its start. */
double clock_difference(const struct gpu *gpu, const struct kernel *kernel, const struct clock_load *a,
                        const struct clock_load *b);

/* What a kernel did to the load. */
struct clock_history {
    struct clock_load start, end;
    double ns;
};

/* Leaves the load as that kernel would, had it begun at the load `start`. */
void clock_repeat(struct gpu *gpu, const struct clock_load *start, const struct clock_history *history);
void clock_start_kernel(struct gpu *gpu, const struct kernel *kernel);

/* summary.c: time, counters, bounds and limiter */
void summarize_kernel(const struct gpu *gpu, struct kernel *kernel, struct kernel_result *result);

static inline struct kernel *kernel_of(const struct block *block)
{
    return (struct kernel *)block->grid;
}

#endif
