/* Which unit computes in each data type, and how fast. */
#include "model/planners.h"

/* Its longer mantissa against BF16's, as measured on an H100. */
static const double FP16_ENERGY_RATIO = 1.085;

struct multiplier vector_unit_for(const struct arch *arch, enum data_type dtype)
{
    const struct arch_baseline *baseline = &arch->baseline;
    double lanes = baseline->vector_bits / 32.0 * baseline->vector_units;
    if (dtype == TYPE_FP64)
        return (struct multiplier){LIMITER_FP64, baseline->threads ? lanes / 2 : arch->pipes.fp64.lanes,
                                   arch->energy.fp64_pj_per_flop};
    return (struct multiplier){LIMITER_FP32, baseline->threads ? lanes : arch->pipes.fp32.lanes,
                               arch->energy.fp32_pj_per_flop};
}

/* Without tensor cores, FP16 is only a format for storage, unless packed arithmetic is faster. INT8
 * takes dot products of four pairs. */
struct multiplier multiplier_for(const struct arch *arch, enum data_type dtype)
{
    const struct arch_tensor *tensor = &arch->tensor;
    const double rates[TYPE_COUNT] = {
        [TYPE_FP64] = tensor->fp64, [TYPE_TF32] = tensor->tf32, [TYPE_FP16] = tensor->fp16_fp32_sum,
        [TYPE_BF16] = tensor->bf16, [TYPE_FP8] = tensor->fp8,   [TYPE_INT8] = tensor->int8};
    if (rates[dtype] > 0) {
        double pj = dtype == TYPE_FP64 ? arch->energy.fp64_pj_per_flop / 2
                                       : arch->energy.tensor_pj_per_flop * type_bytes(dtype) / 2 *
                                             (dtype == TYPE_FP16 ? FP16_ENERGY_RATIO : 1);
        return (struct multiplier){LIMITER_TENSOR, rates[dtype], pj};
    }
    struct multiplier unit = vector_unit_for(arch, dtype);
    /* A systolic array has no other way to multiply: FP32 takes it six BF16 passes, and FP16 is converted. */
    if (arch->baseline.matrix_size >= SYSTOLIC_SIZE) {
        double passes = dtype == TYPE_FP32 ? 6 : dtype == TYPE_TF32 ? 3 : dtype == TYPE_FP16;
        return (struct multiplier){LIMITER_TENSOR, passes ? tensor->bf16 / passes : 0,
                                   passes * arch->energy.tensor_pj_per_flop};
    }
    if (dtype == TYPE_INT8 && !arch->baseline.threads)
        return (struct multiplier){LIMITER_INTEGER, DP4A_PRODUCTS * arch->pipes.dp4a_lanes,
                                   unit.pj_per_flop / DP4A_PRODUCTS};
    if (dtype == TYPE_FP16 && !arch->baseline.threads && 2 * arch->pipes.fp16.lanes > unit.per_cycle)
        return (struct multiplier){LIMITER_FP16, 2 * arch->pipes.fp16.lanes, unit.pj_per_flop / 2};
    return dtype == TYPE_FP64 || dtype == TYPE_FP32 || dtype == TYPE_FP16 ? unit : (struct multiplier){0};
}
