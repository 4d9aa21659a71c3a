/* Branches, calls, divergence and barriers. */
#include "validate/micro/device.cuh"

constexpr int TURNS = 512;

DEVICE void work(float &value, int steps)
{
#pragma unroll
    for (int i = 0; i < steps; i++)
        asm volatile("fma.rn.f32 %0, %0, %0, 0f3f000000;" : "+f"(value));
}

/* Cycles a turn for 1, 4 and 32 warps. */
template <typename... Parameters>
static void report_turns(const std::string &detail, void (*kernel)(int, unsigned *, Parameters...),
                         Parameters... arguments)
{
    Series row;
    for (unsigned warps : {1, 4, 32})
        row.push_back(warm_readings(
                          [&] {
                              launch(kernel, {1, warps * WARP}, TURNS, gpu().out, arguments...);
                          },
                          1)[0] /
                      TURNS);
    report(detail, row, "cycles");
}

template <int STEPS> static __global__ void loop(int turns, unsigned *out)
{
    float value = threadIdx.x;
    unsigned start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++)
        work(value, STEPS);
    finish_block(start, out);
    keep(__float_as_uint(value), out);
}

/* Four times a turn, the lanes in `skipping` jump over a run of instructions. */
template <int STEPS> static __global__ void skip(int turns, unsigned *out, unsigned skipping)
{
    float value = threadIdx.x;
    unsigned start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++)
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (!(skipping >> (lane_id() ^ i) & 1))
                work(value, STEPS);
            work(value, 1);
        }
    finish_block(start, out);
    keep(__float_as_uint(value), out);
}

static __global__ void two_paths(int turns, unsigned *out, unsigned first_lanes)
{
    float value = threadIdx.x;
    unsigned other = threadIdx.x, start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
        if (first_lanes >> (lane_id() ^ (turn & 1)) & 1)
            work(value, 16);
        else
#pragma unroll
            for (int i = 0; i < 16; i++)
                asm volatile("mad.lo.u32 %0, %0, %0, 3;" : "+r"(other));
    }
    finish_block(start, out);
    keep(__float_as_uint(value) + other, out);
}

/* Each path makes dependent loads from L2. If paths overlap, two take no longer than one. */
static __global__ void two_loading_paths(int turns, unsigned *out, unsigned first_lanes)
{
    const unsigned *zeros = out + OUT_WORDS / 2;
    float value = 0;
    unsigned at = 0, start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
        if (first_lanes >> (lane_id() ^ (turn & 1)) & 1) {
            at = load_l2(zeros + load_l2(zeros + at));
            value += at, work(value, 24);
        } else {
            at = load_l2(zeros + load_l2(zeros + at + 1) + 1);
            value *= at, work(value, 25);
        }
    }
    finish_block(start, out);
    keep(__float_as_uint(value) + at, out);
}

static __device__ __noinline__ float callee(float value)
{
    return value * value + 0.5F;
}

static __global__ void call(int turns, unsigned *out)
{
    float value = threadIdx.x;
    unsigned start = start_block();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++)
        value = callee(value);
    finish_block(start, out);
    keep(__float_as_uint(value), out);
}

EXPERIMENT(control, branches)
{
    report_turns("loop/steps=1", loop<1>);
    report_turns("loop/steps=8", loop<8>);
    report_turns("loop/steps=32", loop<32>);
    report_turns("call", call);
    for (unsigned lanes : {0U, ALL_LANES, 0xffffU}) {
        report_turns(label("skip/steps=16/lanes=%x", lanes), skip<16>, lanes);
        report_turns(label("skip/steps=64/lanes=%x", lanes), skip<64>, lanes);
        report_turns(label("two_paths/lanes=%x", lanes), two_paths, lanes);
        report_turns(label("two_loading_paths/lanes=%x", lanes), two_loading_paths, lanes);
    }
}

template <bool COUNTS> static __global__ void meet(unsigned *out)
{
    unsigned count = threadIdx.x, start = start_block();
#pragma unroll 16
    for (int turn = 0; turn < TURNS; turn++)
        if (COUNTS)
            count = __syncthreads_count(count & 1);
        else
            __syncthreads();
    finish_block(start, out);
    keep(count, out);
}

/* Warp 0 comes late to a barrier. How long after its arrival does each warp leave? */
static __global__ void arrive_late(unsigned *out)
{
    unsigned arrival = 0, departure = 0;
#pragma unroll 1
    for (int lap = 0; lap < 4; lap++) {
        spin(cycles(), warp_id() == 0 ? 2000 : 0);
        arrival = cycles();
        departure = start_block();
    }
    out[warp_id() + 1] = departure;
    if (threadIdx.x == 0)
        out[0] = arrival;
}

EXPERIMENT(control, barriers)
{
    const Series sizes = {1, 2, 4, 8, 16, 32};
    Series plain, counting, crowded;
    for (double warps : sizes) {
        Shape shape = {1, unsigned(warps) * WARP}, full = {gpu().sms * unsigned(32 / warps), shape.threads};
        plain.push_back(warm_readings([&] { launch(meet<false>, shape, gpu().out); }, 1)[0] / TURNS);
        counting.push_back(warm_readings([&] { launch(meet<true>, shape, gpu().out); }, 1)[0] / TURNS);
        crowded.push_back(median(warm_readings([&] { launch(meet<false>, full, gpu().out); }, full.blocks)) / TURNS);
    }
    report("warps", sizes, "axis");
    report("plain", plain, "cycles");
    report("counting", counting, "cycles");
    report("32_warps_on_the_sm", crowded, "cycles");
    for (unsigned warps : {2, 8, 32}) {
        Series clocks = warm_readings([&] { launch(arrive_late, {1, warps * WARP}, gpu().out); }, warps + 1), delays;
        for (unsigned warp = 0; warp < warps; warp++)
            delays.push_back(clocks[warp + 1] - clocks[0]);
        report(label("release/warps=%u", warps), delays, "cycles");
    }
}
