/* Latency and issue interval of each class of instruction, alone and in pairs; the warp scheduler. */
#include "validate/micro/device.cuh"

/* An operation sets %0 from %0 and %1; %2 is a constant. Values take turns as target, so nothing can be folded. */
#define WORD_OPERATION(Name, text) OPERATION(Name, unsigned, "r", text)
#define WIDE_OPERATION(Name, text) OPERATION(Name, uint64_t, "l", text)
#define HALVES "{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %1;"

WORD_OPERATION(Ffma, "fma.rn.f32 %0, %1, 0f3f000000, %0;");
WORD_OPERATION(Fadd, "add.rn.f32 %0, %0, %1;");
WORD_OPERATION(Fmnmx, "{ .reg .f32 t; neg.f32 t, %1; max.f32 %0, %0, t; }");
WORD_OPERATION(Imad, "mad.lo.u32 %0, %1, 77, %0;");
WORD_OPERATION(ImadHigh, "mul.hi.u32 %0, %1, %0;");
WIDE_OPERATION(ImadWide, HALVES "mul.wide.u32 %0, lo, hi; }");
WORD_OPERATION(Iadd3, "{ .reg .b32 t; add.u32 t, %0, %1; add.u32 %0, t, 77; }");
WORD_OPERATION(Shf, "shf.l.wrap.b32 %0, %0, %1, 7;");
WORD_OPERATION(Prmt, "prmt.b32 %0, %0, %1, 0x5241;");
WORD_OPERATION(Idp, "dp4a.u32.u32 %0, %1, %1, %0;");
WORD_OPERATION(Hfma2, "fma.rn.f16x2 %0, %1, %1, %0;");
WORD_OPERATION(HalfToFloat, "{ .reg .b16 lo, hi; mov.b32 {lo, hi}, %1; cvt.f32.f16 %0, hi; }");
WORD_OPERATION(FloatToHalf, "{ .reg .b16 t; cvt.rn.f16.f32 t, %1; cvt.u32.u16 %0, t; }");
WIDE_OPERATION(Dfma, "fma.rn.f64 %0, %1, 0d3fe0000000000000, %0;");
WIDE_OPERATION(Dadd, "add.rn.f64 %0, %0, %1;");
WORD_OPERATION(Ex2, "ex2.approx.ftz.f32 %0, %1;");
WORD_OPERATION(Rsq, "rsqrt.approx.ftz.f32 %0, %1;");
WORD_OPERATION(Tanh, "tanh.approx.f32 %0, %1;");
WORD_OPERATION(F2i, "cvt.rzi.ftz.s32.f32 %0, %1;");
WORD_OPERATION(I2fp, "cvt.rn.f32.s32 %0, %1;");
WORD_OPERATION(I2f, "cvt.rp.f32.s32 %0, %1;");
WORD_OPERATION(Frnd, "{ .reg .f32 t; neg.f32 t, %1; cvt.rmi.ftz.f32.f32 %0, t; }");
WIDE_OPERATION(FloatToDouble, HALVES "cvt.f64.f32 %0, hi; }");
WIDE_OPERATION(DoubleToLong, "cvt.rzi.s64.f64 %0, %1;");
WIDE_OPERATION(LongToDouble, "cvt.rn.f64.s64 %0, %1;");
WORD_OPERATION(Popc, "popc.b32 %0, %1;");
WORD_OPERATION(Flo, "bfind.u32 %0, %1;");
WORD_OPERATION(Shfl, "shfl.sync.bfly.b32 %0, %1, 1, 31, 0xffffffff;");
WORD_OPERATION(CompareVote, "{ .reg .pred p; setp.gt.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, 0xffffffff; }");
WORD_OPERATION(CompareSelect, "{ .reg .pred p; setp.gt.u32 p, %1, %2; selp.b32 %0, %0, 77, p; }");
WORD_OPERATION(MatchDistinct, "match.any.sync.b32 %0, %1, 0xffffffff;");
WORD_OPERATION(MatchSame, "{ .reg .b32 t; and.b32 t, %1, 0x100; match.any.sync.b32 %0, t, 0xffffffff; }");
WORD_OPERATION(SpecialRegister, "{ .reg .b32 t; mov.u32 t, %%warpid; add.u32 %0, %1, t; }");
#if HAS_AMPERE
WORD_OPERATION(F2fp, "cvt.rn.f16x2.f32 %0, %0, %1;");
WORD_OPERATION(Bfma2, "fma.rn.bf16x2 %0, %1, %1, %0;");
WORD_OPERATION(Redux, "redux.sync.add.u32 %0, %1, 0xffffffff;");
#else
WORD_OPERATION(F2fp, "");
WORD_OPERATION(Bfma2, "");
WORD_OPERATION(Redux, "");
#endif

constexpr int TURNS = 32, STEPS_PER_TURN = 128;

template <typename Operation, int CHAINS> struct Chains {
    typename Operation::Value values[CHAINS + 1][2], constant;

    __device__ explicit Chains(unsigned seed)
    {
        constant = seed + threadIdx.x;
        for (int chain = 0; chain < CHAINS; chain++)
            for (int side = 0; side < 2; side++)
                values[chain][side] =
                    scramble(constant + chain * 64 + side * 32) * (typename Operation::Value)0x100000001;
    }

    __device__ void step(int chain, int side)
    {
        if (chain < CHAINS)
            Operation::run(values[chain][side], values[chain][!side], constant);
    }

    __device__ unsigned sum() const
    {
        uint64_t total = 0;
        for (int chain = 0; chain < CHAINS; chain++)
            total += values[chain][0] ^ values[chain][1];
        return unsigned(total >> 32 ^ total);
    }
};

template <typename A, int A_CHAINS, typename B, int B_CHAINS>
static __global__ void run_chains(unsigned seed, int turns, unsigned *out)
{
    Chains<A, A_CHAINS> a(seed);
    Chains<B, B_CHAINS> b(seed + 1000);
    unsigned start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++)
#pragma unroll
        for (int round = 0; round < STEPS_PER_TURN / (A_CHAINS + B_CHAINS); round++)
#pragma unroll
            for (int chain = 0; chain < A_CHAINS; chain++)
                a.step(chain, round % 2), b.step(chain, round % 2);
    finish_block(start, out);
    keep(a.sum() + b.sum(), out);
}

/* Cycles of one sub-core per instruction. Two run lengths take the start and the end out. */
static double step_cycles(void (*kernel)(unsigned, int, unsigned *), unsigned warps_per_sub_core)
{
    auto time = [&](int turns) {
        return warm_readings([&] { launch(kernel, {1, 4 * WARP * warps_per_sub_core}, 1U, turns, gpu().out); }, 1)[0];
    };
    return (time(2 * TURNS) - time(TURNS)) / (TURNS * STEPS_PER_TURN * warps_per_sub_core);
}

/* Columns: latency; the interval for one warp; the interval for four. */
template <typename Operation> static void report_alone(const char *name)
{
    auto independent = run_chains<Operation, 8, Operation, 0>;
    report(name,
           {step_cycles(run_chains<Operation, 1, Operation, 0>, 1), step_cycles(independent, 1),
            step_cycles(independent, 4)},
           "cycles");
}
#define ALONE(Operation) report_alone<Operation>(#Operation)

EXPERIMENT(pipes, alone)
{
    ALONE(Ffma), ALONE(Fadd), ALONE(Fmnmx), ALONE(Imad), ALONE(ImadHigh), ALONE(ImadWide), ALONE(Iadd3), ALONE(Shf);
    ALONE(Prmt), ALONE(Idp), ALONE(Hfma2), ALONE(HalfToFloat), ALONE(FloatToHalf), ALONE(Dfma), ALONE(Dadd);
    ALONE(Ex2), ALONE(Rsq), ALONE(Tanh), ALONE(F2i), ALONE(I2fp), ALONE(I2f), ALONE(Frnd), ALONE(FloatToDouble);
    ALONE(DoubleToLong), ALONE(LongToDouble), ALONE(Popc), ALONE(Flo), ALONE(Shfl), ALONE(CompareVote);
    ALONE(CompareSelect), ALONE(MatchDistinct), ALONE(MatchSame), ALONE(SpecialRegister);
    if (gpu().generation >= AMPERE)
        ALONE(F2fp), ALONE(Bfma2), ALONE(Redux);
}

/* Cycles for one of each: the sum of their intervals if they share a pipe, the larger if not. */
#define PAIR(A, B) report(#A "+" #B, 2 * step_cycles(run_chains<A, 4, B, 4>, 4), "cycles")

EXPERIMENT(pipes, pairs)
{
    PAIR(Ffma, Imad), PAIR(Ffma, Shf), PAIR(Ffma, ImadWide), PAIR(Ffma, Hfma2), PAIR(Ffma, Dfma), PAIR(Imad, Shf);
    PAIR(Imad, Hfma2), PAIR(Imad, Dfma), PAIR(Imad, Idp), PAIR(Imad, I2fp), PAIR(Imad, HalfToFloat),
        PAIR(Shf, ImadWide);
    PAIR(Shf, Hfma2), PAIR(Shf, Dfma), PAIR(Shf, I2fp), PAIR(Shf, Fmnmx), PAIR(Dfma, Hfma2), PAIR(Ex2, F2i),
        PAIR(Ex2, Popc);
    PAIR(Ex2, Shfl), PAIR(Ex2, FloatToDouble), PAIR(Dfma, FloatToDouble), PAIR(Ex2, Dfma);
    if (gpu().generation >= AMPERE)
        PAIR(Shf, F2fp), PAIR(Imad, F2fp), PAIR(Ex2, F2fp);
}

/* Each warp's time to finish. */
template <typename Operation, int CHAINS> static __global__ void race(unsigned seed, unsigned *out)
{
    Chains<Operation, CHAINS> chains(seed);
    unsigned start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < 4 * TURNS; turn++)
#pragma unroll
        for (int i = 0; i < STEPS_PER_TURN; i++)
            chains.step(i % CHAINS, i / CHAINS % 2);
    unsigned end = cycles();
    if (sm_id() == 0 && warp_slot() % 4 == 0)
        out[warp_slot() / 4] = end - start;
    keep(chains.sum(), out);
}

/* More warps than a sub-core can serve. A fixed priority lets some finish early; a fair policy ends them together. */
EXPERIMENT(pipes, scheduler)
{
    auto finishes = [](const char *name, auto kernel) {
        for (Shape shape : {Shape{1 * gpu().sms, 1024}, Shape{8 * gpu().sms, 128}, Shape{gpu().sms, 384}}) {
            unsigned warps = shape.blocks / gpu().sms * shape.threads / WARP / 4;
            clear_readings();
            report(label("%s/threads=%u", name, shape.threads),
                   warm_readings([&] { launch(kernel, shape, 1U, gpu().out); }, warps), "cycles");
        }
    };
    finishes("ffma_chains=1", race<Ffma, 1>);
    finishes("ffma_chains=2", race<Ffma, 2>);
    finishes("ffma_chains=8", race<Ffma, 8>);
    finishes("alu_chains=1", race<Shf, 1>);
    finishes("alu_chains=8", race<Shf, 8>);
    finishes("mufu_chains=1", race<Ex2, 1>);
}

constexpr int MARKS = 12;

/* The clock after each run of eight instructions, for the warps of one sub-core. */
template <int CHAINS> static __global__ void mark_runs(unsigned seed, unsigned *out)
{
    Chains<Ffma, CHAINS> chains(seed);
    unsigned marks[MARKS];
#pragma unroll 1
    for (unsigned lap = 0; lap <= seed; lap++) {
        __syncthreads();
#pragma unroll
        for (int mark = 0; mark < MARKS; mark++) {
            marks[mark] = cycles();
#pragma unroll
            for (int i = 0; i < 8; i++)
                chains.step(i % CHAINS, (mark * 8 + i) / CHAINS % 2);
        }
    }
    for (int mark = 0; mark < MARKS && warp_id() % 4 == 0; mark++)
        out[warp_id() / 4 * MARKS + mark] = marks[mark];
    keep(chains.sum(), out);
}

EXPERIMENT(pipes, issue_order)
{
    auto trace = [](int chains, auto kernel, unsigned warps) {
        Series marks = warm_readings([&] { launch(kernel, {1, warps * 4 * WARP}, 1U, gpu().out); }, warps * MARKS);
        double first = deciles(marks)[0];
        for (double &mark : marks)
            mark -= first;
        for (unsigned warp = 0; warp < warps; warp++)
            report(label("chains=%d/warp=%u", chains, warp * 4), slice(marks, warp * MARKS, MARKS), "cycles");
    };
    trace(8, mark_runs<8>, 4);
    trace(1, mark_runs<1>, 8);
}
