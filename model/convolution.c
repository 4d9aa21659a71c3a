/* Convolutions: an implicit GEMM, Winograd's method or a depthwise stencil, whichever is fastest. */
#include "model/planners.h"

#include <math.h>

static bool uses_tensor_cores(const struct task *task)
{
    return multiplier_for(task->machine->arch, task->op->dtype).pipe == LIMITER_TENSOR;
}

/* Tensor-core kernels load 16 bytes of channels at a time, so fewer are padded. */
static struct product implicit_product(const struct task *task)
{
    const struct op *op = task->op;
    const struct constants *constants = task->machine->constants;
    bool is_tensor = uses_tensor_cores(task);
    double unit = is_tensor ? WIDE_LOAD_BYTES / type_bytes(op->dtype) : 1;
    double channels = padded(op->channels / op->groups, unit), filters = padded(op->filters / op->groups, unit);
    double taps = conv_taps(op), pixels = conv_output_pixels(op);
    struct product product = {
        op->groups,
        pixels,
        filters,
        channels * taps,
        op->dtype,
        .a_bytes = task->amounts.input_bytes,
        .b_bytes = task->amounts.weight_bytes,
        .c_bytes = task->amounts.output_bytes,
        .a_cached = task->cached.inputs,
        .b_cached = task->cached.weights,
        .c_cached = task->cached.outputs,
        .load_bytes = is_tensor ? WIDE_LOAD_BYTES : type_bytes(op->dtype),
        .efficiency = is_tensor ? constants->conv_tensor_efficiency : constants->conv_fma_efficiency,
        .is_implicit = true,
    };
    if (is_tensor && channels < 4 * unit)
        product.efficiency *= constants->conv_few_channels;
    if (op->kind == OP_CONV_DGRAD) {
        /* With a stride, most taps of an input pixel meet no output, and older kernels skip only some of them. */
        double spread = conv_stride_product(op);
        product.m = op->batch * op->depth * op->height * op->width;
        product.n = channels;
        bool skips = is_tensor && task->machine->arch->library.skips_strides;
        product.k = ceil(filters * taps / pow(spread, skips ? 1 : constants->conv_stride_skipping));
        product.efficiency *= constants->conv_dgrad_efficiency;
    } else if (op->kind == OP_CONV_WGRAD) {
        product.m = filters;
        product.n = channels * taps;
        product.k = pixels;
        product.efficiency *=
            is_tensor ? constants->conv_wgrad_tensor_efficiency : constants->conv_wgrad_fma_efficiency;
        product.most_splits = is_tensor && task->machine->arch->library.stages > 2 ? INFINITY : 2 * op->batch;
    }
    return product;
}

static void add_layout_change(const struct task *task, double bytes, double cached, struct plan *plan)
{
    struct work change = stream_work(task->machine, bytes, bytes, cached);
    change.idle_trips += task->machine->constants->conv_layout_trips;
    plan_add(plan, change);
}

/* Tensor cores want channels last, so other tensors are transposed on the way in and out. */
static void plan_implicit(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    bool is_plain_product =
        conv_taps(op) * conv_stride_product(op) == 1 &&
        aligned_bytes(op->depth * op->height * op->width * type_bytes(op->dtype)) == WIDE_LOAD_BYTES;
    bool changes_layout = uses_tensor_cores(task) && !op->is_channels_last && !is_plain_product;
    struct product product = implicit_product(task);
    /* Without that change, a 1 x 1 filter is a plain product for each image, which takes the older kernels. */
    product.avoids_wgmma = !op->is_channels_last && !changes_layout;
    plan->algorithm = changes_layout ? "implicit GEMM between changes of layout" : "implicit GEMM";
    if (changes_layout) {
        add_layout_change(task, task->amounts.input_bytes, task->cached.inputs, plan);
        add_layout_change(task, task->amounts.weight_bytes, task->cached.weights, plan);
    }
    plan_product(task->machine, &product, plan);
    if (uses_tensor_cores(task) && task->machine->arch->tensor.has_wgmma)
        plan->kernels[plan->main].final_trips += task->machine->constants->conv_setup_trips;
    if (changes_layout)
        add_layout_change(task, task->amounts.output_bytes, task->cached.outputs, plan);
}

/* Patches of `side` outputs each way become (side + filter - 1)^2 independent products over the channels. */
static struct product winograd_product(const struct task *task, double side)
{
    const struct op *op = task->op;
    double points = (side + op->filter_h - 1) * (side + op->filter_w - 1), bytes = type_bytes(op->dtype);
    double patches = op->batch * ceil(conv_output_height(op) / side) * ceil(conv_output_width(op) / side);
    struct product product = {points, patches, op->filters, op->channels, op->dtype, .load_bytes = WIDE_LOAD_BYTES};
    if (op->kind == OP_CONV_DGRAD) {
        product.n = op->channels;
        product.k = op->filters;
    } else if (op->kind == OP_CONV_WGRAD) {
        product.m = op->channels;
        product.k = patches;
    }
    product.a_bytes = points * product.m * product.k * bytes;
    product.b_bytes = points * product.k * product.n * bytes;
    product.c_bytes = points * product.m * product.n * bytes;
    product.a_cached = product.b_cached = product.c_cached =
        hit_share(product.a_bytes + product.b_bytes + product.c_bytes, task->machine->l2_bytes);
    return product;
}

/* The transforms are kernels of their own, and their results go through memory. */
static void plan_staged_winograd(const struct task *task, struct plan *plan)
{
    const struct machine *machine = task->machine;
    struct product product = winograd_product(task, task->op->filter_h == 3 ? 4 : 9);
    double cost = machine->constants->winograd_transform;
    product.efficiency = machine->constants->winograd_staged_efficiency;
    product.is_implicit = true;
    plan->algorithm = "Winograd with separate transforms";
    plan_add(plan, stream_work(machine, cost * task->amounts.input_bytes, cost * product.a_bytes, product.a_cached));
    plan_add(plan, stream_work(machine, cost * task->amounts.weight_bytes, cost * product.b_bytes, product.b_cached));
    plan_product(machine, &product, plan);
    plan_add(plan, stream_work(machine, cost * product.c_bytes, cost * task->amounts.output_bytes, product.c_cached));
}

/* One kernel transforms 2 x 2 patches in registers. A block takes 32 patches and 32 filters through all 16 products. */
static void plan_fused_winograd(const struct task *task, struct plan *plan)
{
    enum { TILE = 32, DEPTH = 8, MOST_LANES = 128 };
    const struct machine *machine = task->machine;
    const struct op *op = task->op;
    struct product product = winograd_product(task, 2);
    struct multiplier unit = multiplier_for(machine->arch, op->dtype);
    double patches = op->batch * padded(conv_output_height(op), 4) * padded(conv_output_width(op), 4) / 4;
    double multiply_adds = product.batch * TILE * TILE * padded(product.k, DEPTH);
    struct work work = {.blocks = ceil(patches / TILE) * ceil(product.n / TILE), .blocks_per_sm = 2, .pipe = unit.pipe};
    work.has_fixed_rate = unit.per_cycle >= MOST_LANES;
    work.math_cycles = multiply_adds / fmin(unit.per_cycle, MOST_LANES) / machine->constants->winograd_fused_efficiency;
    work.read_bytes =
        2 * product.batch * TILE * product.k * type_bytes(op->dtype) * machine->constants->winograd_fused_reads;
    work.written_bytes = task->amounts.output_bytes / work.blocks;
    work.idle_trips = 2;
    work.idle_cycles = machine->constants->winograd_fixed_cycles;
    work.dram_read_bytes = task_dram_read_bytes(task) + product.b_bytes * (1 - product.b_cached);
    work.dram_written_bytes = task_dram_written_bytes(task);
    work.math_j = 2e-12 * machine->constants->fma_energy * unit.pj_per_flop * work.blocks * multiply_adds;
    plan->algorithm = "fused Winograd";
    plan_add(plan, stream_work(machine, task->amounts.weight_bytes, product.b_bytes, product.b_cached));
    plan_add_main(plan, work);
}

/* No tiles: a thread makes one output, and its neighbours' loads hit in L1. */
static void plan_stencil(const struct task *task, double slots, struct plan *plan)
{
    const struct machine *machine = task->machine;
    struct work work =
        stream_work(machine, task->amounts.input_bytes + task->amounts.weight_bytes, task->amounts.output_bytes, 0);
    double taps = task->amounts.flops / 2 / work.blocks / 32;
    work.issue_cycles += taps * slots / machine->arch->sm.sub_cores;
    work.dram_read_bytes = task_dram_read_bytes(task);
    work.dram_written_bytes = task_dram_written_bytes(task);
    work.math_j = 1e-12 * machine->arch->energy.fp32_pj_per_flop * task->amounts.flops;
    plan->algorithm = "direct stencil";
    plan_add_main(plan, work);
}

static void plan_direct_gradient(const struct task *task, struct plan *plan)
{
    plan_stencil(task, task->machine->constants->conv_direct_slots, plan);
}

static void keep_faster(const struct task *task, void (*planner)(const struct task *, struct plan *), struct plan *best)
{
    struct plan other = {0};
    planner(task, &other);
    if (plan_time_us(task->machine, &other) < plan_time_us(task->machine, best))
        *best = other;
}

static void plan_one_pass(const struct task *task, struct plan *plan)
{
    const struct op *op = task->op;
    if (op->groups > 1 && op->groups == op->channels) {
        const struct constants *constants = task->machine->constants;
        double slots = op->is_channels_last ? constants->depthwise_nhwc_slots : constants->depthwise_nchw_slots;
        /* The input's gradient tries every tap at every pixel, whatever the stride. */
        plan_stencil(task,
                     op->kind == OP_CONV_DGRAD   ? slots * constants->depthwise_gradient * conv_stride_product(op)
                     : op->kind == OP_CONV_WGRAD ? slots * constants->depthwise_filter_gradient
                                                 : slots,
                     plan);
        return;
    }
    plan_implicit(task, plan);
    if (op->kind == OP_CONV_DGRAD && !uses_tensor_cores(task))
        keep_faster(task, plan_direct_gradient, plan);
    bool is_dense = op->stride_h * op->stride_w * op->dilation_h * op->dilation_w * op->groups == 1;
    bool is_planar = op->depth * op->filter_d == 1 && op->pad_d == 0;
    if (!is_dense || !is_planar || uses_tensor_cores(task) || op->dtype == TYPE_FP64 || op->dtype == TYPE_INT8 ||
        op->filter_h != op->filter_w)
        return;
    if (op->filter_h == 3 && op->kind != OP_CONV_WGRAD)
        keep_faster(task, plan_fused_winograd, plan);
    if ((op->filter_h == 3 || op->filter_h == 5) && task->machine->arch->library.stages_winograd)
        keep_faster(task, plan_staged_winograd, plan);
}

void plan_convolution(const struct task *task, struct plan *plan)
{
    if (task->op->kind != OP_CONV_BACKWARD) {
        plan_one_pass(task, plan);
        return;
    }
    struct op op = *task->op;
    struct task part = {task->machine, &op, .cached = task->cached};
    struct plan filters = {0};
    op.kind = OP_CONV_DGRAD;
    part.amounts = op_amounts(&op);
    plan_one_pass(&part, plan);
    op.kind = OP_CONV_WGRAD;
    part.amounts = op_amounts(&op);
    plan_one_pass(&part, &filters);
    for (unsigned i = 0; i < filters.count; i++)
        plan_add(plan, filters.kernels[i]);
}
