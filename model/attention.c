/* Fused attention, as in FlashAttention: a block keeps a tile of queries and streams keys and values past it. The
 * heads that share keys are packed into one tile, and few tiles split their keys so as to fill the GPU. */
#include "model/planners.h"

#include "common/numbers.h"
#include "model/streams.h"

#include <math.h>

enum { MAX_SPLITS = 128, TF32_PRODUCTS = 3 };

/* Instructions for each score, counted and not measured. A bias is loaded, widened and added. Dropout takes a sixteenth
 * of a Philox call, and then compares and selects. */
enum { BIAS_INSTRUCTIONS = 2, DROPOUT_INSTRUCTIONS = 7 };

struct tiling {
    double queries, keys;          /* a tile's sides */
    double tiles;                  /* of queries, over all heads */
    double mean_steps, most_steps; /* tiles of keys that one of them meets */
};

static double shared_heads(const struct op *op)
{
    return op->heads / op->kv_heads;
}

/* Of a key and a value. */
static double mean_row_bytes(const struct op *op)
{
    return (op->head_dim + attention_value_dim(op)) / 2 * type_bytes(op->dtype);
}

/* Two tiles of keys and values, and one of queries, must fit in shared memory. */
static struct tiling choose_tiling(const struct task *task)
{
    const struct op *op = task->op;
    const struct arch *arch = task->machine->arch;
    double rows = op->seq_q * shared_heads(op), row_bytes = mean_row_bytes(op);
    struct tiling tiling = {.queries = rows <= 64 && arch->tensor.has_wgmma ? 64 : 128, .keys = 128};
    double buffers = arch->tensor.has_wgmma ? 4 : 2;
    while (tiling.keys > 16 &&
           (tiling.queries + buffers * tiling.keys) * row_bytes > (double)arch->shared.max_per_block_bytes)
        tiling.keys /= 2;
    tiling.tiles = op->batch * op->kv_heads * ceil(rows / tiling.queries);
    tiling.most_steps = tiling.mean_steps = ceil(attention_keys(op) / tiling.keys);
    if (op->causal && op->seq_q > 1) {
        /* A tile goes on to its last query's last key, and then to the end of that tile of keys. */
        double span = fmin(op->seq_q, tiling.queries / shared_heads(op));
        double mean_keys = attention_pairs(op) / op->seq_q + span / 2 + fmax(0, tiling.keys - span) / 2;
        tiling.mean_steps = fmax(1, fmin(tiling.most_steps, mean_keys / tiling.keys));
    }
    return tiling;
}

/* FlashAttention needs tensor cores and has no FP32. The rest falls to PyTorch's memory-efficient kernel. */
static bool takes_older_kernel(const struct task *task)
{
    return task->op->dtype == TYPE_FP32 || multiplier_for(task->machine->arch, task->op->dtype).pipe != LIMITER_TENSOR;
}

/* The older kernel makes an FP32 product of three TF32 ones where it can, and otherwise uses the lanes. It takes turns
 * between multiplying and handling operands, and faster multipliers do not shorten the latter. */
static struct multiplier attention_multiplier(const struct task *task)
{
    const struct arch *arch = task->machine->arch;
    struct multiplier unit = multiplier_for(arch, task->op->dtype), tf32 = multiplier_for(arch, TYPE_TF32);
    if (!takes_older_kernel(task))
        return unit;
    if (task->op->dtype == TYPE_FP32 && tf32.per_cycle > 0)
        unit = (struct multiplier){tf32.pipe, tf32.per_cycle / TF32_PRODUCTS, tf32.pj_per_flop * TF32_PRODUCTS};
    double operand_cycles = task->machine->constants->attention_operand_slots / arch->sm.sub_cores / WARP_LANES;
    unit.per_cycle = 1 / (1 / unit.per_cycle + operand_cycles);
    return unit;
}

/* The two products take turns with the softmax, unless wgmma lets one warpgroup's hide another's. */
static void add_products_and_softmax(const struct task *task, const struct tiling *tiling, double steps,
                                     struct work *work)
{
    const struct constants *constants = task->machine->constants;
    const struct arch *arch = task->machine->arch;
    struct multiplier unit = attention_multiplier(task);
    bool is_asynchronous = arch->tensor.has_wgmma && type_bytes(task->op->dtype) <= 2;
    bool is_backward = task->op->kind == OP_ATTENTION_BACKWARD;
    double scores = steps * tiling->queries * tiling->keys;
    double pairs = task->op->batch * task->op->heads * attention_pairs(task->op);
    double multiply_adds = scores * task->amounts.flops / 2 / pairs;
    double softmax_cycles = scores / arch->pipes.sfu.lanes;
    work->pipe = unit.pipe;
    work->sfu_cycles = softmax_cycles;
    work->math_cycles = is_asynchronous ? multiply_adds / unit.per_cycle / constants->attention_wgmma_efficiency +
                                              constants->attention_wgmma_softmax * softmax_cycles
                                        : multiply_adds / unit.per_cycle / constants->attention_mma_efficiency +
                                              constants->attention_mma_softmax * softmax_cycles;
    work->idle_cycles =
        is_asynchronous ? constants->attention_wgmma_fixed_cycles : constants->attention_mma_fixed_cycles;
    work->round_trips = steps * (is_asynchronous ? constants->attention_wgmma_trips : constants->attention_mma_trips);
    if (is_backward && !takes_older_kernel(task))
        work->math_cycles /= constants->attention_backward_efficiency;
    work->math_cycles += issue_cycles(
        arch, scores * ((task->op->bias_bytes ? BIAS_INSTRUCTIONS : 0) + task->op->dropout * DROPOUT_INSTRUCTIONS));
    double filled = fmin(1, task->op->seq_q * shared_heads(task->op) / tiling->queries);
    work->math_j =
        2e-12 * constants->attention_energy * unit.pj_per_flop * work->blocks * multiply_adds * (1 + filled) / 2;
}

static struct work attention_work(const struct task *task, const struct tiling *tiling, double splits)
{
    const struct op *op = task->op;
    const struct machine *machine = task->machine;
    double steps = splits > 1 ? ceil(tiling->mean_steps / splits) : tiling->mean_steps;
    double row_bytes = mean_row_bytes(op);
    double query_bytes = op->batch * op->heads * op->seq_q * op->head_dim * type_bytes(op->dtype) / tiling->tiles;
    struct work work = {.blocks = tiling->tiles * splits, .blocks_per_sm = 1, .idle_trips = 1};
    add_products_and_softmax(task, tiling, steps, &work);
    work.read_bytes = query_bytes + 2 * fmin(steps * tiling->keys, attention_keys(op)) * row_bytes;
    /* Each block loads the bias of its own scores, though heads may share it in memory. */
    if (op->bias_bytes)
        work.read_bytes += op->batch * op->heads * attention_pairs(op) * type_bytes(op->dtype) / work.blocks;
    work.written_bytes =
        splits > 1 ? query_bytes / type_bytes(op->dtype) * SUM_BYTES : task->amounts.output_bytes / work.blocks;
    work.idle_cycles +=
        machine->constants->attention_store * work.written_bytes / machine->arch->interconnect.sm_write_bytes_per_cycle;
    work.longest_over_mean = tiling->most_steps / tiling->mean_steps;
    work.dram_read_bytes = task_dram_read_bytes(task);
    work.dram_written_bytes = task_dram_written_bytes(task);
    return work;
}

static void plan_split(const struct task *task, const struct tiling *tiling, double splits, struct plan *plan)
{
    const struct machine *machine = task->machine;
    struct work work = attention_work(task, tiling, splits);
    *plan = (struct plan){
        .algorithm = "fused attention", .tile_rows = tiling->queries, .tile_columns = tiling->keys, .splits = splits};
    plan_add_main(plan, work);
    if (splits == 1)
        return;
    double partial_bytes = work.blocks * work.written_bytes;
    struct work join =
        stream_work(machine, partial_bytes, task->amounts.output_bytes, hit_share(partial_bytes, machine->l2_bytes));
    join.idle_cycles += machine->constants->attention_join_cycles;
    plan_add(plan, join);
}

void plan_attention(const struct task *task, struct plan *plan)
{
    const struct machine *machine = task->machine;
    struct tiling tiling = choose_tiling(task);
    plan_split(task, &tiling, 1, plan);
    if (task->op->kind == OP_ATTENTION_BACKWARD) {
        /* One pass before clears the queries' FP32 gradient, and one after rounds it. */
        double queries = task->amounts.input_bytes, sums = queries / type_bytes(task->op->dtype) * SUM_BYTES;
        plan_add(plan, stream_work(machine, 2 * queries, sums, task->cached.outputs));
        plan_add(plan, stream_work(machine, sums, queries, task->cached.outputs));
        return;
    }
    for (int fills = 1; fills <= 4 && tiling.tiles < machine->sms; fills++) {
        double splits = fmin(floor(fills * machine->sms / tiling.tiles), fmin(floor(tiling.mean_steps), MAX_SPLITS));
        struct plan other;
        plan_split(task, &tiling, fmax(splits, 1), &other);
        if (plan_time_us(machine, &other) < plan_time_us(machine, plan))
            *plan = other;
    }
}
