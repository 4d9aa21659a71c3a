/* CPUs and TPUs: a few large cores, each of which takes an equal share. Products are blocked for the last cache. */
#include "model/planners.h"

#include <math.h>

/* Typical of BLAS libraries and of XLA. They are not fitted: docs/model.md compares them with OpenBLAS. */
static const double PRODUCT_EFFICIENCY = 0.92, PACKING_BYTES_PER_CYCLE = 16, VECTOR_EFFICIENCY = 0.5;

/* Vector instructions for an exponential or a division, where there is no unit for them. */
static const double SPECIAL_INSTRUCTIONS = 10;

struct sides {
    double count, m, n, k;
};

static struct sides sides_of(const struct task *task)
{
    const struct op *op = task->op;
    struct sides sides = {0, op->m, op->n, op->k};
    if (op_is_convolution(op->kind))
        sides = (struct sides){0, op->batch * conv_output_height(op) * conv_output_width(op), op->filters / op->groups,
                               op->channels / op->groups * op->filter_h * op->filter_w};
    else if (op->kind != OP_GEMM)
        sides = (struct sides){0, op->seq_q * op->heads / op->kv_heads, op->seq_kv, op->head_dim};
    sides.count = task->amounts.flops / 2 / (sides.m * sides.n * sides.k);
    return sides;
}

static void add_products(const struct task *task, struct work *work)
{
    const struct arch *arch = task->machine->arch;
    struct multiplier unit = multiplier_for(arch, task->op->dtype);
    struct sides sides = sides_of(task);
    double bytes = type_bytes(task->op->dtype);
    double side = unit.pipe == LIMITER_TENSOR ? arch->baseline.matrix_size : 1,
           vector = fmin(arch->baseline.vector_bits / 8.0 / bytes, 128);
    double multiply_adds =
        sides.count * padded(sides.m, fmin(side, 8)) * padded(sides.n, fmax(side, vector)) * padded(sides.k, side);
    work->pipe = unit.pipe;
    work->math_cycles = multiply_adds / unit.per_cycle / PRODUCT_EFFICIENCY / work->blocks;
    work->math_j = 1e-12 * unit.pj_per_flop * task->amounts.flops;
    /* Three square blocks fill the cache, and each operand is read again for every block of the other. */
    double block = sqrt((double)arch->l2.cache.size_bytes / 3 / bytes);
    double again_bytes =
        sides.count * sides.k * bytes * (sides.m * floor(sides.n / block) + sides.n * floor(sides.m / block));
    work->dram_read_bytes += again_bytes;
    work->read_bytes += again_bytes / work->blocks;
    /* A CPU copies the operands into the order of its inner loop, and does nothing else meanwhile. */
    if (arch->baseline.matrix_size < SYSTOLIC_SIZE)
        work->idle_cycles = (work->read_bytes + work->written_bytes) / PACKING_BYTES_PER_CYCLE;
}

void plan_baseline(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    const struct arch *arch = task->machine->arch;
    /* A core's second thread shares its units, and adds nothing to a loop that already fills them. */
    double cores = fmin(arch->baseline.threads, arch->sm.count);
    struct work work = {.blocks = cores,
                        .blocks_per_sm = 1,
                        .read_bytes = (task->amounts.input_bytes + task->amounts.weight_bytes) / cores,
                        .written_bytes = task->amounts.output_bytes / cores,
                        .dram_read_bytes = task_dram_read_bytes(task),
                        .dram_written_bytes = task_dram_written_bytes(task)};
    if (op_multiplies_matrices(op->kind)) {
        add_products(task, &work);
    } else {
        struct multiplier unit = vector_unit_for(arch, op->dtype);
        double special = op->function ? op->function->special_instructions : op->kind == OP_SOFTMAX;
        double instructions = task->amounts.flops * (op->function ? op->function->instructions : 1) +
                              op->rows * op->cols * special * SPECIAL_INSTRUCTIONS;
        work.pipe = unit.pipe;
        work.math_cycles = instructions / unit.per_cycle / VECTOR_EFFICIENCY / cores;
        work.math_j = 1e-12 * unit.pj_per_flop * instructions;
    }
    plan->algorithm = op_multiplies_matrices(op->kind) ? "blocked product, shared among the cores"
                                                       : "one pass, shared among the cores";
    plan_add_main(plan, work);
}
