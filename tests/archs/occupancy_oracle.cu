// Compares archs/occupancy.c with the CUDA Toolkit's calculator, over random launches on every built-in GPU that the
// calculator knows: all from Kepler on. Host code only.
#include <cstdio>
#include <cuda_occupancy.h>
#include <random>

extern "C" {
#include "archs/card.h"
#include "archs/occupancy.h"
}

enum { LAUNCHES_PER_CARD = 30000, FIRST_KNOWN_SM = 30 };

struct launch {
    block_demand demand;
    int carveout_percent;
    cache_preference preference;
};

// Small values are as likely as large ones, so that each resource is often the limit.
static uint32_t draw(uint32_t most)
{
    static std::mt19937 random(1);
    uint32_t range = most >> random() % 6;
    return random() % (range + 1);
}

static launch random_launch(const arch &gpu)
{
    uint32_t threads = draw(1) ? 1 + draw(1100) : 32 + 32 * draw(31);
    uint32_t shared_bytes = draw(3) ? 256 * draw(gpu.shared.size_bytes / 256) + draw(1) : draw(gpu.shared.size_bytes);
    int carveout_percent = draw(999) % 2 ? -1 : draw(100);
    return {{threads, draw(gpu.sm.max_registers_per_thread), shared_bytes, draw(16)},
            carveout_percent,
            cache_preference(draw(999) % CACHE_PREFERENCE_COUNT)};
}

static cudaOccDeviceProp device_of(const arch &gpu)
{
    cudaOccDeviceProp device;
    device.computeMajor = gpu.target_sm / 10;
    device.computeMinor = gpu.target_sm % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = 32 * gpu.sm.max_warps;
    device.regsPerBlock = device.regsPerMultiprocessor = gpu.sm.registers;
    device.warpSize = 32;
    device.sharedMemPerBlock = 48 * 1024;
    device.sharedMemPerMultiprocessor = gpu.shared.size_bytes;
    device.sharedMemPerBlockOptin = gpu.shared.max_per_block_bytes;
    device.reservedSharedMemPerBlock = gpu.shared.reserved_bytes;
    device.numSms = gpu.sm.count;
    return device;
}

// Adds the resources that limit it to `limits`.
static bool agrees(const arch &gpu, launch launch, unsigned *limits)
{
    block_demand demand = launch.demand;
    cudaOccDeviceProp device = device_of(gpu);
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = demand.registers_per_thread;
    kernel.numBlockBarriers = demand.barriers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = gpu.shared.max_per_block_bytes;
    cudaOccDeviceState state;
    state.carveoutConfig = launch.carveout_percent;
    state.cacheConfig = cudaOccCacheConfig(launch.preference);
    cudaOccResult expected;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &kernel, &state, demand.threads,
                                                demand.shared_bytes))
        expected = {};
    *limits |= expected.limitingFactors;

    occupancy ours;
    error failure;
    int percent = occupancy_carveout_percent(&gpu, launch.carveout_percent, launch.preference);
    int blocks = occupancy_of(&gpu, demand, percent, &ours, &failure) ? ours.blocks_per_sm : 0;
    size_t expected_bytes = 0, bytes = 0;
    if (blocks &&
        !cudaOccAvailableDynamicSMemPerBlock(&expected_bytes, &device, &kernel, &state, blocks, demand.threads))
        bytes = occupancy_dynamic_shared_bytes(&gpu, 0, percent, blocks);
    if (blocks == expected.activeBlocksPerMultiprocessor && bytes == expected_bytes)
        return true;
    printf("%s, %u threads, %u registers, %lu B, %u barriers, carve-out %d, preference %d: %d blocks with room for %zu "
           "B, not %d with %zu B\n",
           gpu.name, demand.threads, demand.registers_per_thread, demand.shared_bytes, demand.barriers,
           launch.carveout_percent, launch.preference, blocks, bytes, expected.activeBlocksPerMultiprocessor,
           expected_bytes);
    return false;
}

int main()
{
    card_list list = {};
    error failure;
    if (!card_list_load("all", &list, &failure))
        return 1;
    long launches = 0;
    unsigned limits = 0;
    for (size_t i = 0; i < list.cards.count; i++) {
        const arch &gpu = list.cards.items[i].arch;
        for (int n = 0; n < LAUNCHES_PER_CARD && gpu.target_sm >= FIRST_KNOWN_SM; n++, launches++)
            if (!agrees(gpu, random_launch(gpu), &limits))
                return 1;
    }
    card_list_free(&list);
    printf("%ld launches agree, with limits %#x\n", launches, limits);
}
