/* What the program learns of the card: from its config, or what all GPUs of its time have. */
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/functions.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The fields that legacy.cuh puts where cudaDeviceProp has `reserved`. */
enum legacy_field { CLOCK_KHZ, MEMORY_CLOCK_KHZ, OVERLAP, TIMEOUT, COMPUTE_MODE, MAX_TEXTURE_1D_LINEAR, FP64_RATIO };

static void add_legacy_fields(const struct arch *arch, struct cudaDeviceProp *properties)
{
    int *fields = properties->reserved;
    fields[CLOCK_KHZ] = (int)lround(arch->sm.clock_hz / 1000);
    /* Programs take the peak to be two transfers a clock over the whole bus. */
    fields[MEMORY_CLOCK_KHZ] =
        (int)fmin(round(arch->dram.bandwidth_bytes_per_s * 8 / arch->dram.bus_bits / 2 / 1000), INT_MAX);
    fields[OVERLAP] = arch->host.copy_engines > 0;
    fields[FP64_RATIO] = (int)(arch->pipes.fp32.lanes / max_u64(arch->pipes.fp64.lanes, 1));
}

/* Textures and surfaces are not emulated, so their limits are 0. */
static struct cudaDeviceProp properties_of(const struct arch *arch)
{
    int threads = (int)arch->sm.max_threads_per_block;
    struct cudaDeviceProp properties = {
        .totalGlobalMem = arch->dram.size_bytes,
        .sharedMemPerBlock = min_u64(DEFAULT_SHARED_BYTES, arch->shared.max_per_block_bytes),
        .regsPerBlock = (int)arch->sm.registers,
        .warpSize = WARP_LANES,
        .memPitch = INT32_MAX,
        .maxThreadsPerBlock = threads,
        .maxThreadsDim = {threads, threads, MAX_BLOCK_Z},
        .maxGridSize = {MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ},
        .totalConstMem = 64 * KIB,
        .major = (int)arch->target_sm / 10,
        .minor = (int)arch->target_sm % 10,
        .textureAlignment = TEXTURE_ALIGNMENT_BYTES,
        .texturePitchAlignment = 32,
        .surfaceAlignment = TEXTURE_ALIGNMENT_BYTES,
        .multiProcessorCount = (int)arch->sm.count,
        .canMapHostMemory = 1,
        .concurrentKernels = 1,
        .asyncEngineCount = (int)arch->host.copy_engines,
        .unifiedAddressing = 1,
        .memoryBusWidth = (int)arch->dram.bus_bits,
        .l2CacheSize = (int)min_u64(arch->l2.cache.size_bytes, INT_MAX),
        .maxThreadsPerMultiProcessor = (int)arch->sm.max_warps * WARP_LANES,
        .streamPrioritiesSupported = 1,
        .globalL1CacheSupported = 1,
        .localL1CacheSupported = 1,
        .sharedMemPerMultiprocessor = arch->shared.size_bytes,
        .regsPerMultiprocessor = (int)arch->sm.registers,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .computePreemptionSupported = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .cooperativeLaunch = 1,
        .sharedMemPerBlockOptin = arch->shared.max_per_block_bytes,
        .maxBlocksPerMultiProcessor = (int)arch->sm.max_blocks,
        .reservedSharedMemPerBlock = arch->shared.reserved_bytes,
        .hostRegisterSupported = 1,
        .memoryPoolsSupported = 1,
        .clusterLaunch = arch->cluster.max_blocks > 1,
        .deviceNumaId = -1,
        .hostNumaId = -1,
    };
    snprintf(properties.name, sizeof properties.name, "%s", arch->title);
    add_legacy_fields(arch, &properties);
    return properties;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(device);
    return status ? status : answer(prop, properties_of(&runtime.settings.arch));
}

/* An attribute that is not here is 0. Every size fits an int, which on a little-endian host is its first half. */
#define FIELD(attribute, field) [cudaDevAttr##attribute] = offsetof(struct cudaDeviceProp, field)
static const uint16_t attribute_offsets[cudaDevAttrMax] = {
    FIELD(MaxThreadsPerBlock, maxThreadsPerBlock),
    FIELD(MaxBlockDimX, maxThreadsDim[0]),
    FIELD(MaxBlockDimY, maxThreadsDim[1]),
    FIELD(MaxBlockDimZ, maxThreadsDim[2]),
    FIELD(MaxGridDimX, maxGridSize[0]),
    FIELD(MaxGridDimY, maxGridSize[1]),
    FIELD(MaxGridDimZ, maxGridSize[2]),
    FIELD(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FIELD(TotalConstantMemory, totalConstMem),
    FIELD(WarpSize, warpSize),
    FIELD(MaxPitch, memPitch),
    FIELD(MaxRegistersPerBlock, regsPerBlock),
    FIELD(ClockRate, reserved[CLOCK_KHZ]),
    FIELD(TextureAlignment, textureAlignment),
    FIELD(TexturePitchAlignment, texturePitchAlignment),
    FIELD(SurfaceAlignment, surfaceAlignment),
    FIELD(GpuOverlap, reserved[OVERLAP]),
    FIELD(MultiProcessorCount, multiProcessorCount),
    FIELD(CanMapHostMemory, canMapHostMemory),
    FIELD(ConcurrentKernels, concurrentKernels),
    FIELD(MemoryClockRate, reserved[MEMORY_CLOCK_KHZ]),
    FIELD(GlobalMemoryBusWidth, memoryBusWidth),
    FIELD(L2CacheSize, l2CacheSize),
    FIELD(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FIELD(AsyncEngineCount, asyncEngineCount),
    FIELD(UnifiedAddressing, unifiedAddressing),
    FIELD(ComputeCapabilityMajor, major),
    FIELD(ComputeCapabilityMinor, minor),
    FIELD(StreamPrioritiesSupported, streamPrioritiesSupported),
    FIELD(GlobalL1CacheSupported, globalL1CacheSupported),
    FIELD(LocalL1CacheSupported, localL1CacheSupported),
    FIELD(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FIELD(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FIELD(ManagedMemory, managedMemory),
    FIELD(SingleToDoublePrecisionPerfRatio, reserved[FP64_RATIO]),
    FIELD(ConcurrentManagedAccess, concurrentManagedAccess),
    FIELD(ComputePreemptionSupported, computePreemptionSupported),
    FIELD(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FIELD(CooperativeLaunch, cooperativeLaunch),
    FIELD(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FIELD(HostRegisterSupported, hostRegisterSupported),
    FIELD(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    FIELD(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    FIELD(MemoryPoolsSupported, memoryPoolsSupported),
    FIELD(ClusterLaunch, clusterLaunch),
    FIELD(NumaId, deviceNumaId),
    FIELD(HostNumaId, hostNumaId),
};

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    RUNTIME_CALL;
    struct cudaDeviceProp properties;
    cudaError_t status = cudaGetDeviceProperties(&properties, device);
    if (status)
        return status;
    if (attr <= 0 || attr >= cudaDevAttrMax)
        return refuse(cudaErrorInvalidValue, "there is no attribute %d", attr);
    int found = 0;
    if (attribute_offsets[attr])
        memcpy(&found, (const char *)&properties + attribute_offsets[attr], sizeof found);
    return answer(value, found);
}
