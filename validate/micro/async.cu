/* cp.async, mbarriers and the other steps of a software pipeline. */
#include "validate/micro/mbarrier.cuh"

constexpr unsigned TURNS = 256;

template <int BYTES, bool BYPASS> DEVICE void copy_async(unsigned to, const char *from)
{
#if HAS_AMPERE
    if (BYPASS)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(BYTES) : "memory");
#endif
}

/* Lanes read rows of `row_bytes` that lie 256 bytes or more apart. A turn is COPIES instructions and a wait. */
template <int BYTES, bool BYPASS, int COPIES, int PENDING>
static __global__ void copy_rows(const char *data, unsigned row_bytes, unsigned footprint, unsigned *out)
{
    unsigned byte = threadIdx.x * BYTES, pitch = max(2 * row_bytes, 256U),
             step = blockDim.x * BYTES / row_bytes * pitch;
    unsigned from = blockIdx.x * 499 * pitch + byte / row_bytes * pitch + byte % row_bytes, start = start_block();
#pragma unroll 1
    for (unsigned turn = 0; turn < TURNS; turn++) {
#pragma unroll
        for (int i = 0; i < COPIES; i++, from += step)
            copy_async<BYTES, BYPASS>(shared_address(shared_data) + i * blockDim.x * BYTES + byte,
                                      data + (from & (footprint - 1)));
#if HAS_AMPERE
        asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
    }
    finish_block(start, out);
}

/* Columns: the latency of one copy; cycles per instruction for 16 warps on one SM, and on all. */
template <int BYTES, bool BYPASS> static void report_copies(const char *name, unsigned footprint)
{
    for (unsigned row_bytes : {32, 64, 128}) {
        auto cycles_each = [&](auto kernel, Shape shape, unsigned copies) {
            return mean(warm_readings([&] { launch(kernel, shape, gpu().arena, row_bytes, footprint, gpu().out); },
                                      shape.blocks)) /
                   (TURNS * copies);
        };
        auto pipelined = copy_rows<BYTES, BYPASS, 4, 3>;
        report(label("%s/row_bytes=%u", name, row_bytes),
               {cycles_each(copy_rows<BYTES, BYPASS, 1, 0>, {1, WARP, 32 * KIB}, 1),
                cycles_each(pipelined, {1, 16 * WARP, 32 * KIB}, 64),
                cycles_each(pipelined, {gpu().sms, 16 * WARP, 32 * KIB}, 64)},
               "cycles");
    }
}

EXPERIMENT_FOR(AMPERE, async, copies)
{
    report_copies<16, true>("bypass_16_bytes/l2", 8 * MIB);
    report_copies<16, false>("cached_16_bytes/l2", 8 * MIB);
    report_copies<4, false>("cached_4_bytes/l2", 8 * MIB);
    report_copies<16, false>("cached_16_bytes/l1", 16 * KIB);
    report_copies<8, false>("cached_8_bytes/l1", 16 * KIB);
    report_copies<4, false>("cached_4_bytes/l1", 16 * KIB);
}

enum Step { PASSING_WAIT, ARRIVAL, ARRIVE_AND_WAIT, PROXY_FENCE, STORE_AND_PROXY_FENCE };

template <Step STEP> static __global__ void repeat_step(unsigned arrivals, unsigned *out)
{
    unsigned first = shared_address(shared_data), second = first + MBARRIER_BYTES;
    if (threadIdx.x == 0)
        init_mbarrier(first, arrivals), init_mbarrier(second, arrivals);
    unsigned start = start_block();
#pragma unroll 8
    for (unsigned turn = 0; turn < TURNS; turn++) {
        if (STEP == PASSING_WAIT)
            wait_parity(first, 1);
        if (STEP == ARRIVAL || STEP == ARRIVE_AND_WAIT)
            arrive(first);
        if (STEP == ARRIVE_AND_WAIT)
            wait_parity(first, turn % 2);
        if (STEP == STORE_AND_PROXY_FENCE)
            ((volatile unsigned *)shared_data)[64 + threadIdx.x] = turn;
        if (STEP == PROXY_FENCE || STEP == STORE_AND_PROXY_FENCE)
            fence_async();
    }
    finish_block(start, out);
}

/* Two warps hand a turn back and forth, by mbarriers or by named barriers. */
template <bool NAMED> static __global__ void ping_pong(unsigned, unsigned *out)
{
    unsigned barriers = shared_address(shared_data), me = warp_id();
    if (threadIdx.x == 0)
        init_mbarrier(barriers, WARP), init_mbarrier(barriers + MBARRIER_BYTES, WARP);
    auto give = [&] {
        if (NAMED)
            asm volatile("bar.arrive %0, 64;" ::"r"(2 - me) : "memory");
        else
            arrive(barriers + (1 - me) * MBARRIER_BYTES);
    };
    unsigned start = start_block();
    if (me == 1)
        give();
#pragma unroll 8
    for (unsigned turn = 0; turn < TURNS / 2; turn++) {
        if (NAMED)
            asm volatile("bar.sync %0, 64;" ::"r"(1 + me) : "memory");
        else
            wait_parity(barriers + me * MBARRIER_BYTES, turn % 2);
        if (me == 0 || turn < TURNS / 2 - 1)
            give();
    }
    finish_block(start, out);
}

EXPERIMENT_FOR(HOPPER, async, steps)
{
    auto step_cycles = [](auto kernel, unsigned threads) {
        return warm_readings([&] { launch(kernel, {1, threads, 8 * KIB}, threads, gpu().out); }, 1)[0] / TURNS;
    };
    auto by_threads = [&](const char *name, auto kernel) {
        report(name,
               {step_cycles(kernel, 1), step_cycles(kernel, WARP), step_cycles(kernel, 128), step_cycles(kernel, 512)},
               "cycles");
    };
    report("threads", {1, 32, 128, 512}, "axis");
    by_threads("passing_wait", repeat_step<PASSING_WAIT>);
    by_threads("arrival", repeat_step<ARRIVAL>);
    by_threads("arrive_and_wait", repeat_step<ARRIVE_AND_WAIT>);
    by_threads("proxy_fence", repeat_step<PROXY_FENCE>);
    by_threads("store_and_proxy_fence", repeat_step<STORE_AND_PROXY_FENCE>);
    report("mbarrier_handoff", step_cycles(ping_pong<false>, 2 * WARP), "cycles");
    report("named_barrier_handoff", step_cycles(ping_pong<true>, 2 * WARP), "cycles");
}
