/* Warp-level mma in every type: latency, rate, and what it costs the other pipes. */
#include "validate/micro/operands.cuh"

/* %0 to %3 are the sums, %4 to %7 A, and %8 and %9 B. A shape names those that it needs. */
#define MMA(Name, Type, constraint, format_, multiply_adds, text)                                                    \
    struct Name {                                                                                                    \
        using Value = Type;                                                                                          \
        static constexpr Format FORMAT = format_;                                                                    \
        static constexpr int MULTIPLY_ADDS = multiply_adds;                                                          \
        DEVICE void run(Type *d, const Type *a, const Type *b)                                                       \
        {                                                                                                            \
            asm volatile(IF_PRESENT("mma.sync.aligned." text)                                                        \
                         : "+" constraint(d[0]), "+" constraint(d[1]), "+" constraint(d[2]), "+" constraint(d[3])    \
                         : constraint(a[0]), constraint(a[1]), constraint(a[2]), constraint(a[3]), constraint(b[0]), \
                           constraint(b[1]));                                                                        \
        }                                                                                                            \
    }
#if HAS_AMPERE
#define IF_PRESENT(text) text
#else
#define IF_PRESENT(text) ""
#endif
#define FULL " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#define HALF_K " {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"

MMA(Fp16, unsigned, "r", FP16, 2048,
    "m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1};");
MMA(Fp16Fp32, unsigned, "r", FP16, 2048, "m16n8k16.row.col.f32.f16.f16.f32" FULL);
MMA(Fp16Fp32Short, unsigned, "r", FP16, 1024, "m16n8k8.row.col.f32.f16.f16.f32" HALF_K);
MMA(Bf16, unsigned, "r", BF16, 2048, "m16n8k16.row.col.f32.bf16.bf16.f32" FULL);
MMA(Tf32, unsigned, "r", FP32, 1024, "m16n8k8.row.col.f32.tf32.tf32.f32" FULL);
MMA(Tf32Short, unsigned, "r", FP32, 512, "m16n8k4.row.col.f32.tf32.tf32.f32" HALF_K);
MMA(Int8, unsigned, "r", INT8, 4096, "m16n8k32.row.col.s32.s8.s8.s32" FULL);
MMA(Int8Short, unsigned, "r", INT8, 2048, "m16n8k16.row.col.s32.s8.s8.s32" HALF_K);
MMA(Fp64Small, double, "d", FP64, 256, "m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%8}, {%0, %1};");
#if !HAS_HOPPER
#undef IF_PRESENT
#define IF_PRESENT(text) ""
#endif
MMA(Fp64, double, "d", FP64, 1024, "m16n8k8.row.col.f64.f64.f64.f64" FULL);

constexpr int PER_TURN = 64;

/* Each mma is followed by FILLERS independent FP32 instructions. */
template <typename Mma, int CHAINS, int FILLERS>
static __global__ void __launch_bounds__(12 * WARP) multiply(const uint4 *operands, unsigned turns, unsigned *out)
{
    typename Mma::Value sums[CHAINS][4] = {}, a[16], b[8], total = 0;
    float fillers[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int i = 0; i < 24; i++)
        (i < 16 ? a[i] : b[i - 16]) = ((const typename Mma::Value *)operands)[i * blockDim.x + threadIdx.x];
    unsigned start = start_block();
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        if (CHAINS > 1)
            mark_turn(turn, turns, out);
#pragma unroll
        for (int i = 0; i < PER_TURN; i++) {
            Mma::run(sums[i % CHAINS], a + (i / 2 + i / 8) % 4 * 4, b + (i % 2 + i / 8 % 2 * 2) * 2);
#pragma unroll
            for (int j = 0; j < FILLERS; j++)
                asm volatile("fma.rn.f32 %0, %0, %0, 0f3e000000;" : "+f"(fillers[(i * FILLERS + j) % 8]));
        }
    }
    for (int i = 0; i < 8; i++)
        total += sums[i % CHAINS][0] + sums[i % CHAINS][1] + sums[i % CHAINS][2] + sums[i % CHAINS][3] + fillers[i];
    finish_block(start, out);
    keep((unsigned)total, out);
}

/* Cycles of one sub-core per mma. */
template <typename Mma, int CHAINS, int FILLERS = 0> static double mma_cycles(unsigned warps_per_sub_core)
{
    const unsigned turns = 64;
    const uint4 *operands = fill_operands(Mma::FORMAT, MIB);
    auto time = [&](unsigned count) {
        return warm_readings(
            [&] {
                launch(multiply<Mma, CHAINS, FILLERS>, {1, 4 * WARP * warps_per_sub_core}, operands, count, gpu().out);
            },
            1)[0];
    };
    return (time(2 * turns) - time(turns)) / (turns * PER_TURN * warps_per_sub_core);
}

/* Columns: multiply-adds; latency; the interval for one warp, for two and for three. */
template <typename Mma> static void report_mma(const char *name)
{
    report(name,
           {Mma::MULTIPLY_ADDS, mma_cycles<Mma, 1>(1), mma_cycles<Mma, 8>(1), mma_cycles<Mma, 8>(2),
            mma_cycles<Mma, 8>(3)},
           "cycles");
}

EXPERIMENT_FOR(AMPERE, mma, types)
{
    report_mma<Fp16>("fp16");
    report_mma<Fp16Fp32>("fp16_fp32_sum");
    report_mma<Fp16Fp32Short>("fp16_fp32_sum_k8");
    report_mma<Bf16>("bf16");
    report_mma<Tf32>("tf32");
    report_mma<Tf32Short>("tf32_k4");
    report_mma<Int8>("int8");
    report_mma<Int8Short>("int8_k16");
    report_mma<Fp64Small>("fp64_m8n8k4");
}

EXPERIMENT_FOR(HOPPER, mma, hopper_types)
{
    report_mma<Fp64>("fp64");
}

EXPERIMENT_FOR(AMPERE, mma, beside_fp32)
{
    report("fillers", {2, 4, 8}, "axis");
    report("", {mma_cycles<Bf16, 8, 2>(3), mma_cycles<Bf16, 8, 4>(3), mma_cycles<Bf16, 8, 8>(3)}, "cycles");
}

/* A call, because even a predicated-off mma might wake the tensor cores. */
static __device__ __noinline__ unsigned multiply_once(unsigned operand)
{
    unsigned sums[4] = {}, operands[4] = {operand};
    Bf16::run(sums, operands, operands);
    return sums[0];
}

/* Blocks from `first_block` on issue one mma in every `period` turns. A turn is about 200 cycles of other work. */
static __global__ void multiply_rarely(unsigned period, unsigned first_block, unsigned turns, unsigned *out)
{
    unsigned sum = 0, wait = 0;
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        mark_turn(turn, turns, out);
        if (wait-- == 0 && blockIdx.x >= first_block)
            sum = multiply_once(sum), wait = period - 1;
        spin(cycles(), 100);
    }
    keep(sum, out);
}

std::vector<Load> rare_mma_loads()
{
    auto load = [](const std::string &name, unsigned period, unsigned first_block) {
        return Load{name,
                    ZEROS,
                    MIB,
                    0,
                    "",
                    [=](unsigned turns) { launch(multiply_rarely, whole_gpu(4 * WARP), period, first_block, turns, gpu().out); }};
    };
    std::vector<Load> loads = {load("once", ~0U, 0), load("on_another_sm", 1, gpu().sms - 1)};
    for (unsigned period : {1, 4, 16, 64, 256, 1024})
        loads.push_back(load(label("period=%u", period), period, 0));
    return loads;
}

template <typename Mma> static Load mma_load(const char *name)
{
    const unsigned warps = 8;
    return {name,
            Mma::FORMAT,
            MIB,
            1.0 * gpu().sms * warps * PER_TURN * Mma::MULTIPLY_ADDS,
            "multiply-adds",
            [=](unsigned turns) {
                launch(multiply<Mma, 8, 0>, whole_gpu(warps * WARP), (const uint4 *)gpu().arena, turns, gpu().out);
            }};
}

std::vector<Load> mma_loads()
{
    if (gpu().generation < AMPERE)
        return {};
    return {mma_load<Bf16>("mma_bf16"), mma_load<Tf32>("mma_tf32"), mma_load<Fp64Small>("mma_fp64")};
}
