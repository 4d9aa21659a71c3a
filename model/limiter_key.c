#include "model/limiter_key.h"

#include "archs/limiter_key.h"

/* A type that the tensor cores lack takes several passes of TF32, or on a systolic array of BF16. */
static const char *tensor_key(const struct arch *arch, enum data_type dtype)
{
    const struct arch_tensor *tensor = &arch->tensor;
    const struct {
        uint32_t rate;
        const char *key;
    } rows[TYPE_COUNT] = {[TYPE_FP64] = {tensor->fp64, "tensor.fp64"},
                          [TYPE_TF32] = {tensor->tf32, "tensor.tf32"},
                          [TYPE_FP16] = {tensor->fp16_fp32_sum, "tensor.fp16_fp32_sum"},
                          [TYPE_BF16] = {tensor->bf16, "tensor.bf16"},
                          [TYPE_FP8] = {tensor->fp8, "tensor.fp8"},
                          [TYPE_INT8] = {tensor->int8, "tensor.int8"}};
    return rows[rows[dtype].rate ? dtype : tensor->tf32 ? TYPE_TF32 : TYPE_BF16].key;
}

/* Of a plan's kernels, the one that adds most to a bound. */
static const struct work *most_bound(const struct machine *machine, const struct plan *plan, enum limiter limiter)
{
    const struct work *most = plan->kernels;
    for (const struct work *work = most + 1; work < plan->kernels + plan->count; work++)
        if (work_time(machine, work).bounds_us[limiter] > work_time(machine, most).bounds_us[limiter])
            most = work;
    return most;
}

static const char *latency_key(const struct machine *machine, const struct work *work)
{
    double trips = work->round_trips + work->idle_trips, misses = work_miss_share(work);
    return KEY_OF_LONGEST({work->idle_cycles, CLOCK_KEY},
                          {trips * misses * machine->dram_latency_cycles, "dram.latency"},
                          {(trips * (1 - misses) + work->final_trips) * machine->l2_latency_cycles, "l2.latency"});
}

const char *operator_limiter_key(const struct machine *machine, enum data_type dtype, const struct estimate *estimate)
{
    const struct arch *arch = machine->arch;
    const double *counters = estimate->kernel.counters;
    const struct work *work = most_bound(machine, &estimate->plan, estimate->kernel.limiter);
    if (estimate->kernel.limiter == work->pipe && work->has_fixed_rate)
        return CLOCK_KEY;
    switch (estimate->kernel.limiter) {
    case LIMITER_LAUNCH:
        return launch_key(arch);
    case LIMITER_BLOCK_RATE:
        return "launch.block_interval";
    case LIMITER_FP32:
        return arch->baseline.threads ? "baseline.vector_units" : "pipes.fp32.lanes";
    case LIMITER_FP64:
        return arch->baseline.threads ? "baseline.vector_units" : "pipes.fp64.lanes";
    case LIMITER_INTEGER:
        return "pipes.dp4a_lanes";
    case LIMITER_FP16:
        return "pipes.fp16.lanes";
    case LIMITER_SFU:
        return "pipes.sfu.lanes";
    case LIMITER_TENSOR:
        return tensor_key(arch, dtype);
    case LIMITER_INTERCONNECT:
        return KEY_OF_LONGEST(
            {work->read_bytes / arch->interconnect.sm_read_bytes_per_cycle, "interconnect.sm_read"},
            {work->written_bytes / arch->interconnect.sm_write_bytes_per_cycle, "interconnect.sm_write"});
    case LIMITER_L2:
        return KEY_OF_LONGEST({counters[COUNTER_L2_READ_SECTORS] / arch->l2.read_bytes_per_s, "l2.bandwidth"},
                              {counters[COUNTER_L2_WRITE_SECTORS] / arch->l2.write_bytes_per_s, "l2.write_bandwidth"});
    case LIMITER_DRAM:
        return "dram.bandwidth";
    case LIMITER_LATENCY:
        return latency_key(machine, work);
    default:
        return CLOCK_KEY;
    }
}
