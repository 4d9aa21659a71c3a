/* What the program learns of the card: from its config, or what all GPUs of its compute capability have. What depends
 * on the machine around it, such as PCI addresses, NUMA nodes and GPUDirect, is reported as absent. */
#include "frontend/emulate/core/functions.h"
#include "frontend/emulate/runtime/api.h"

#include <math.h>
#include <string.h>

/* The fields that legacy.cuh puts where cudaDeviceProp has `reserved`, and then one that is only an attribute. */
enum legacy_field {
    CLOCK_KHZ,
    MEMORY_CLOCK_KHZ,
    OVERLAP,
    TIMEOUT,
    COMPUTE_MODE,
    MAX_TEXTURE_1D_LINEAR,
    FP64_RATIO,
    MULTI_DEVICE_LAUNCH,
    SYNC_DOMAINS
};

/* The same from Pascal on. */
static const struct cudaDeviceProp texture_limits = {
    .maxTexture1D = 131072,
    .maxTexture1DMipmap = 32768,
    .maxTexture2D = {131072, 65536},
    .maxTexture2DMipmap = {32768, 32768},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DGather = {32768, 32768},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTexture3DAlt = {8192, 8192, 32768},
    .maxTextureCubemap = 32768,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTextureCubemapLayered = {32768, 2046},
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},
    .maxSurface1DLayered = {32768, 2048},
    .maxSurface2DLayered = {32768, 32768, 2048},
    .maxSurfaceCubemap = 32768,
    .maxSurfaceCubemapLayered = {32768, 2046},
};

static void add_texture_limits(struct cudaDeviceProp *properties)
{
    size_t first = offsetof(struct cudaDeviceProp, maxTexture1D);
    size_t end = offsetof(struct cudaDeviceProp, surfaceAlignment);
    memcpy((char *)properties + first, (const char *)&texture_limits + first, end - first);
    properties->reserved[MAX_TEXTURE_1D_LINEAR] = 1 << 28;
}

static void add_legacy_fields(const struct arch *arch, struct cudaDeviceProp *properties)
{
    int *fields = properties->reserved;
    fields[CLOCK_KHZ] = (int)lround(arch->sm.clock_hz / 1000);
    /* Programs take the peak to be two transfers a clock over the whole bus. */
    fields[MEMORY_CLOCK_KHZ] =
        (int)fmin(round(arch->dram.bandwidth_bytes_per_s * 8 / arch->dram.bus_bits / 2 / 1e6) * 1000, INT_MAX);
    fields[OVERLAP] = arch->host.copy_engines > 0;
    fields[FP64_RATIO] = (int)(arch->pipes.fp32.lanes / max_u64(arch->pipes.fp64.lanes, 1));
    fields[MULTI_DEVICE_LAUNCH] = properties->cooperativeLaunch;
    fields[SYNC_DOMAINS] = device_is_at_least(SM_HOPPER) ? 4 : 1;
}

static struct cudaDeviceProp properties_of(const struct arch *arch)
{
    int threads = (int)arch->sm.max_threads_per_block;
    struct cudaDeviceProp properties = {
        .totalGlobalMem = dram_visible_bytes(&arch->dram),
        .sharedMemPerBlock = min_u64(DEFAULT_SHARED_BYTES, arch->shared.max_per_block_bytes),
        .regsPerBlock = (int)arch->sm.registers,
        .warpSize = WARP_LANES,
        .memPitch = INT32_MAX,
        .maxThreadsPerBlock = threads,
        .maxThreadsDim = {threads, threads, MAX_BLOCK_Z},
        .maxGridSize = {(int)device_max_grid_x(), MAX_GRID_YZ, MAX_GRID_YZ},
        .totalConstMem = 64 * KIB,
        .major = (int)arch->target_sm / 10,
        .minor = (int)arch->target_sm % 10,
        .textureAlignment = TEXTURE_ALIGNMENT_BYTES,
        .texturePitchAlignment = 32,
        .surfaceAlignment = TEXTURE_ALIGNMENT_BYTES,
        .multiProcessorCount = (int)arch->sm.count,
        .integrated = arch->host.is_integrated,
        .ECCEnabled = arch->dram.has_ecc,
        .canMapHostMemory = 1,
        .concurrentKernels = 1,
        .asyncEngineCount = (int)arch->host.copy_engines,
        .unifiedAddressing = 1,
        .memoryBusWidth = (int)arch->dram.bus_bits,
        .l2CacheSize = (int)min_u64(arch->l2.cache.size_bytes, INT_MAX),
        .persistingL2CacheMaxSize = (int)min_u64(device_max_persisting_bytes(), INT_MAX),
        .accessPolicyMaxWindowSize = (int)min_u64(arch->l2.policy_window_bytes, INT_MAX),
        .maxThreadsPerMultiProcessor = (int)arch->sm.max_warps * WARP_LANES,
        .streamPrioritiesSupported = device_is_at_least(SM_KEPLER_GK110),
        .globalL1CacheSupported = arch->l1.caches_global || device_is_at_least(SM_KEPLER_GK110),
        .localL1CacheSupported = 1,
        .sharedMemPerMultiprocessor = arch->shared.size_bytes,
        .regsPerMultiprocessor = (int)arch->sm.registers,
        .managedMemory = device_is_at_least(SM_KEPLER),
        .concurrentManagedAccess = device_migrates_pages(),
        .computePreemptionSupported = device_is_at_least(SM_PASCAL),
        .canUseHostPointerForRegisteredMem = 1,
        .cooperativeLaunch = device_is_at_least(SM_PASCAL),
        .sharedMemPerBlockOptin = arch->shared.max_per_block_bytes,
        .maxBlocksPerMultiProcessor = (int)arch->sm.max_blocks,
        .reservedSharedMemPerBlock = arch->shared.reserved_bytes,
        .hostRegisterSupported = 1,
        .hostRegisterReadOnlySupported = !arch->host.is_integrated,
        .sparseCudaArraySupported = device_is_at_least(SM_PASCAL),
        .deferredMappingCudaArraySupported = device_is_at_least(SM_PASCAL),
        .timelineSemaphoreInteropSupported = 1,
        .ipcEventSupported = 1,
        .unifiedFunctionPointers = device_is_at_least(SM_HOPPER),
        .memoryPoolsSupported = 1,
        .clusterLaunch = arch->cluster.max_blocks > 1,
        .deviceNumaId = -1,
        .hostNumaId = -1,
    };
    snprintf(properties.name, sizeof properties.name, "%s", arch->title);
    add_legacy_fields(arch, &properties);
    if (device_is_at_least(SM_PASCAL))
        add_texture_limits(&properties);
    return properties;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    REPLY_IF_REFUSED(device_check(device));
    return reply(answer(prop, properties_of(&core.settings.arch)));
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
    FIELD(Integrated, integrated),
    FIELD(EccEnabled, ECCEnabled),
    FIELD(MaxPersistingL2CacheSize, persistingL2CacheMaxSize),
    FIELD(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize),
    FIELD(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported),
    FIELD(SparseCudaArraySupported, sparseCudaArraySupported),
    FIELD(DeferredMappingCudaArraySupported, deferredMappingCudaArraySupported),
    FIELD(TimelineSemaphoreInteropSupported, timelineSemaphoreInteropSupported),
    FIELD(IpcEventSupport, ipcEventSupported),
    FIELD(MemSyncDomainCount, reserved[SYNC_DOMAINS]),
    FIELD(MaxTexture1DLinearWidth, reserved[MAX_TEXTURE_1D_LINEAR]),
    FIELD(MaxTexture1DWidth, maxTexture1D),
    FIELD(MaxTexture2DWidth, maxTexture2D[0]),
    FIELD(MaxTexture2DHeight, maxTexture2D[1]),
    FIELD(MaxTexture3DWidth, maxTexture3D[0]),
    FIELD(MaxTexture3DHeight, maxTexture3D[1]),
    FIELD(MaxTexture3DDepth, maxTexture3D[2]),
    FIELD(MaxTexture1DLayeredWidth, maxTexture1DLayered[0]),
    FIELD(MaxTexture1DLayeredLayers, maxTexture1DLayered[1]),
    FIELD(MaxTexture2DLayeredWidth, maxTexture2DLayered[0]),
    FIELD(MaxTexture2DLayeredHeight, maxTexture2DLayered[1]),
    FIELD(MaxTexture2DLayeredLayers, maxTexture2DLayered[2]),
    FIELD(MaxTextureCubemapWidth, maxTextureCubemap),
    FIELD(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0]),
    FIELD(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1]),
    FIELD(MaxSurface1DWidth, maxSurface1D),
    FIELD(MaxSurface2DWidth, maxSurface2D[0]),
    FIELD(MaxSurface2DHeight, maxSurface2D[1]),
    FIELD(MaxSurface3DWidth, maxSurface3D[0]),
    FIELD(MaxSurface3DHeight, maxSurface3D[1]),
    FIELD(MaxSurface3DDepth, maxSurface3D[2]),
    FIELD(MaxSurface1DLayeredWidth, maxSurface1DLayered[0]),
    FIELD(MaxSurface1DLayeredLayers, maxSurface1DLayered[1]),
    FIELD(MaxSurface2DLayeredWidth, maxSurface2DLayered[0]),
    FIELD(MaxSurface2DLayeredHeight, maxSurface2DLayered[1]),
    FIELD(MaxSurface2DLayeredLayers, maxSurface2DLayered[2]),
    FIELD(MaxSurfaceCubemapWidth, maxSurfaceCubemap),
    FIELD(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0]),
    FIELD(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1]),
    FIELD(MaxTexture1DMipmappedWidth, maxTexture1DMipmap),
    FIELD(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0]),
    FIELD(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1]),
    FIELD(MaxTexture2DLinearWidth, maxTexture2DLinear[0]),
    FIELD(MaxTexture2DLinearHeight, maxTexture2DLinear[1]),
    FIELD(MaxTexture2DLinearPitch, maxTexture2DLinear[2]),
    FIELD(MaxTexture2DGatherWidth, maxTexture2DGather[0]),
    FIELD(MaxTexture2DGatherHeight, maxTexture2DGather[1]),
    FIELD(MaxTexture3DWidthAlt, maxTexture3DAlt[0]),
    FIELD(MaxTexture3DHeightAlt, maxTexture3DAlt[1]),
    FIELD(MaxTexture3DDepthAlt, maxTexture3DAlt[2]),
};

/* Only the driver's header names these. */
enum { VIRTUAL_MEMORY_ATTRIBUTE = 102, TENSOR_MAP_ATTRIBUTE = 127, UNIFIED_FUNCTIONS_ATTRIBUTE = 129 };

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    REPLY_IF_REFUSED(device_check(device));
    struct cudaDeviceProp properties = properties_of(&core.settings.arch);
    if (attr <= 0 || attr >= cudaDevAttrMax)
        return reply(refuse(STATUS_INVALID_VALUE, "there is no attribute %d", attr));
    bool came_with_hopper = (int)attr == TENSOR_MAP_ATTRIBUTE || (int)attr == UNIFIED_FUNCTIONS_ATTRIBUTE;
    int found = came_with_hopper ? device_is_at_least(SM_HOPPER) : (int)attr == VIRTUAL_MEMORY_ATTRIBUTE;
    if (attribute_offsets[attr])
        memcpy(&found, (const char *)&properties + attribute_offsets[attr], sizeof found);
    return reply(answer(value, found));
}
