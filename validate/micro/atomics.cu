/* Global atomics, which run in L2, and memory fences. */
#include "validate/micro/device.cuh"

#include <cuda_fp16.h>

/* An address is the sum of these strides, in bytes, wrapped to the footprint. */
struct Spread {
    const char *name;
    unsigned lanes, lane_stride, warp_stride, footprint;
    bool random;
};

static const Spread SPREADS[] = {
    {"one_address_one_lane", 1, 0, 0, 8},
    {"one_address", 32, 0, 0, 8},
    {"one_sector", 32, 4, 0, 32},
    {"one_line", 32, 4, 0, 128},
    {"one_line_one_lane", 1, 0, 4, 128},
    {"random_in_1_kib", 32, 0, 0, KIB, true},
    {"random_in_16_kib", 32, 0, 0, 16 * KIB, true},
    {"random_in_4_mib", 32, 0, 0, 4 * MIB, true},
    {"coalesced_in_4_kib", 32, 4, 128, 4 * KIB},
    {"coalesced", 32, 4, 128, 4 * MIB},
    {"address_per_warp", 32, 0, 128, 4 * MIB},
    {"address_per_warp_one_lane", 1, 0, 128, 4 * MIB},
    {"sector_per_lane", 32, 32, 1024, 4 * MIB},
    {"line_per_lane", 32, 128, 4096, 4 * MIB},
};

constexpr unsigned ATOMIC_TURNS = 32;

template <typename Value> DEVICE Value add(Value *address, Value step)
{
    return atomicAdd(address, step);
}

/* The library's version takes a generic address, which costs a branch. */
DEVICE half2 add(half2 *address, half2 step)
{
    asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(address), "r"(0x3c003c00));
    return step;
}

template <typename Value, bool RETURNS>
static __global__ void add_atomically(char *data, Spread spread, Value step, unsigned *out)
{
    const unsigned scale = sizeof(Value) / 4, warps = gridDim.x * blockDim.x / WARP;
    if (lane_id() >= spread.lanes)
        return;
    unsigned sum = 0;
#pragma unroll 4
    for (unsigned turn = 0; turn < ATOMIC_TURNS; turn++) {
        unsigned warp = turn * warps + thread_id() / WARP;
        unsigned offset = spread.random ? scramble(warp * WARP + lane_id()) * 4
                                        : warp * spread.warp_stride + lane_id() * spread.lane_stride;
        Value *address = (Value *)(data + (offset * scale & (spread.footprint - 1)));
        Value old = add(address, step);
        if (RETURNS)
            sum += *(unsigned *)&old;
    }
    keep(sum, out);
}

template <typename Value, bool RETURNS> static double requests_per_ns(const Spread &spread, unsigned blocks, Value step)
{
    double us = time_us(
        [&] {
            launch(add_atomically<Value, RETURNS>, {blocks, 1024}, gpu().arena, spread, step, gpu().out);
        },
        1);
    return blocks * 1024.0 / WARP * ATOMIC_TURNS / (us - 1.5) / 1e3;
}

/* Warp instructions a nanosecond. Columns: int, float, double, half2, then int and float with the old value used. */
EXPERIMENT(atomics, rate)
{
    for (unsigned blocks : {gpu().sms, 1U})
        for (const Spread &spread : SPREADS)
            report(label("sms=%s/%s", blocks > 1 ? "all" : "1", spread.name),
                   {requests_per_ns<unsigned, false>(spread, blocks, 1),
                    requests_per_ns<float, false>(spread, blocks, 1), requests_per_ns<double, false>(spread, blocks, 1),
                    requests_per_ns<half2, false>(spread, blocks, half2{}),
                    requests_per_ns<unsigned, true>(spread, blocks, 1),
                    requests_per_ns<float, true>(spread, blocks, 1)},
                   "requests/ns");
}

enum Step { ATOMIC_ADD, ATOMIC_CAS, FENCE_BLOCK, FENCE_GPU, FENCE_GPU_LIGHT, FENCE_SYSTEM };
constexpr unsigned STEPS = 256;

template <Step STEP, bool STORE_FIRST> static __global__ void repeat_step(unsigned *data, unsigned zero, unsigned *out)
{
    unsigned carried = 0, start = start_block();
#pragma unroll 1
    for (unsigned i = 0; i < STEPS; i++) {
        unsigned *address = data + (i * 1056 + thread_id() + (carried & zero)) % MIB;
        if (STORE_FIRST)
            *address = i;
        if (STEP == ATOMIC_ADD)
            carried = atomicAdd(address, 1);
        if (STEP == ATOMIC_CAS)
            carried = atomicCAS(address, 1, 2);
        if (STEP == FENCE_BLOCK)
            __threadfence_block();
        if (STEP == FENCE_GPU)
            __threadfence();
        if (STEP == FENCE_GPU_LIGHT)
            asm volatile("fence.acq_rel.gpu;" ::: "memory");
        if (STEP == FENCE_SYSTEM)
            __threadfence_system();
    }
    keep(carried, out);
    finish_block(start, out);
}

/* One thread, one warp, a block of 256, and such a block on each SM. */
template <Step STEP, bool STORE_FIRST> static void report_step(const char *name)
{
    Series row;
    for (Shape shape : {Shape{1, 1}, Shape{1, WARP}, Shape{1, 256}, Shape{gpu().sms, 256}})
        row.push_back(
            mean(warm_readings(
                [&] { launch(repeat_step<STEP, STORE_FIRST>, shape, (unsigned *)gpu().arena, 0U, gpu().out); },
                shape.blocks)) /
            STEPS);
    report(name, row, "cycles");
}

EXPERIMENT(atomics, latency)
{
    report_step<ATOMIC_ADD, false>("add");
    report_step<ATOMIC_CAS, false>("compare_and_swap");
    report_step<FENCE_BLOCK, false>("fence_block");
    report_step<FENCE_BLOCK, true>("store_fence_block");
    report_step<FENCE_GPU, false>("fence_gpu");
    report_step<FENCE_GPU, true>("store_fence_gpu");
    report_step<FENCE_GPU_LIGHT, false>("fence_gpu_acq_rel");
    report_step<FENCE_GPU_LIGHT, true>("store_fence_gpu_acq_rel");
    report_step<FENCE_SYSTEM, true>("store_fence_system");
}
