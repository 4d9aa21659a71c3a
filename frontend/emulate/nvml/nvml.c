/* libnvidia-ml.so.1: what PyTorch, Triton and their users ask of NVIDIA's management library. It asks the stand-in
 * driver. Toolkits made from wheels have no nvml.h, so the few types are declared here, from NVML's manual. */
#include <cuda.h>
#include <stdio.h>
#include <unistd.h>

#pragma GCC visibility push(default)

enum result { SUCCESS, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, UNKNOWN = 999 };
enum clock { CLOCK_GRAPHICS, CLOCK_SM, CLOCK_MEMORY };
enum { TEXT_BYTES = 256 };

struct memory {
    unsigned long long total_bytes, free_bytes, used_bytes;
};

struct memory_v2 {
    unsigned version;
    unsigned long long total_bytes, reserved_bytes, free_bytes, used_bytes;
};

/* Later versions have more fields after these. */
struct process {
    unsigned id;
    unsigned long long used_bytes;
};

static const char the_device; /* its address is the handle */

#define give(device, pointer, value) \
    ((device) == &the_device && (pointer) ? (*(pointer) = (value), SUCCESS) : INVALID_ARGUMENT)

static enum result give_text(const void *device, char *to, unsigned room_bytes, const char *text)
{
    if (device != &the_device || !to)
        return INVALID_ARGUMENT;
    return snprintf(to, room_bytes, "%s", text) < (int)room_bytes ? SUCCESS : INSUFFICIENT_SIZE;
}

static int attribute(CUdevice_attribute which)
{
    int value = 0;
    cuDeviceGetAttribute(&value, which, 0);
    return value;
}

/* A process that has no context has allocated nothing. */
static struct memory memory_now(void)
{
    size_t total_bytes = 0;
    unsigned flags;
    int is_active = 0;
    CUcontext context = NULL;
    cuDeviceTotalMem(&total_bytes, 0);
    cuDevicePrimaryCtxGetState(0, &flags, &is_active);
    size_t free_bytes = total_bytes;
    if (is_active && !cuDevicePrimaryCtxRetain(&context, 0)) {
        cuCtxPushCurrent(context);
        cuMemGetInfo(&free_bytes, NULL);
        cuCtxPopCurrent(NULL);
        cuDevicePrimaryCtxRelease(0);
    } else if (!cuCtxGetCurrent(&context) && context) {
        cuMemGetInfo(&free_bytes, NULL);
    }
    return (struct memory){total_bytes, free_bytes, total_bytes - free_bytes};
}

#define ALIAS(alias, name) extern __typeof__(name)(alias) __attribute__((__alias__(#name)));

enum result nvmlInit(void)
{
    return cuInit(0) ? UNKNOWN : SUCCESS;
}
ALIAS(nvmlInit_v2, nvmlInit)
ALIAS(nvmlInitWithFlags, nvmlInit)

enum result nvmlShutdown(void)
{
    return SUCCESS;
}

const char *nvmlErrorString(enum result result)
{
    return result == SUCCESS         ? "Success"
           : result == NOT_SUPPORTED ? "Not Supported"
                                     : "The virtual GPU refused the call";
}

enum result nvmlSystemGetCudaDriverVersion(int *version)
{
    return cuDriverGetVersion(version) ? INVALID_ARGUMENT : SUCCESS;
}
ALIAS(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion)

/* The oldest driver for CUDA 13. */
enum result nvmlSystemGetDriverVersion(char *version, unsigned room_bytes)
{
    return give_text(&the_device, version, room_bytes, "580.65.06");
}

enum result nvmlDeviceGetCount(unsigned *count)
{
    return count ? (*count = 1, SUCCESS) : INVALID_ARGUMENT;
}
ALIAS(nvmlDeviceGetCount_v2, nvmlDeviceGetCount)

enum result nvmlDeviceGetHandleByIndex(unsigned index, const void **device)
{
    return !index && device ? (*device = &the_device, SUCCESS) : INVALID_ARGUMENT;
}
ALIAS(nvmlDeviceGetHandleByIndex_v2, nvmlDeviceGetHandleByIndex)

enum result nvmlDeviceGetHandleByPciBusId(const char *address, const void **device)
{
    CUdevice found;
    return cuDeviceGetByPCIBusId(&found, address) ? NOT_FOUND : nvmlDeviceGetHandleByIndex(0, device);
}
ALIAS(nvmlDeviceGetHandleByPciBusId_v2, nvmlDeviceGetHandleByPciBusId)

enum result nvmlDeviceGetIndex(const void *device, unsigned *index)
{
    return give(device, index, 0);
}

enum result nvmlDeviceGetName(const void *device, char *name, unsigned room_bytes)
{
    char text[TEXT_BYTES] = "";
    cuDeviceGetName(text, sizeof text, 0);
    return give_text(device, name, room_bytes, text);
}

enum result nvmlDeviceGetUUID(const void *device, char *uuid, unsigned room_bytes)
{
    return give_text(device, uuid, room_bytes, "GPU-00000000-0000-0000-0000-000000000000");
}

enum result nvmlDeviceGetCudaComputeCapability(const void *device, int *major, int *minor)
{
    return give(device, major, attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR))
               ? INVALID_ARGUMENT
               : give(device, minor, attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

enum result nvmlDeviceGetMemoryInfo(const void *device, struct memory *memory)
{
    return give(device, memory, memory_now());
}

enum result nvmlDeviceGetMemoryInfo_v2(const void *device, struct memory_v2 *memory)
{
    struct memory now = memory_now();
    return give(device, memory,
                ((struct memory_v2){memory->version, now.total_bytes, 0, now.free_bytes, now.used_bytes}));
}

enum result nvmlDeviceGetComputeRunningProcesses(const void *device, unsigned *count, struct process *processes)
{
    unsigned room = count ? *count : 0;
    struct process own = {(unsigned)getpid(), memory_now().used_bytes};
    if (give(device, count, own.used_bytes > 0))
        return INVALID_ARGUMENT;
    return !*count ? SUCCESS : room ? give(device, processes, own) : INSUFFICIENT_SIZE;
}
ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses)
ALIAS(nvmlDeviceGetComputeRunningProcesses_v3, nvmlDeviceGetComputeRunningProcesses)

enum result nvmlDeviceGetMaxClockInfo(const void *device, enum clock clock, unsigned *mhz)
{
    int khz = attribute(clock == CLOCK_MEMORY ? CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE : CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    return clock > CLOCK_MEMORY ? NOT_SUPPORTED : give(device, mhz, (unsigned)khz / 1000);
}
ALIAS(nvmlDeviceGetClockInfo, nvmlDeviceGetMaxClockInfo)

/* The card has no sensors and no links to other cards. NVML gives this answer for any card that lacks a feature. */
static enum result not_supported(void)
{
    return NOT_SUPPORTED;
}
ALIAS(nvmlDeviceGetFanSpeed, not_supported)
ALIAS(nvmlDeviceGetGpuFabricInfoV, not_supported)
ALIAS(nvmlDeviceGetMigMode, not_supported)
ALIAS(nvmlDeviceGetNvLinkRemoteDeviceType, not_supported)
ALIAS(nvmlDeviceGetNvLinkRemotePciInfo_v2, not_supported)
ALIAS(nvmlDeviceGetNvLinkState, not_supported)
ALIAS(nvmlDeviceGetPowerManagementLimit, not_supported)
ALIAS(nvmlDeviceGetPowerUsage, not_supported)
ALIAS(nvmlDeviceGetTemperature, not_supported)
ALIAS(nvmlDeviceGetTotalEnergyConsumption, not_supported)
ALIAS(nvmlDeviceGetUtilizationRates, not_supported)
