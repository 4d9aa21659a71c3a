/* Each planner chooses kernels for one family of operators as a good library would, and describes their work. */
#ifndef MODEL_PLANNERS_H
#define MODEL_PLANNERS_H

#include "model/work.h"

#include <math.h>

enum { WIDE_LOAD_BYTES = 16, SUM_BYTES = 4 };

/* A matrix unit of this size or more is a systolic array. */
enum { SYSTOLIC_SIZE = 64 };

static inline double padded(double length, double unit)
{
    return ceil(length / unit) * unit;
}

/* The shares of an operator's tensors that never cross the DRAM bus, because they are or stay in L2. */
struct residency {
    double inputs, weights, outputs;
};

struct task {
    const struct machine *machine;
    const struct op *op;
    struct op_amounts amounts;
    struct residency cached;
};

/* Each adds to a plan that starts zeroed. */
void plan_gemm(const struct task *task, struct plan *plan);
void plan_convolution(const struct task *task, struct plan *plan);
void plan_attention(const struct task *task, struct plan *plan);
void plan_rows(const struct task *task, struct plan *plan);
void plan_baseline(const struct task *task, struct plan *plan);
void plan_stream(const struct task *task, struct plan *plan);

static inline double task_dram_read_bytes(const struct task *task)
{
    return task->amounts.input_bytes * (1 - task->cached.inputs) +
           task->amounts.weight_bytes * (1 - task->cached.weights);
}

static inline double task_dram_written_bytes(const struct task *task)
{
    return task->amounts.output_bytes * (1 - task->cached.outputs);
}

/* A kernel that passes once over its data, with wide loads. `cached` is the share that L2 holds. */
struct work stream_work(const struct machine *machine, double read_bytes, double written_bytes, double cached);

/* The unit that multiplies matrices of a type. */
struct multiplier {
    enum limiter pipe;
    double per_cycle; /* dense multiply-adds of one SM; 0 if the card lacks the type */
    double pj_per_flop;
};

struct multiplier multiplier_for(const struct arch *arch, enum data_type dtype);

/* The pipe for other arithmetic on a type. */
struct multiplier vector_unit_for(const struct arch *arch, enum data_type dtype);

/* C[m,n] = A[m,k] B[k,n], as it stands or hidden in a convolution. */
struct product {
    double batch, m, n, k;
    enum data_type dtype;
    double a_bytes, b_bytes, c_bytes; /* of all the batch, as stored */
    double a_cached, b_cached, c_cached;
    double load_bytes;      /* the widest aligned load, up to 16 */
    double unaligned_share; /* of the operands whose rows along k start inside a sector */
    double efficiency;      /* of the main loop, against a plain GEMM's */
    bool reads_c, avoids_wgmma;
    bool is_implicit; /* a convolution, for which there are few tile shapes */
    double most_splits;
    double extra_passes; /* over B */
};

void plan_product(const struct machine *machine, const struct product *product, struct plan *plan);

/* The widest aligned load, up to 16 bytes, of rows of this length. */
double aligned_bytes(double row_bytes);

#endif
