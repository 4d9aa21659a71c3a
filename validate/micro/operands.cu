#include "validate/micro/operands.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

/* The sum of twelve uniform numbers has a variance of one. */
DEVICE float normal(unsigned seed)
{
    float sum = -6;
    for (unsigned i = 0; i < 12; i++)
        sum += scramble(scramble(seed) + i) * 0x1p-32F;
    return sum;
}

template <typename Element> static __global__ void fill_normal(Element *data, float scale)
{
    data[thread_id()] = Element(normal(thread_id()) * scale * 1.000000123);
}

/* What most integer instructions see: a number of 16 bits that rises by one from lane to lane. */
static __global__ void fill_indices(unsigned *data)
{
    data[thread_id()] = scramble(thread_id() / WARP) % 2048 * WARP + lane_id();
}

template <typename Element> static void fill_as(size_t bytes, float scale = 1)
{
    launch(fill_normal<Element>, {unsigned(bytes / sizeof(Element) / 256), 256}, (Element *)gpu().arena, scale);
}

const uint4 *fill_operands(Format format, size_t bytes)
{
    switch (format) {
    case ZEROS:
        check(cudaMemset(gpu().arena, 0, bytes));
        break;
    case FP16:
        fill_as<__half>(bytes);
        break;
    case BF16:
        fill_as<__nv_bfloat16>(bytes);
        break;
    case FP32:
        fill_as<float>(bytes);
        break;
    case FP64:
        fill_as<double>(bytes);
        break;
    case FP8:
        fill_as<__nv_fp8_e4m3>(bytes);
        break;
    case INDICES:
        launch(fill_indices, {unsigned(bytes / sizeof(unsigned) / 256), 256}, (unsigned *)gpu().arena);
        break;
    case INT8:
        fill_as<signed char>(bytes, 32);
        break;
    }
    return (const uint4 *)gpu().arena;
}

std::vector<Load> all_loads()
{
    std::vector<Load> all;
    for (auto list : {core_loads, memory_loads, mma_loads, wgmma_loads})
        for (const Load &load : list())
            all.push_back(load);
    return all;
}

unsigned prepare(const Load &load, double duration_us)
{
    const unsigned trial_turns = 64;
    fill_operands(load.format, load.data_bytes);
    double turn_us =
        (time_us([&] { load.start(2 * trial_turns); }, 1) - time_us([&] { load.start(trial_turns); }, 1)) / trial_turns;
    return 2 + unsigned(duration_us / std::max(turn_us, 0.01));
}
