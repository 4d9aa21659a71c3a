/* A kernel as demands on a GPU, and the time and energy that they take. Planners only describe. */
#ifndef MODEL_WORK_H
#define MODEL_WORK_H

#include "archs/bounds.h"
#include "common/result.h"
#include "model/constants.h"
#include "model/hit_share.h"
#include "model/op.h"

/* A GPU at one clock, with the rates that planning and timing need. */
struct machine {
    const struct arch *arch;
    const struct constants *constants;
    double clock_hz, sms;
    double l2_latency_cycles, dram_latency_cycles;
    double launch_us, gap_us;
    double l2_bytes; /* that data can fill, given the copies that partitions keep */
};

struct machine machine_at(const struct arch *arch, const struct constants *constants, double clock_hz);

struct work {
    double blocks, blocks_per_sm;
    enum limiter pipe;   /* of math_cycles */
    bool has_fixed_rate; /* more lanes in that pipe would not shorten them */

    /* Of a mean block: SM cycles on each resource, and bytes to and from L2. */
    double math_cycles, issue_cycles, sfu_cycles, shared_cycles;
    double read_bytes, written_bytes;
    double round_trips;             /* to memory, one after another, which the block's own math hides */
    double idle_trips, idle_cycles; /* to start and to finish, which only other blocks hide */
    double longest_over_mean;       /* 0 where blocks are alike */

    /* Of the whole kernel. */
    double multicast_saving; /* the share of read_bytes that L2 need not send */
    double dram_read_bytes, dram_written_bytes;
    double final_trips; /* to L2, after the last block */
    double math_j;      /* at the voltage of the stock clock */
};

/* The share of its trips to memory that wait for DRAM. A trip waits for the slowest of its requests. */
double work_miss_share(const struct work *work);

struct work_time {
    double time_us;
    double tail_us; /* lost because the last wave does not fill every SM */
    double bounds_us[LIMITER_COUNT];
};

struct work_time work_time(const struct machine *machine, const struct work *work);

/* Adds its joules beyond the static ones, at the voltage of the stock clock. */
void work_add_energy(const struct machine *machine, const struct work *work, double parts_j[ENERGY_PART_COUNT]);

/* The kernels that a library would launch for one operator. */
enum { MAX_PLAN_KERNELS = 10 };

struct plan {
    unsigned count, main;
    struct work kernels[MAX_PLAN_KERNELS];
    const char *algorithm;
    double tile_rows, tile_columns, splits; /* 0 where they do not apply */
};

void plan_add(struct plan *plan, struct work work);
void plan_add_main(struct plan *plan, struct work work);
double plan_time_us(const struct machine *machine, const struct plan *plan);

#endif
