/* Choosing the device, and its settings. */
#include "frontend/emulate/runtime/device.h"

#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/limits.h"
#include "frontend/emulate/runtime/memory.h"
#include "frontend/emulate/runtime/streams.h"

#include <stdio.h>

static unsigned device_flags;
static enum cudaFuncCache cache_preference;

enum cache_preference device_cache_preference(void)
{
    return (enum cache_preference)cache_preference;
}

bool device_waits_for_all_transfers(void)
{
    return device_flags & cudaDeviceSyncMemops;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return answer(device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return device ? refuse(cudaErrorInvalidDevice, "there is no device %d; one GPU is emulated", device) : cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(cudaSetDevice(device));
    return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(deviceFlags) : cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *prop)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return prop ? answer(device, 0) : refuse_null();
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_flags(flags, cudaDeviceMask));
    if (count_bits(flags & cudaDeviceScheduleMask) > 1)
        return refuse(cudaErrorInvalidValue, "0x%x names more than one way of scheduling", flags);
    bool changes_transfers = (flags ^ device_flags) & cudaDeviceSyncMemops;
    device_flags = flags & (cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops);
    return changes_transfers ? host_wait_for_all() : cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return answer(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cacheConfig)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_range("a cache preference", (int)cacheConfig, 0, cudaFuncCachePreferEqual));
    cache_preference = cacheConfig;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *pCacheConfig)
{
    RUNTIME_CALL;
    return answer(pCacheConfig, cache_preference);
}

/* Banks have had one width since Maxwell. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config)
{
    RUNTIME_CALL;
    return check_range("a bank size", (int)config, 0, cudaSharedMemBankSizeEightByte);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *pConfig)
{
    RUNTIME_CALL;
    return answer(pConfig, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    cudaError_t status = cudaSetDevice(device ? device : peerDevice);
    return status ? status : answer(canAccessPeer, 0);
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    RETURN_IF_REFUSED(cudaSetDevice(device));
    if (!pciBusId || len <= 0 || snprintf(pciBusId, (size_t)len, "0000:00:00.0") >= len)
        return refuse(cudaErrorInvalidValue, "the text needs room for 13 characters");
    return cudaSuccess;
}

/* What the program has set for its kernels stays, as it does on a GPU. */
cudaError_t cudaDeviceReset(void)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    cudaError_t last_error = cudaPeekAtLastError();
    host_wait_for_all();
    refuse_quietly(last_error);
    failure_after_reset();
    capture_abandon_all();
    limits_reset();
    device_flags = 0;
    cache_preference = cudaFuncCachePreferNone;
    memory_release_all();
    variables_reset();
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return answer(runtimeVersion, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    return cudaRuntimeGetVersion(driverVersion);
}

/* Only a description: it is the texture call after it that is refused. */
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, enum cudaChannelFormatKind f)
{
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}

static cudaError_t switch_profiler(enum message_kind kind)
{
    RUNTIME_CALL_WITHOUT_DEVICE;
    uint32_t position = trace_writer_operation_count(runtime.writer);
    runtime_send(kind, &position, sizeof position);
    return cudaSuccess;
}

EXPORTED cudaError_t cudaProfilerStart(void)
{
    return switch_profiler(MESSAGE_PROFILER_START);
}

EXPORTED cudaError_t cudaProfilerStop(void)
{
    return switch_profiler(MESSAGE_PROFILER_STOP);
}
