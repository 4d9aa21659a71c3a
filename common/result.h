/* A prediction for one GPU: what every report is made from. It owns its strings. */
#ifndef COMMON_RESULT_H
#define COMMON_RESULT_H

#include "common/array.h"
#include "common/counters.h"

#include <stdint.h>
#include <string.h>

/* Each resource sets a least time. The limiter is the one that explains the prediction. */
enum limiter {
    LIMITER_LAUNCH,
    LIMITER_BLOCK_RATE,
    LIMITER_ISSUE,
    LIMITER_FP32,
    LIMITER_INTEGER,
    LIMITER_FP16,
    LIMITER_FP64,
    LIMITER_SFU,
    LIMITER_TENSOR,
    LIMITER_L1,
    LIMITER_INTERCONNECT,
    LIMITER_L2,
    LIMITER_ATOMICS,
    LIMITER_DRAM,
    LIMITER_LATENCY, /* no resource is near its limit; it has no bound */
    LIMITER_COUNT
};

struct limiter_row {
    const char *name;   /* in JSON and CSV: "dram" */
    const char *phrase; /* in a sentence: "DRAM bandwidth" */
};

extern const struct limiter_row limiter_rows[LIMITER_COUNT];

enum energy_part {
    ENERGY_STATIC,
    ENERGY_INTEGER, /* and every other instruction that has no part of its own */
    ENERGY_FP32,
    ENERGY_FP16,
    ENERGY_FP64,
    ENERGY_SFU,
    ENERGY_TENSOR,
    ENERGY_L1,
    ENERGY_L2,
    ENERGY_DRAM,
    ENERGY_PART_COUNT
};

extern const char *const energy_part_names[ENERGY_PART_COUNT];

/* What the analytic model adds for an operator, which may be several kernels. */
struct op_result {
    char *text;          /* as it would be typed; NULL if the entry is not an operator */
    char *plan;          /* the algorithm, tiles and waves that a library would choose */
    double flops, bytes; /* the least that it needs */
    double peak_flops_per_s, roofline_us;
    double tail_us;     /* lost in a last wave that leaves SMs idle */
    double overhead_us; /* of its timing method; part of time_us */
};

struct kernel_result {
    char *name;              /* mangled */
    char *range;             /* NVTX, or NULL */
    char *operator_name;     /* PyTorch's, such as "aten::linear"; or NULL */
    char *module;            /* the path of PyTorch's module, or NULL */
    bool is_backward;        /* it belongs to a backward pass */
    bool is_call;            /* of a library, in a trace */
    uint32_t operation;      /* its index in the trace */
    uint32_t stream, device; /* the GPU that owns the stream, from 0 */
    const char *method; /* "sim", "sampled", "model", "scaled" or "bounded"; "untraced" if there is no prediction */
    double start_us, time_us, clock_mhz;
    double measured_us; /* copied from the trace for showing, or 0 */
    uint64_t cycles, warp_instructions;
    enum limiter limiter;
    const char *limiter_key; /* the config's key that sets the limiter's bound, or NULL; not owned */
    double bounds_us[LIMITER_COUNT];
    double counters[COUNTER_COUNT];
    struct op_result op;
    double energy_j, energy_parts_j[ENERGY_PART_COUNT];
    double sustained_us;   /* the time over which that is spent: more than time_us if a loop meets the power limit */
    bool is_power_limited; /* time_us and clock_mhz show the limit too */
};

/* Nothing is known of such a kernel but its recorded time, so it has no limiter and no counters. */
static inline bool kernel_is_scaled(const struct kernel_result *kernel)
{
    return !strcmp(kernel->method, "scaled");
}

/* What tables list it under. One function of a library computes many things, so a call goes by its operator. */
static inline const char *kernel_label(const struct kernel_result *kernel)
{
    return kernel->is_call && !strcmp(kernel->method, "model") ? kernel->op.text : kernel->name;
}

/* An operator has no instructions, so only these counters. */
static inline bool kernel_has_counter(const struct kernel_result *kernel, enum counter counter)
{
    if (kernel_is_scaled(kernel))
        return false;
    return !kernel->op.text || counter == COUNTER_CYCLES || counter == COUNTER_TENSOR_ACTIVE ||
           counter == COUNTER_WAVES || counter == COUNTER_L2_READ_SECTORS || counter == COUNTER_L2_WRITE_SECTORS ||
           counter == COUNTER_DRAM_READ_BYTES || counter == COUNTER_DRAM_WRITE_BYTES;
}

static inline double kernel_watts(const struct kernel_result *kernel)
{
    double us = kernel->sustained_us > 0 ? kernel->sustained_us : kernel->time_us;
    return us > 0 ? kernel->energy_j / us * 1e6 : 0;
}

struct copy_result {
    const char *kind; /* "host_to_device", "device_to_host", "device_to_device", "peer_to_peer" or "memset" */
    uint32_t operation, stream, device;
    uint64_t bytes;
    double start_us, time_us, measured_us;
};

/* On the wall clock: when the host's call for an operation returned, and when the operation ended. */
struct wall_step {
    double returned_us, end_us;
};

/* Launch-bound: the host's cost makes the program this many times as long. */
#define LAUNCH_BOUND_RATIO 1.25

/* With less coverage than this, a total's headline says that it is partial or scaled. */
#define FULL_COVERAGE 0.98

/* Shares of a program's work, 0 to 1, that were neither simulated nor modelled. */
struct shortfall {
    double scaled;  /* in the total, from times that were recorded on a GPU */
    double bounded; /* in the total, at no more than the time to move its tensors */
    double missing; /* not in the total */
    bool is_open;   /* more is missing, and nothing says how much */
};

struct result {
    double time_us;          /* during which at least one kernel ran: their sum, unless streams overlap */
    double busy_us;          /* the same for each GPU by itself, summed */
    double span_us;          /* from the first kernel or copy to the last, if the host were never late */
    double wall_us;          /* the same when each call costs the host its time */
    double energy_j;         /* of the kernels */
    double fusion_saving_us; /* at most, if a profile's neighbouring elementwise operators were fused */
    bool is_launch_bound;    /* the GPU often waits for the host */
    struct shortfall shortfall;
    bool was_interrupted;           /* so it holds only the launches that had ended */
    uint32_t unknown_opcodes;       /* instructions of the kernels' code that were timed as integer adds */
    double peak_memory_bytes;       /* the most that tensors hold at once; 0 if unknown */
    bool memory_is_bound;           /* that counts only the tensors that are known */
    double enough_memory_bytes;     /* a card with this much holds them; 0 if unknown */
    double too_little_memory_bytes; /* a card with this much ran out; 0 if none did */
    bool memory_is_allocated;       /* the peak is of a program's allocations, and not of a framework's tensors */
    uint32_t device_count;          /* GPUs that the program used, each predicted as this card */
    uint32_t profiler_steps;        /* that a profile's total sums; 0 if it marks none */
    ARRAY(struct kernel_result) kernels;
    ARRAY(struct copy_result) copies;
    ARRAY(struct wall_step) wall_steps; /* by operation */
    ARRAY(char *) notes;                /* every approximation and omission, as sentences */
};

/* The share of the work that was simulated or modelled. Missing work of unknown size counts as at least 5%, so that
 * this one number tells whether a total is whole. */
double result_coverage(const struct result *result);

/* A note that is already there is not added again. False when memory ran out. */
bool result_add_note(struct result *result, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* These two leave an entry its name and its place. The first takes over the prediction's strings, and the second marks
 * the entry as sampled. */
void kernel_result_move(struct kernel_result *entry, const struct kernel_result *prediction);
void kernel_result_repeat(struct kernel_result *entry, const struct kernel_result *original);

void kernel_result_free(struct kernel_result *kernel);
void result_free(struct result *result);

#endif
