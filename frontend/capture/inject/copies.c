/* The driver says which memory each end of a transfer is in, and on which GPU. */
#include "frontend/capture/inject/copies.h"

#include "frontend/capture/inject/waits.h"

enum memory { MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE };

struct end {
    enum memory memory;
    uint64_t address; /* 0 unless it is a GPU's */
    uint32_t device;
};

/* An array is taken to be on the stream's GPU. */
static struct end end_at(uint64_t address, uint32_t stream_device)
{
    unsigned type = 0;
    CUdevice device = 0;
    if (address == IN_AN_ARRAY)
        return (struct end){MEMORY_DEVICE, .device = stream_device};
    if (address == NO_SOURCE ||
        cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != CUDA_SUCCESS)
        return (struct end){.memory = MEMORY_PAGEABLE};
    if (type == CU_MEMORYTYPE_HOST)
        return (struct end){.memory = MEMORY_PINNED};
    bool is_known = cuda.cuPointerGetAttribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) == CUDA_SUCCESS &&
                    device >= 0;
    return (struct end){MEMORY_DEVICE, address, is_known ? recording_device(device) : stream_device};
}

static enum copy_kind kind_of(struct transfer transfer, struct end to, struct end from)
{
    if (transfer.source == NO_SOURCE)
        return COPY_MEMSET;
    if (to.memory != MEMORY_DEVICE)
        return COPY_DEVICE_TO_HOST;
    return from.memory == MEMORY_DEVICE ? COPY_DEVICE_TO_DEVICE : COPY_HOST_TO_DEVICE;
}

/* The host waits for a copy with its own memory, unless that is pinned or only staged by an asynchronous call. */
static bool blocks_host(const struct target *target, const struct copy *copy, bool is_asynchronous)
{
    bool fills_host = copy->kind == COPY_DEVICE_TO_HOST;
    return is_asynchronous ? fills_host && !copy->host_is_pinned && !target->graph_launch
                           : fills_host || copy->kind == COPY_HOST_TO_DEVICE;
}

void copies_add(const struct target *target, struct transfer transfer, bool is_asynchronous)
{
    struct end to = end_at(transfer.destination, target->ordered->device);
    struct end from = end_at(transfer.source, target->ordered->device);
    if (!transfer.bytes || (to.memory != MEMORY_DEVICE && from.memory != MEMORY_DEVICE))
        return;
    struct operation operation = {
        OPERATION_COPY, .copy = {kind_of(transfer, to, from), to.address, from.address, transfer.bytes,
                                 .host_is_pinned = to.memory == MEMORY_PINNED || from.memory == MEMORY_PINNED}};
    recording_place(target, &operation);
    if (operation.copy.kind == COPY_DEVICE_TO_DEVICE && to.device != from.device) {
        operation.destination_device = to.device;
        operation.source_device = from.device;
    } else { /* it uses the link and the L2 of the GPU that has the memory, whichever has the stream */
        operation.device = to.memory == MEMORY_DEVICE ? to.device : from.device;
    }
    recording_add(&operation);
    if (blocks_host(target, &operation.copy, is_asynchronous))
        waits_host_for_stream(target);
}

void copies_add_serialized(const struct target *target, struct transfer transfer, CUcontext to, CUcontext from)
{
    const uint64_t contexts[] = {recording_context(to), recording_context(from), target->ordered->context};
    frontier set = {0};
    for (size_t i = 0; i < COUNT_OF(contexts); i++)
        streams_gather_context(recording_streams(), contexts[i], &set);
    recording_join(recording_awaited(target), &set);
    copies_add(target, transfer, false);
    order_copy(&recording_streams()->order, &set, recording_awaited(target));
    for (size_t i = 0; i < COUNT_OF(contexts); i++)
        streams_hold_context(recording_streams(), contexts[i], &set);
    array_free(&set);
}
