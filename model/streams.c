/* Kernels that pass once over their tensors. */
#include "model/streams.h"

#include <math.h>

enum { STREAM_THREADS = 128, THREAD_INSTRUCTIONS = 16 };

double resident_blocks(const struct arch *arch, double threads)
{
    return fmax(1, fmin(arch->sm.max_blocks, floor(arch->sm.max_warps * 32 / threads)));
}

double issue_cycles(const struct arch *arch, double thread_instructions)
{
    return thread_instructions / 32 / arch->sm.sub_cores;
}

/* Each thread loads what it needs at once, and then stores. */
static struct work pass_work(const struct machine *machine, double read_bytes, double written_bytes, double threads,
                             double load_bytes)
{
    double blocks = fmax(1, ceil(threads / STREAM_THREADS));
    double accesses = (read_bytes + written_bytes) / load_bytes;
    return (struct work){
        .blocks = blocks,
        .blocks_per_sm = resident_blocks(machine->arch, STREAM_THREADS),
        .pipe = LIMITER_FP32,
        .issue_cycles =
            issue_cycles(machine->arch, (threads * THREAD_INSTRUCTIONS + accesses * INSTRUCTIONS_PER_ACCESS) / blocks),
        .read_bytes = read_bytes / blocks,
        .written_bytes = written_bytes / blocks,
        .idle_trips = read_bytes > 0,
        .idle_cycles = machine->constants->stream_fixed_cycles,
    };
}

struct work stream_work(const struct machine *machine, double read_bytes, double written_bytes, double cached)
{
    double threads = fmax(read_bytes / 2, written_bytes) / WIDE_LOAD_BYTES;
    struct work work = pass_work(machine, read_bytes, written_bytes, threads, WIDE_LOAD_BYTES);
    work.dram_read_bytes = read_bytes * (1 - cached);
    work.dram_written_bytes = written_bytes * (1 - cached);
    return work;
}

/* Narrow types are converted on the way in and out. */
void add_arithmetic(const struct task *task, double instructions, double special, struct work *work)
{
    const struct arch *arch = task->machine->arch;
    struct multiplier unit = vector_unit_for(arch, task->op->dtype);
    double elements = task->op->rows * task->op->cols / work->blocks;
    double conversions = type_bytes(task->op->dtype) < 4 ? 2 : 0;
    work->pipe = unit.pipe;
    work->math_cycles = elements * instructions / unit.per_cycle;
    work->sfu_cycles = elements * special / arch->pipes.sfu.lanes;
    work->issue_cycles += issue_cycles(arch, elements * (instructions + conversions));
    work->math_j = 1e-12 * unit.pj_per_flop * work->blocks * elements * instructions;
    work->dram_read_bytes += task_dram_read_bytes(task);
    work->dram_written_bytes = task_dram_written_bytes(task);
}

/* Few large blocks, each of which loops over its share: how PyTorch goes over lists of tensors. */
static void plan_loops(const struct task *task, struct plan *plan)
{
    enum { THREADS = 512, THREAD_ELEMENTS = 4 };
    const struct op *op = task->op;
    double elements = op->rows * op->cols, blocks = ceil(elements / op->block_elements);
    struct work work = {.blocks = blocks,
                        .blocks_per_sm = resident_blocks(task->machine->arch, THREADS),
                        .read_bytes = task->amounts.input_bytes / blocks,
                        .written_bytes = task->amounts.output_bytes / blocks,
                        .round_trips =
                            task->machine->constants->loop_trips * ceil(op->block_elements / THREADS / THREAD_ELEMENTS),
                        .idle_cycles = task->machine->constants->loop_fixed_cycles};
    add_arithmetic(task, op->function->instructions + task->machine->constants->loop_instructions,
                   op->function->special_instructions, &work);
    plan->algorithm = "a loop in each block";
    plan_add_main(plan, work);
}

/* A thread takes four elements, or 16 bytes if that is more. With narrow loads it takes them one after another, and
 * works out an address for each. */
void plan_stream(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    const struct constants *constants = task->machine->constants;
    if (op->function && op->block_elements) {
        plan_loops(task, plan);
        return;
    }
    const struct function *function = op->function ? op->function : function_named("copy");
    double bytes = type_bytes(op->dtype), widest = fmax(4, WIDE_LOAD_BYTES / bytes);
    double vector = op->vector                                        ? fmin(op->vector, widest)
                    : function->is_scalar || op->kind == OP_TRANSPOSE ? 1
                                                                      : widest;
    double thread_elements = vector < widest ? fmax(vector, 4) : widest;
    struct work work = pass_work(task->machine, task->amounts.input_bytes + task->amounts.weight_bytes,
                                 task->amounts.output_bytes, op->rows * op->cols / thread_elements, vector * bytes);
    work.round_trips = constants->scalar_trips * (thread_elements / vector - 1);
    work.idle_trips += op->kind == OP_EMBEDDING;
    add_arithmetic(task, function->instructions, function->special_instructions, &work);
    if (vector == 1)
        work.issue_cycles +=
            issue_cycles(task->machine->arch, constants->scalar_instructions * STREAM_THREADS * thread_elements);
    plan->algorithm = vector == 1 ? "one pass with scalar loads" : "one pass with vector loads";
    plan_add_main(plan, work);
}
