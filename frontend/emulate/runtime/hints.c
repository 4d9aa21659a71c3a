#include "frontend/emulate/runtime/hints.h"

#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/streams.h"

static enum status check_window(const struct cudaAccessPolicyWindow *window)
{
    const struct arch *arch = &core.settings.arch;
    if (window->num_bytes > arch->l2.policy_window_bytes)
        return refuse(STATUS_INVALID_VALUE, "an access policy window on %s has at most %zu B, not %zu B", arch->name,
                      (size_t)arch->l2.policy_window_bytes, window->num_bytes);
    if (!(window->hitRatio >= 0 && window->hitRatio <= 1) || window->missProp >= cudaAccessPropertyPersisting ||
        window->hitProp > cudaAccessPropertyPersisting)
        return refuse(STATUS_INVALID_VALUE, "a window's hit ratio is from 0 to 1, and its misses cannot persist");
    if (window->num_bytes)
        core_note_once("the trace does not hold L2 access policy windows, so predictions leave out their effect");
    return STATUS_OK;
}

enum status hint_check(cudaLaunchAttributeID id, const cudaLaunchAttributeValue *value)
{
    switch (id) {
    case cudaLaunchAttributeAccessPolicyWindow:
        return check_window(&value->accessPolicyWindow);
    case cudaLaunchAttributeMemSyncDomain:
        return check_range("a synchronization domain", (int)value->memSyncDomain, 0, cudaLaunchMemSyncDomainRemote);
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
        return STATUS_OK;
    default:
        return refuse(STATUS_INVALID_VALUE, "attribute %d cannot be set here", id);
    }
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    RUNTIME_CALL;
    return cudaSuccess;
}

static enum status check_managed(const void *pointer, size_t bytes)
{
    const struct machine_region *region = machine_find_region(core.machine, (uintptr_t)pointer);
    if (memory_type((uintptr_t)pointer) != MEMORY_MANAGED)
        return refuse(STATUS_INVALID_VALUE, "%p is not managed memory", pointer);
    /* The driver widens a range to whole pages. */
    if (!bytes || bytes > round_up(region->address + region->bytes, 4 * KIB) - (uintptr_t)pointer)
        return refuse(STATUS_INVALID_VALUE, "%zu B from %p are not within one managed allocation", bytes, pointer);
    return STATUS_OK;
}

static enum status check_location(struct cudaMemLocation location, enum cudaMemLocationType last_type)
{
    RETURN_IF_REFUSED(check_range("the type of a location", (int)location.type, cudaMemLocationTypeDevice, last_type));
    if (location.type != cudaMemLocationTypeDevice)
        return STATUS_OK;
    if (!device_migrates_pages())
        return refuse(STATUS_INVALID_DEVICE, "%s lacks concurrentManagedAccess", core.settings.arch.name);
    return device_check(location.id);
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, struct cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_flags(flags, 0));
    REPLY_IF_REFUSED(check_managed(devPtr, count));
    REPLY_IF_REFUSED(check_location(location, cudaMemLocationTypeHostNumaCurrent));
    REPLY_IF_REFUSED(check_location((struct cudaMemLocation){cudaMemLocationTypeDevice, 0}, cudaMemLocationTypeDevice));
    return reply(stream_find(stream) ? STATUS_OK : STATUS_INVALID_HANDLE);
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(check_range("the advice", (int)advice, cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetAccessedBy));
    REPLY_IF_REFUSED(check_managed(devPtr, count));
    if (advice == cudaMemAdviseSetPreferredLocation)
        return reply(check_location(location, cudaMemLocationTypeHostNumaCurrent));
    return reply(advice >= cudaMemAdviseSetAccessedBy ? check_location(location, cudaMemLocationTypeHost) : STATUS_OK);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length, unsigned flags)
{
    RUNTIME_CALL;
    const struct CUstream_st *found = stream_find(stream);
    REPLY_IF_REFUSED(found ? check_managed(devPtr, 1) : STATUS_INVALID_HANDLE);
    if (length && length != machine_find_region(core.machine, (uintptr_t)devPtr)->bytes)
        return reply(refuse(STATUS_INVALID_VALUE, "the length must be 0 or that of the whole allocation"));
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost &&
        (flags != cudaMemAttachSingle || stream_is_legacy(found)))
        return reply(
            refuse(STATUS_INVALID_VALUE, "memory is attached globally, to the host, or to one created stream"));
    return cudaSuccess;
}
