// Gives back what CUDA 13 dropped and course programs still use. The compiler finds this file in place of
// each header through which cudaDeviceProp gets defined: NEXT_HEADER is the real one.
#pragma GCC system_header

// The old fields follow the last named one of cudaDeviceProp, where the runtime fills them in this order.
#define hostNumaMultinodeIpcSupported                                                                                \
    hostNumaMultinodeIpcSupported, clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, \
        maxTexture1DLinear, singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch
#include_next NEXT_HEADER
#undef hostNumaMultinodeIpcSupported

#if defined(CUDART_VERSION) && !defined(WARPCLOCK_LEGACY_CUDA)
#define WARPCLOCK_LEGACY_CUDA

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig

#ifdef __cplusplus
extern "C++" {
static inline cudaMemLocation warpclock_location(int device)
{
    cudaMemLocation location = {};
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

static inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int device, cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(memory, bytes, warpclock_location(device), 0, stream);
}

static inline cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, int device)
{
    return cudaMemAdvise(memory, bytes, advice, warpclock_location(device));
}

static inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                   const cudaGraphNode_t *to, size_t count)
{
    return cudaGraphAddDependencies(graph, from, to, 0, count);
}
}
#endif
#endif
