/* The device and its properties. */
#include "frontend/emulate/core/device.h"
#include "frontend/emulate/driver/api.h"

#include <string.h>

static enum status get_device(CUdevice *device, int ordinal)
{
    RETURN_IF_REFUSED(device_check(ordinal));
    return answer(device, 0);
}

static enum status get_name(char *name, int bytes, CUdevice device)
{
    RETURN_IF_REFUSED(device_check(device));
    if (!name || bytes <= 0)
        return refuse_null();
    snprintf(name, (size_t)bytes, "%s", core.settings.arch.title);
    return STATUS_OK;
}

static enum status get_uuid(CUuuid *uuid, CUdevice device)
{
    struct cudaDeviceProp properties;
    RETURN_IF_REFUSED(twin(cudaGetDeviceProperties(&properties, device)));
    return answer(uuid, properties.uuid);
}

static enum status get_memory_size(size_t *bytes, CUdevice device)
{
    struct cudaDeviceProp properties;
    RETURN_IF_REFUSED(twin(cudaGetDeviceProperties(&properties, device)));
    return answer(bytes, properties.totalGlobalMem);
}

static enum status get_capability(int *major, int *minor, CUdevice device)
{
    RETURN_IF_REFUSED(twin(cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device)));
    return twin(cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, device));
}

static enum status get_old_properties(CUdevprop *old, CUdevice device)
{
    struct cudaDeviceProp all;
    RETURN_IF_REFUSED(twin(cudaGetDeviceProperties(&all, device)));
    CUdevprop found = {.maxThreadsPerBlock = all.maxThreadsPerBlock,
                       .sharedMemPerBlock = (int)all.sharedMemPerBlock,
                       .totalConstantMemory = (int)all.totalConstMem,
                       .SIMDWidth = all.warpSize,
                       .memPitch = (int)all.memPitch,
                       .regsPerBlock = all.regsPerBlock,
                       .textureAlign = (int)all.textureAlignment};
    memcpy(found.maxThreadsDim, all.maxThreadsDim, sizeof found.maxThreadsDim);
    memcpy(found.maxGridSize, all.maxGridSize, sizeof found.maxGridSize);
    cudaDeviceGetAttribute(&found.clockRate, cudaDevAttrClockRate, device);
    return answer(old, found);
}

QUERY_CALL(cuDeviceGet(CUdevice *device, int ordinal), get_device(device, ordinal))
QUERY_CALL(cuDeviceGetCount(int *count), answer(count, 1))
QUERY_CALL(cuDeviceGetName(char *name, int len, CUdevice dev), get_name(name, len, dev))
QUERY_CALL(cuDeviceGetUuid(CUuuid *uuid, CUdevice dev), get_uuid(uuid, dev))
QUERY_CALL(cuDeviceTotalMem(size_t *bytes, CUdevice dev), get_memory_size(bytes, dev))
QUERY_CALL(cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev),
           twin(cudaDeviceGetAttribute(pi, (enum cudaDeviceAttr)attrib, dev)))
QUERY_CALL(cuDeviceComputeCapability(int *major, int *minor, CUdevice dev), get_capability(major, minor, dev))
QUERY_CALL(cuDeviceGetProperties(CUdevprop *prop, CUdevice dev), get_old_properties(prop, dev))
QUERY_CALL(cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev), twin(cudaDeviceGetPCIBusId(pciBusId, len, dev)))
QUERY_CALL(cuDeviceGetByPCIBusId(CUdevice *dev, const char *pciBusId), twin(cudaDeviceGetByPCIBusId(dev, pciBusId)))
QUERY_CALL(cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev),
           twin(cudaDeviceCanAccessPeer(canAccessPeer, dev, peerDev)))
QUERY_CALL(cuDeviceGetExecAffinitySupport(int *pi, CUexecAffinityType type, CUdevice dev),
           type == CU_EXEC_AFFINITY_TYPE_SM_COUNT ? get_device(pi, dev) /* 0: it needs the multi-process service */
                                                  : refuse(STATUS_INVALID_VALUE, "there is no affinity %d", type))

/* Their headers are not part of every toolkit. */
cudaError_t cudaProfilerStart(void), cudaProfilerStop(void);
EXPORTED CUresult cuProfilerStart(void);
EXPORTED CUresult cuProfilerStop(void);

DRIVER_CALL(cuProfilerStart(void), twin(cudaProfilerStart()))
DRIVER_CALL(cuProfilerStop(void), twin(cudaProfilerStop()))
