/* Warpgroup mma: rate and latency by shape, type and where A is; how far a warp runs ahead; work beside it. */
#include "validate/micro/mbarrier.cuh"
#include "validate/micro/operands.cuh"

/* The sums are named PTX registers, since an asm statement with 128 operands would be unreadable. */
#define SUMS_4(p) p "0, " p "1, " p "2, " p "3"
#define SUMS_8(p) SUMS_4(p "a") ", " SUMS_4(p "b")
#define SUMS_16(p) SUMS_8(p "a") ", " SUMS_8(p "b")
#define SUMS_32(p) SUMS_16(p "a") ", " SUMS_16(p "b")
#define SUMS_64(p) SUMS_32(p "a") ", " SUMS_32(p "b")
#define SUMS_128(p) SUMS_64(p "a") ", " SUMS_64(p "b")
#define A_SHARED "%0"
#define A_REGISTERS "{%3, %4, %5, %6}"

#define WGMMA(Name, format_, n, k, sums, types, a, tail)                                                          \
    struct Name {                                                                                                 \
        static constexpr Format FORMAT = format_;                                                                 \
        static constexpr int MULTIPLY_ADDS = 64 * n * k;                                                          \
        DEVICE void declare()                                                                                     \
        {                                                                                                         \
            HOPPER_ASM(".reg .b32 " SUMS_##sums("sum") ";");                                                      \
        }                                                                                                         \
        DEVICE void run(uint64_t a_tile, uint64_t b_tile, unsigned adds, uint4 fragment)                          \
        {                                                                                                         \
            HOPPER_ASM("{ .reg .pred adds; setp.ne.u32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n "k" #k  \
                       "." types " {" SUMS_##sums("sum") "}, " a ", %1, adds" tail "; }" ::"l"(a_tile),           \
                       "l"(b_tile), "r"(adds), "r"(fragment.x), "r"(fragment.y), "r"(fragment.z), "r"(fragment.w) \
                       : "memory");                                                                               \
        }                                                                                                         \
        DEVICE void store(unsigned *to)                                                                           \
        {                                                                                                         \
            HOPPER_ASM("{ .reg .b32 t; mov.b32 t, " FIRST_OF_##sums "; st.global.u32 [%0], t; }" ::"l"(to)        \
                       : "memory");                                                                               \
        }                                                                                                         \
    }
#define FIRST_OF_4 "sum0"
#define FIRST_OF_8 "suma0"
#define FIRST_OF_16 "sumaa0"
#define FIRST_OF_32 "sumaaa0"
#define FIRST_OF_64 "sumaaaa0"
#define FIRST_OF_128 "sumaaaaa0"
#define BF16_SHAPE(n, sums)                                                         \
    WGMMA(Shared##n, BF16, n, 16, sums, "f32.bf16.bf16", A_SHARED, ", 1, 1, 0, 0"); \
    WGMMA(Registers##n, BF16, n, 16, sums, "f32.bf16.bf16", A_REGISTERS, ", 1, 1, 0")

namespace
{
BF16_SHAPE(8, 4);
BF16_SHAPE(16, 8);
BF16_SHAPE(32, 16);
BF16_SHAPE(64, 32);
BF16_SHAPE(128, 64);
BF16_SHAPE(256, 128);
WGMMA(Fp16, FP16, 256, 16, 128, "f32.f16.f16", A_SHARED, ", 1, 1, 0, 0");
WGMMA(Tf32, FP32, 256, 8, 128, "f32.tf32.tf32", A_SHARED, ", 1, 1");
WGMMA(Fp8, FP8, 256, 32, 128, "f32.e4m3.e4m3", A_SHARED, ", 1, 1");
WGMMA(Int8, INT8, 256, 32, 128, "s32.s8.s8", A_SHARED, "");
WGMMA(Transposed128, BF16, 128, 16, 64, "f32.bf16.bf16", A_SHARED, ", 1, 1, 1, 1");
} // namespace

enum Beside { NOTHING, SHARED_LOADS, SHARED_STORES, FP32_MATH, SPECIAL_MATH, BULK_LOADS, BESIDES };

struct Plan {
    unsigned turns, groups = 2, period_cycles = 0;
    Beside beside = NOTHING;
};

constexpr unsigned GROUP_THREADS = 128, A_BYTES = 8 * KIB, STAGE_BYTES = 48 * KIB, STAGES = 3, COPY_BYTES = 16 * KIB;
constexpr unsigned SIDE_AT = STAGES * STAGE_BYTES, FLAGS_AT = SIDE_AT + 4 * COPY_BYTES, SHARED_BYTES = FLAGS_AT + 64;
constexpr unsigned TURNS_PER_SUM = 64, SIDE_STEPS = 32, SOURCE_BYTES = 16 * MIB;
constexpr unsigned SIDE_COUNT_AT = 512;

/* Rows of 128 bytes, swizzled, in groups of eight. */
DEVICE uint64_t describe(unsigned address)
{
    return address >> 4 | uint64_t(1024 >> 4) << 16 | uint64_t(1024 >> 4) << 32 | uint64_t(1) << 62;
}

DEVICE void side_step(Beside beside, float4 &v)
{
    unsigned address = shared_address(shared_data) + SIDE_AT + threadIdx.x * sizeof v;
    if (beside == SHARED_LOADS)
        asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                     : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
                     : "r"(address));
    if (beside == SHARED_STORES)
        asm volatile("st.volatile.shared.v4.f32 [%4], {%0, %1, %2, %3};" ::"f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w),
                     "r"(address));
    if (beside == FP32_MATH)
        asm volatile("fma.rn.f32 %0, %0, %0, 0f3e000000;" : "+f"(v.x));
    if (beside == SPECIAL_MATH)
        asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(v.x));
}

/* Returns the instructions of one warp. */
template <Beside BESIDE> DEVICE unsigned work_beside(volatile unsigned *finished, unsigned *out)
{
    float4 values[8];
    unsigned steps = 0;
    for (int i = 0; i < 8; i++)
        values[i] = make_float4(i + threadIdx.x, 0, 0, 0);
    for (; !*finished; steps += 4 * SIDE_STEPS)
#pragma unroll
        for (unsigned i = 0; i < 4 * SIDE_STEPS; i++)
            side_step(BESIDE, values[i % 8]);
    for (float4 v : values)
        keep(__float_as_uint(v.x + v.y + v.z + v.w), out);
    return steps;
}

/* Returns the copies. */
DEVICE unsigned copy_beside(const char *source, volatile unsigned *finished)
{
    unsigned base = shared_address(shared_data), barriers = base + FLAGS_AT + MBARRIER_BYTES, copies = 0;
    for (unsigned i = 0; i < 4; i++)
        init_mbarrier(barriers + i * MBARRIER_BYTES, 1);
    fence_async();
    for (; !*finished; copies++) {
        unsigned barrier = barriers + copies % 4 * MBARRIER_BYTES;
        wait_parity(barrier, (copies / 4 + 1) % 2);
        arrive_expecting(barrier, COPY_BYTES);
        bulk_load(base + SIDE_AT + copies % 4 * COPY_BYTES,
                  source + (copies * gridDim.x + blockIdx.x) * COPY_BYTES % SOURCE_BYTES, COPY_BYTES, barrier);
    }
    for (unsigned i = copies; i < copies + 4; i++)
        wait_parity(barriers + i % 4 * MBARRIER_BYTES, (i / 4 + 1) % 2);
    return copies;
}

static __device__ __noinline__ void run_beside(Beside beside, const uint4 *operands, unsigned *out)
{
    volatile unsigned *finished = (unsigned *)(shared_data + FLAGS_AT);
    unsigned count = beside == SHARED_LOADS             ? work_beside<SHARED_LOADS>(finished, out)
                     : beside == SHARED_STORES          ? work_beside<SHARED_STORES>(finished, out)
                     : beside == FP32_MATH              ? work_beside<FP32_MATH>(finished, out)
                     : beside == SPECIAL_MATH           ? work_beside<SPECIAL_MATH>(finished, out)
                     : threadIdx.x % GROUP_THREADS == 0 ? copy_beside((const char *)operands, finished)
                                                        : 0;
    if (threadIdx.x % GROUP_THREADS == 0)
        out[SIDE_COUNT_AT + blockIdx.x % 64] = count;
}

DEVICE uint4 load_tiles(const uint4 *operands)
{
    for (unsigned i = threadIdx.x; i < SIDE_AT / sizeof(uint4); i += blockDim.x)
        ((uint4 *)shared_data)[i] = operands[i];
    *(unsigned *)(shared_data + FLAGS_AT) = 0;
    fence_async();
    return operands[threadIdx.x];
}

/* A turn is BATCH instructions and a wait that leaves PENDING turns unfinished. */
template <typename Wgmma, int BATCH, int PENDING, bool WITH_SIDE = false>
static __global__ void __launch_bounds__(3 * GROUP_THREADS, 1) multiply(const uint4 *operands, Plan plan, unsigned *out)
{
    Wgmma::declare();
    uint4 fragment = load_tiles(operands);
    unsigned group = __shfl_sync(ALL_LANES, threadIdx.x / GROUP_THREADS, 0), start = start_block(), stage = 0;
    if (WITH_SIDE && group == plan.groups)
        return run_beside(plan.beside, operands, out);
#pragma unroll 1
    for (unsigned turn = 0; turn < plan.turns; turn++, stage = stage == STAGES - 1 ? 0 : stage + 1) {
        unsigned tiles = shared_address(shared_data) + stage * STAGE_BYTES;
        uint64_t a = describe(tiles + group % 2 * A_BYTES), b = describe(tiles + 2 * A_BYTES);
        HOPPER_ASM("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            Wgmma::run(a + i % 4 * 2, b + i % 4 * 2, i > 0 || turn % TURNS_PER_SUM, fragment);
        HOPPER_ASM("wgmma.commit_group.sync.aligned;" ::: "memory");
        if (PENDING > 0)
            mark_turn(turn, plan.turns, out);
        HOPPER_ASM("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
        if (PENDING > 0 && plan.period_cycles)
            while (int(cycles() - start - (turn + 1) * plan.period_cycles) < 0)
                __nanosleep(100);
    }
    HOPPER_ASM("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    if (threadIdx.x % GROUP_THREADS == 0)
        atomicMax(out + blockIdx.x, cycles() - start);
    *(volatile unsigned *)(shared_data + FLAGS_AT) = 1;
    Wgmma::store(out + OUT_WORDS / 2 + threadIdx.x);
}

template <typename Kernel> static void start_plan(Kernel kernel, unsigned sms, Plan plan)
{
    launch(kernel, {sms, (plan.groups + (plan.beside != NOTHING)) * GROUP_THREADS, SHARED_BYTES},
           (const uint4 *)gpu().arena, plan, gpu().out);
}

/* Cycles of the SM per instruction. */
template <typename Wgmma, int BATCH, int PENDING> static double wgmma_cycles(unsigned groups)
{
    const unsigned turns = 256;
    auto time = [&](unsigned count) {
        return warm_readings(
            [&] {
                clear_readings(), start_plan(multiply<Wgmma, BATCH, PENDING>, 1, {count, groups});
            },
            1)[0];
    };
    return (time(2 * turns) - time(turns)) / (turns * BATCH * groups);
}

/* Columns: multiply-adds; one instruction and its wait; the interval for one group, and for two. */
template <typename Wgmma> static void report_wgmma(const char *name)
{
    fill_operands(Wgmma::FORMAT, MIB);
    report(name,
           {Wgmma::MULTIPLY_ADDS, wgmma_cycles<Wgmma, 1, 0>(1), wgmma_cycles<Wgmma, 16, 1>(1),
            wgmma_cycles<Wgmma, 16, 1>(2)},
           "cycles");
}
#define REPORT_SHAPE(n) report_wgmma<Shared##n>("a_shared/n=" #n), report_wgmma<Registers##n>("a_registers/n=" #n)

EXPERIMENT_FOR(HOPPER, wgmma, shapes)
{
    REPORT_SHAPE(8), REPORT_SHAPE(16), REPORT_SHAPE(32), REPORT_SHAPE(64), REPORT_SHAPE(128), REPORT_SHAPE(256);
    report_wgmma<Transposed128>("transposed/n=128");
    report_wgmma<Tf32>("tf32/n=256");
    report_wgmma<Fp8>("fp8/n=256");
    report_wgmma<Int8>("int8/n=256");
    report("four_then_wait/n=128", {wgmma_cycles<Shared128, 4, 0>(1), wgmma_cycles<Shared128, 4, 0>(2)}, "cycles");
}

constexpr int BURST = 16;

/* The clock after each instruction of a burst, and after the wait. */
template <typename Wgmma>
static __global__ void __launch_bounds__(GROUP_THREADS, 1) issue_burst(const uint4 *operands, Plan, unsigned *out)
{
    Wgmma::declare();
    uint4 fragment = load_tiles(operands);
    uint64_t times[BURST + 1], tile = describe(shared_address(shared_data));
#pragma unroll 1
    for (int lap = 0; lap < 2; lap++) {
        unsigned start = start_block();
        HOPPER_ASM("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int i = 0; i < BURST; i++)
            Wgmma::run(tile, tile, i, fragment), times[i] = wide_cycles();
        HOPPER_ASM("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
        times[BURST] = wide_cycles();
        for (int i = 0; i <= BURST && threadIdx.x == 0; i++)
            out[i] = unsigned(times[i] + (times[i] >> 63)) - start;
        Wgmma::store(out + OUT_WORDS / 2 + threadIdx.x);
    }
}

EXPERIMENT_FOR(HOPPER, wgmma, queue)
{
    auto issue_times = [](auto kernel) { return warm_readings([&] { start_plan(kernel, 1, {1, 1}); }, BURST + 1); };
    report("a_shared/n=64", issue_times(issue_burst<Shared64>), "cycles");
    report("a_shared/n=256", issue_times(issue_burst<Shared256>), "cycles");
    report("a_registers/n=64", issue_times(issue_burst<Registers64>), "cycles");
    report("a_registers/n=256", issue_times(issue_burst<Registers256>), "cycles");
}

/* Columns: cycles per wgmma; cycles per instruction of each of the four other warps, or per copy of 16 KiB. */
template <typename Wgmma> static void report_beside(const char *name)
{
    const char *const names[] = {"", "shared_loads", "shared_stores", "fp32", "sfu", "bulk_loads"};
    const unsigned turns = 1024;
    for (int beside = SHARED_LOADS; beside < BESIDES; beside++) {
        Plan plan = {turns, 2, 0, (Beside)beside};
        Series read = warm_readings([&] { clear_readings(), start_plan(multiply<Wgmma, 4, 1, true>, 1, plan); },
                                    SIDE_COUNT_AT + 1);
        report(label("%s/%s", name, names[beside]), {read[0] / (turns * 8), read[0] / read[SIDE_COUNT_AT]}, "cycles");
    }
}

EXPERIMENT_FOR(HOPPER, wgmma, beside)
{
    fill_operands(BF16, MIB);
    report_beside<Shared64>("a_shared/n=64");
    report_beside<Shared128>("a_shared/n=128");
    report_beside<Shared256>("a_shared/n=256");
    report_beside<Registers128>("a_registers/n=128");
}

/* A turn of two groups fills the tensor cores for 1024 cycles when N is 256. */
template <typename Wgmma, bool WITH_SIDE = false>
static Load wgmma_load(const std::string &name, unsigned busy_percent = 100, Format format = Wgmma::FORMAT,
                       unsigned sms = gpu().sms)
{
    return {name, format, SOURCE_BYTES, 8.0 * sms * Wgmma::MULTIPLY_ADDS, "multiply-adds", [=](unsigned turns) {
                start_plan(
                    multiply<Wgmma, 4, 1, WITH_SIDE>, sms,
                    {turns, 2, busy_percent < 100 ? 102400 / busy_percent : 0, WITH_SIDE ? BULK_LOADS : NOTHING});
            }};
}

std::vector<Load> wgmma_loads()
{
    if (gpu().generation != HOPPER)
        return {};
    return {
        wgmma_load<Shared256>("wgmma_bf16_zeros", 100, ZEROS),
        wgmma_load<Shared256>("wgmma_bf16_25_percent", 25),
        wgmma_load<Shared256>("wgmma_bf16_50_percent", 50),
        wgmma_load<Shared256>("wgmma_bf16_75_percent", 75),
        wgmma_load<Shared256>("wgmma_bf16_one_sm", 100, BF16, 1),
        wgmma_load<Shared256>("wgmma_bf16_half_of_the_sms", 100, BF16, gpu().sms / 2),
        wgmma_load<Fp16>("wgmma_fp16_50_percent", 50),
        wgmma_load<Tf32>("wgmma_tf32_50_percent", 50),
        wgmma_load<Fp8>("wgmma_fp8_50_percent", 50),
        wgmma_load<Int8>("wgmma_int8_50_percent", 50),
        wgmma_load<Shared256>("wgmma_bf16"),
        wgmma_load<Shared128>("wgmma_bf16_n128"),
        wgmma_load<Shared256, true>("wgmma_bf16_with_bulk_loads"),
        wgmma_load<Fp16>("wgmma_fp16"),
        wgmma_load<Tf32>("wgmma_tf32"),
        wgmma_load<Fp8>("wgmma_fp8"),
        wgmma_load<Int8>("wgmma_int8"),
    };
}
