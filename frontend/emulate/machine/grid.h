/* A launch while it runs: its clusters, blocks and warps. A block outside any cluster is a cluster of one. */
#ifndef FRONTEND_EMULATE_MACHINE_GRID_H
#define FRONTEND_EMULATE_MACHINE_GRID_H

#include "frontend/emulate/machine/program.h"
#include "frontend/waits/filter.h"

#include <stdalign.h>

/* Stacks grow down from where they do on an H100. */
enum { STACK_TOP = 0xfffdc0, MAX_STACK_BYTES = 512 * KIB };
enum { SHARED_VECTOR_BYTES = 16 };
enum { NAMED_BARRIERS = 16, CLUSTER_BARRIER = NAMED_BARRIERS, BARRIER_COUNT };

/* One 32-bit register of a warp. */
union lanes {
    uint32_t u[WARP_LANES];
    int32_t s[WARP_LANES];
    float f[WARP_LANES];
};

/* Where a warp's lanes are. Each live lane is in exactly one of the masks that follow `alive`. */
struct paths {
    uint32_t pc; /* of the active lanes: the index of their next instruction */
    uint32_t alive;
    uint32_t active;
    uint32_t ready;       /* they could run, but it is not their turn */
    uint32_t at_join;     /* BSYNC */
    uint32_t at_warpsync; /* WARPSYNC */
    uint32_t at_barrier;  /* of the block or the cluster */
    uint32_t exclusive;   /* among those: lanes that will run only with the ones that they await */
    uint32_t yielded;     /* among the ready ones: no BSYNC waits for them */
    uint32_t sibling;     /* the last set aside: they resume alone, while older groups at one place merge */
    uint32_t newest;      /* the last to become ready without yielding: while ready, they have the highest priority */
    uint32_t resume_pcs[WARP_LANES];
    uint32_t awaited[WARP_LANES];   /* the lanes that a BSYNC or WARPSYNC waits for */
    int64_t priorities[WARP_LANES]; /* of ready lanes: the highest runs next */
    int64_t switch_count;
    union lanes *joins[WARP_LANES]; /* the convergence barrier that a lane waits at */
};

struct machine_warp {
    struct paths paths;
    uint32_t predicates[PREDICATE_COUNT];
    struct machine_grid *grid;
    struct block *block;
    unsigned number; /* in its block */

    bool is_paused;     /* until its cluster's next turn */
    uint32_t last_look; /* the last instruction of this turn that may have been part of a wait */
    uint64_t executed;  /* instructions */
    uint64_t slept_cycles;
    unsigned yields; /* in this turn */

    uint32_t collective_exits[WARP_LANES]; /* where each lane goes after ENDCOLLECTIVE */
    uint32_t arrived[BARRIER_COUNT];       /* lanes, until the whole warp has; for the cluster's, until it completes */
    uint32_t waiting[BARRIER_COUNT];
    uint32_t barrier_votes, barrier_voters; /* of the last barrier that it waited at */
    uint8_t barrier_reduction;

    uint8_t *stacks;      /* one after the other, each ending at STACK_TOP */
    uint32_t stack_bytes; /* of each; they grow as needed */
    struct wait_filter filter;
    alignas(64) union lanes rows[ROW_COUNT];
};

struct barrier {
    uint32_t arrived_warps;
    uint32_t expected_threads; /* 0 for all that have not exited */
    uint32_t votes, voters;
};

struct block {
    struct cluster *cluster;
    struct dimensions index;
    uint64_t linear_index;
    unsigned rank; /* in its cluster */
    unsigned live_warps;
    struct barrier barriers[NAMED_BARRIERS];
    uint8_t *shared;
    struct machine_warp *warps;
};

struct cluster {
    unsigned live_warps; /* 0 while it is free for the next */
    struct block *blocks;
    struct machine_warp *warps; /* of all its blocks */
};

struct machine_grid {
    struct machine *machine;
    struct machine_launch *launch;
    struct machine_program *program;
    const struct launch *shape;
    struct dimensions cluster_grid;
    uint64_t cluster_count;
    unsigned block_threads, block_warps, cluster_blocks;
    uint32_t shared_begin, shared_end; /* the offsets that a block may use */
    uint32_t reserved_shared_address;
    uint64_t workspace; /* for grid.sync() */

    uint64_t started_clusters, ended_clusters;
    uint64_t executed, executed_at_last_start, instruction_limit;
    uint64_t next_report; /* of progress, as a value of `executed` */
    uint64_t longest_warp_cycles;
    unsigned activity;    /* enum activity, of this pass over the resident clusters */
    unsigned idle_passes; /* in a row, in which warps only waited */
    bool has_interacted;  /* the last cluster to start has looked at what other blocks may be writing */
    struct machine_region recent_region;

    /* Both are NULL unless this is a thread's copy of the grid, which runs some clusters on speculation. */
    struct overlay *overlay;
    struct journal *journal;

    struct launch_writer *writer; /* NULL if nothing is recorded */
    struct signal_log *signals;
    struct tensor_map_table *tensor_maps; /* NULL until one is used */
    struct lane_operands operands;        /* of the instruction being executed */

    enum machine_fault fault;
    struct error *error;
};

#endif
