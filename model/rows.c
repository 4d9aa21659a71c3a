/* Reductions and normalizations, by the kernels that PyTorch and serving stacks have for them. */
#include "model/streams.h"

#include <math.h>

/* How a kernel goes over its rows. */
struct row_kernel {
    const char *algorithm;
    double threads, rows_per_block;
    double vector;       /* elements in a load */
    double passes;       /* over the input */
    double trip_cost;    /* in round trips, of each load that a thread makes */
    double fixed_cycles; /* of its reductions */
    double instructions, special_instructions;
};

static struct row_kernel softmax_kernel(const struct task *task)
{
    const struct constants *constants = task->machine->constants;
    const struct arch *arch = task->machine->arch;
    double cols = task->op->cols, bytes = type_bytes(task->op->dtype);
    struct row_kernel kernel = {"a warp for each row, held in registers",
                                .threads = 128,
                                .rows_per_block = 4,
                                .vector = ceil(cols / 32),
                                .passes = 1,
                                .trip_cost = 1,
                                .fixed_cycles = constants->softmax_warp_cycles,
                                .instructions = constants->softmax_instructions,
                                .special_instructions = 1};
    if (cols <= 1024)
        return kernel;
    bool is_kept = arch->library.keeps_rows && 4 * cols * bytes <= (double)arch->shared.size_bytes;
    kernel.algorithm = is_kept ? "a block for each row, held on the SM" : "a block for each row, in several passes";
    kernel.rows_per_block = 1;
    kernel.vector = WIDE_LOAD_BYTES / bytes;
    kernel.threads = fmin(1024, exp2(ceil(log2(cols / kernel.vector))) / 2);
    kernel.passes = is_kept ? 1 : task->op->kind == OP_SOFTMAX ? 3 : 2;
    kernel.trip_cost = constants->row_trips;
    kernel.fixed_cycles = constants->softmax_fixed_cycles;
    kernel.special_instructions = 2;
    return kernel;
}

static struct row_kernel norm_kernel(const struct task *task)
{
    const struct op *op = task->op;
    const struct constants *constants = task->machine->constants;
    double bytes = type_bytes(op->dtype);
    struct row_kernel kernel = {"a block for each row, in two passes",
                                .threads = 128,
                                .rows_per_block = 1,
                                .vector = fmax(1, fmin(4, aligned_bytes(op->cols * bytes) / bytes)),
                                .passes = 2,
                                .trip_cost = constants->row_trips,
                                .fixed_cycles = constants->rmsnorm_fixed_cycles,
                                .instructions = constants->rmsnorm_instructions};
    if (op->kind == OP_LAYERNORM) {
        kernel.fixed_cycles = constants->layernorm_fixed_cycles;
        kernel.instructions = constants->layernorm_instructions;
    } else if (op->kind == OP_RMSNORM && op->vector <= 1) {
        kernel.algorithm = "a block for each row, in two passes with scalar loads";
        kernel.threads = fmin(1024, 32 * ceil(op->cols / 32));
        kernel.vector = 1;
        kernel.trip_cost = constants->rmsnorm_trips;
    } else if (op->kind == OP_BATCHNORM || op->kind == OP_BATCHNORM_BACKWARD) {
        kernel.algorithm = "a block for each channel, in two passes with scalar loads";
        kernel.threads = 512;
        kernel.vector = 1;
        kernel.trip_cost = op->kind == OP_BATCHNORM ? constants->batchnorm_trips : constants->batchnorm_backward_trips;
        kernel.fixed_cycles = constants->batchnorm_fixed_cycles;
    }
    return kernel;
}

/* Later passes find the row in L1 or L2 only if the rows in flight fit there. */
static struct work row_work(const struct task *task, const struct row_kernel *kernel)
{
    const struct machine *machine = task->machine;
    const struct arch *arch = machine->arch;
    struct work work = {.blocks = ceil(task->op->rows / kernel->rows_per_block),
                        .blocks_per_sm = resident_blocks(arch, kernel->threads)};
    double input_bytes = task->amounts.input_bytes + task->amounts.weight_bytes, row_bytes = input_bytes / work.blocks;
    double sm_bytes = fmin(work.blocks_per_sm, ceil(work.blocks / machine->sms)) * row_bytes;
    double l1_misses = 1 - hit_share(sm_bytes, machine->constants->row_l1_capacity * (double)arch->l1.cache.size_bytes);
    double l2_misses = 1 - hit_share(fmin(input_bytes, sm_bytes * machine->sms),
                                     machine->constants->row_l2_capacity * machine->l2_bytes);
    double reads = 1 + (kernel->passes - 1) * l1_misses;
    double loads = kernel->rows_per_block * task->op->cols / kernel->vector;
    work.read_bytes = reads * row_bytes;
    work.written_bytes = task->amounts.output_bytes / work.blocks;
    work.dram_read_bytes = (reads - 1) * l2_misses * input_bytes;
    work.round_trips = kernel->trip_cost * reads * ceil(loads / kernel->threads);
    work.idle_cycles = kernel->fixed_cycles;
    work.issue_cycles = issue_cycles(arch, (kernel->passes + 1) * loads * INSTRUCTIONS_PER_ACCESS +
                                               kernel->threads * machine->constants->row_thread_instructions);
    add_arithmetic(task, kernel->instructions, kernel->special_instructions, &work);
    return work;
}

/* A pass over the inputs, after which blocks join their sums through memory, in `trips` round trips. */
static struct work sum_work(const struct task *task, double instructions, double trips)
{
    struct work work = stream_work(task->machine, task->amounts.input_bytes + task->amounts.weight_bytes, 0, 1);
    add_arithmetic(task, instructions, 0, &work);
    work.dram_written_bytes = 0;
    work.final_trips = trips;
    return work;
}

/* With channels last, one kernel sums every channel and another scales, both with scalar loads. */
static void plan_channels_last(const struct task *task, struct plan *plan)
{
    const struct constants *constants = task->machine->constants;
    struct work scaling = stream_work(task->machine, task->amounts.input_bytes + task->amounts.weight_bytes,
                                      task->amounts.output_bytes, 1);
    add_arithmetic(task, constants->batchnorm_nhwc_instructions, 0, &scaling);
    plan->algorithm = "a pass for the sums, and one to scale";
    plan_add_main(plan, sum_work(task, constants->batchnorm_nhwc_instructions, constants->outer_trips));
    plan_add(plan, scaling);
}

void plan_rows(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    const struct constants *constants = task->machine->constants;
    if (op->kind == OP_REDUCE) {
        /* Only long rows and columns are shared among blocks. */
        double sharing = fmin(1, op->cols / (op->outer ? 1024 : 65536));
        plan->algorithm = "one pass, then a tree of sums";
        plan_add_main(
            plan, sum_work(task, 1, sqrt(sharing) * (op->outer ? constants->outer_trips : constants->reduce_trips)));
    } else if (op->is_channels_last) {
        plan_channels_last(task, plan);
    } else {
        struct row_kernel kernel = (op->kind <= OP_SOFTMAX_BACKWARD ? softmax_kernel : norm_kernel)(task);
        plan->algorithm = kernel.algorithm;
        plan_add_main(plan, row_work(task, &kernel));
    }
    if (op->kind == OP_LAYERNORM_BACKWARD)
        plan_add(plan, sum_work(task, 4, constants->gain_gradient_trips));
}
