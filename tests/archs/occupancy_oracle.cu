// Compares occupancy_of with the CUDA Toolkit's calculator over many launches, on every built-in GPU. Host code only.
#include <cstdio>
#include <cuda_occupancy.h>

extern "C" {
#include "archs/card.h"
#include "archs/occupancy.h"
}

static int toolkit_blocks(const arch &gpu, block_demand demand, int carveout_percent)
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

    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    kernel.numRegs = demand.registers_per_thread;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = gpu.shared.max_per_block_bytes;

    cudaOccDeviceState state;
    state.carveoutConfig = carveout_percent;
    cudaOccResult result;
    cudaOccError status =
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, demand.threads, demand.shared_bytes);
    return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : 0;
}

static bool agrees(const arch &gpu, block_demand demand, int carveout_percent)
{
    occupancy ours;
    error failure;
    int blocks = occupancy_of(&gpu, demand, carveout_percent, &ours, &failure) ? ours.blocks_per_sm : 0;
    int expected = toolkit_blocks(gpu, demand, carveout_percent);
    if (blocks != expected)
        printf("%s, %u threads, %u registers, %lu B, carve-out %d: %d blocks, not %d\n", gpu.name, demand.threads,
               demand.registers_per_thread, demand.shared_bytes, carveout_percent, blocks, expected);
    return blocks == expected;
}

int main()
{
    card_list list = {};
    error failure;
    if (!card_list_load("all", &list, &failure))
        return 1;
    long launches = 0;
    for (size_t i = 0; i < list.cards.count; i++) {
        const arch &gpu = list.cards.items[i].arch;
        for (uint32_t threads = 1; threads <= 1024 && gpu.target_sm >= 75; threads += 31)
            for (uint32_t registers = 3; registers <= 255; registers += 7)
                for (uint64_t shared = 0; shared < 240 * 1024; shared += 97 + shared / 3)
                    for (int carveout_percent = -1; carveout_percent <= 100; carveout_percent += 20, launches++)
                        if (!agrees(gpu, {threads, registers, shared}, carveout_percent))
                            return 1;
    }
    card_list_free(&list);
    printf("%ld launches agree\n", launches);
}
