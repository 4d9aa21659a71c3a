#include "frontend/emulate/runtime/node_parameters.h"

#include "frontend/emulate/core/events.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/transfer.h"
#include "frontend/emulate/runtime/copies.h"
#include "frontend/emulate/runtime/launch.h"

static enum status check_transfer(const struct transfer *transfer)
{
    return transfer_is_empty(transfer) ? refuse(STATUS_INVALID_VALUE, "a node cannot copy or set 0 bytes")
                                       : transfer_check(transfer);
}

static enum status take_event(cudaEvent_t event, struct work *work)
{
    work->event = event;
    return !event ? refuse_null() : event_find(event) ? STATUS_OK : STATUS_INVALID_HANDLE;
}

static enum status take_child(const struct cudaChildGraphNodeParams *child, struct work *work)
{
    if (child->ownership != cudaGraphChildGraphOwnershipClone)
        core_unsupported("a child graph that is moved into its parent");
    work->graph = child->graph;
    return child->graph ? graph_check_no_memory_nodes(child->graph) : refuse_null();
}

/* The allocation is made only when the node is added. */
static enum status take_allocation(const struct cudaMemAllocNodeParamsV2 *wish, struct work *work)
{
    const struct cudaMemPoolProps *pool = &wish->poolProps;
    if (!wish->bytesize || pool->allocType != cudaMemAllocationTypePinned ||
        pool->location.type != cudaMemLocationTypeDevice || pool->location.id || pool->handleTypes)
        return refuse(STATUS_INVALID_VALUE, "an allocation node needs a size, and unshared pinned memory of device 0");
    work->memory = (struct graph_memory){.bytes = wish->bytesize};
    return STATUS_OK;
}

enum status work_of_parameters(const struct cudaGraphNodeParams *parameters, struct work *work)
{
    if (!parameters)
        return refuse_null();
    const struct cudaKernelNodeParamsV2 *kernel = &parameters->kernel;
    const struct cudaMemsetParamsV2 *fill = &parameters->memset;
    *work = (struct work){.kind = (enum work_kind)parameters->type};
    switch (parameters->type) {
    case cudaGraphNodeTypeKernel:
        return launch_prepare(
            &(cudaLaunchConfig_t){kernel->gridDim, kernel->blockDim, .dynamicSmemBytes = kernel->sharedMemBytes},
            kernel->func, kernel->kernelParams, kernel->extra, &work->launch);
    case cudaGraphNodeTypeMemcpy:
        RETURN_IF_REFUSED(transfer_of_volume(&parameters->memcpy.copyParams, &work->transfer));
        return check_transfer(&work->transfer);
    case cudaGraphNodeTypeMemset:
        RETURN_IF_REFUSED(transfer_of_memset(&(struct cudaMemsetParams)SAME_MEMSET(fill), &work->transfer));
        return check_transfer(&work->transfer);
    case cudaGraphNodeTypeHost:
        work->host = (struct host_function){parameters->host.fn, parameters->host.userData, call_with_own_errors};
        return parameters->host.fn ? STATUS_OK : refuse_null();
    case cudaGraphNodeTypeGraph:
        return take_child(&parameters->graph, work);
    case cudaGraphNodeTypeEmpty:
        return STATUS_OK;
    case cudaGraphNodeTypeWaitEvent:
        return take_event(parameters->eventWait.event, work);
    case cudaGraphNodeTypeEventRecord:
        return take_event(parameters->eventRecord.event, work);
    case cudaGraphNodeTypeMemAlloc:
        return take_allocation(&parameters->alloc, work);
    case cudaGraphNodeTypeMemFree:
        work->memory = (struct graph_memory){.address = (uintptr_t)parameters->free.dptr};
        return STATUS_OK;
    default:
        RETURN_IF_REFUSED(check_range("a node's type", (int)parameters->type, 0, cudaGraphNodeTypeConditional));
        core_unsupported("a graph node for a condition, a semaphore or a batch of memory operations");
    }
}

static struct cudaKernelNodeParamsV2 kernel_of(node_handle node)
{
    const struct launch_request *launch = &node->work.launch;
    const struct CUkern_st *function = launch->function;
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (!node->arguments)
        node->arguments = must_have(calloc(kernel->parameter_count + 1, sizeof(void *)));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        node->arguments[i] = launch->parameters + kernel->parameters[i].offset_bytes;
    return (struct cudaKernelNodeParamsV2){(void *)(function->host_stub ? function->host_stub : function),
                                           {launch->grid.x, launch->grid.y, launch->grid.z},
                                           {launch->block.x, launch->block.y, launch->block.z},
                                           (unsigned)launch->dynamic_shared_bytes,
                                           .kernelParams = node->arguments};
}

/* The corner of the box is part of the pointer. */
static struct cudaPitchedPtr volume_of(struct transfer_side side, uint64_t row_bytes)
{
    return (struct cudaPitchedPtr){as_pointer(side.address), side.row_pitch_bytes, row_bytes,
                                   side.slice_pitch_bytes / max_u64(side.row_pitch_bytes, 1)};
}

static void describe(node_handle node, struct cudaGraphNodeParams *parameters)
{
    const struct work *work = &node->work;
    const struct transfer *transfer = &work->transfer;
    switch (work->kind) {
    case WORK_KERNEL:
        parameters->kernel = kernel_of(node);
        break;
    case WORK_COPY:
        parameters->memcpy.copyParams =
            (struct cudaMemcpy3DParms){.srcPtr = volume_of(transfer->from, transfer->row_bytes),
                                       .dstPtr = volume_of(transfer->to, transfer->row_bytes),
                                       .extent = {transfer->row_bytes, transfer->rows, transfer->slices},
                                       .kind = transfer->direction};
        break;
    case WORK_MEMSET:
        parameters->memset = (struct cudaMemsetParamsV2){as_pointer(transfer->to.address),
                                                         transfer->to.row_pitch_bytes,
                                                         transfer->fill,
                                                         transfer->fill_bytes,
                                                         transfer->row_bytes / transfer->fill_bytes,
                                                         transfer->rows};
        break;
    case WORK_HOST:
        parameters->host = (struct cudaHostNodeParamsV2){work->host.function, work->host.data};
        break;
    case WORK_GRAPH:
        parameters->graph.graph = work->graph;
        break;
    case WORK_ALLOCATE:
        parameters->alloc = (struct cudaMemAllocNodeParamsV2){
            .poolProps = {cudaMemAllocationTypePinned, .location.type = cudaMemLocationTypeDevice},
            .bytesize = work->memory.bytes,
            .dptr = as_pointer(work->memory.address)};
        break;
    case WORK_FREE:
        parameters->free.dptr = as_pointer(work->memory.address);
        break;
    case WORK_WAIT_EVENT:
        parameters->eventWait.event = work->event;
        break;
    default:
        parameters->eventRecord.event = work->event;
        break;
    }
}

enum status parameters_of_node(node_handle node, enum cudaGraphNodeType type, struct cudaGraphNodeParams *parameters)
{
    if (node && node->work.kind == WORK_CALL && type == cudaGraphNodeTypeKernel)
        return refuse(STATUS_NOT_SUPPORTED, "the node stands for a library's call, whose kernels are not emulated");
    if (!node || (int)node->work.kind != (int)type)
        return refuse(STATUS_INVALID_VALUE, "the node is missing, or of another kind");
    *parameters = (struct cudaGraphNodeParams){.type = type};
    describe(node, parameters);
    return STATUS_OK;
}
