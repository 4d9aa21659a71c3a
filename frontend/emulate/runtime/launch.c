#include "frontend/emulate/runtime/launch.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/launch_check.h"
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/runtime/hints.h"

#include <string.h>

enum { MAX_NESTED_CALLS = 16 };

/* <<<>>> pushes its configuration before the arguments are evaluated, and these may launch kernels too. */
static _Thread_local cudaLaunchConfig_t configurations[MAX_NESTED_CALLS];
static _Thread_local unsigned configuration_count;

static struct dimensions dimensions_of(dim3 size)
{
    return (struct dimensions){size.x, size.y, size.z};
}

static enum status take_attribute(const cudaLaunchAttribute *attribute, struct launch_request *request)
{
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributePriority: /* with the stream's, in take_stream */
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
        return STATUS_OK;
    case cudaLaunchAttributeCooperative:
        request->flags |= value->cooperative ? LAUNCH_COOPERATIVE : 0;
        return STATUS_OK;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
        request->flags |= value->programmaticStreamSerializationAllowed ? LAUNCH_PROGRAMMATIC : 0;
        return STATUS_OK;
    case cudaLaunchAttributeClusterDimension:
        launch_take_cluster((struct dimensions){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z},
                            request);
        return STATUS_OK;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        request->balances_load = value->clusterSchedulingPolicyPreference == cudaClusterSchedulingPolicyLoadBalancing;
        return check_range("a scheduling policy", (int)value->clusterSchedulingPolicyPreference, 0,
                           cudaClusterSchedulingPolicyLoadBalancing);
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        request->carveout_percent = (int)value->sharedMemCarveout;
        return check_range("a carve-out's percentage", request->carveout_percent, 0, 100);
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
        core_unsupported("an event as a launch attribute");
    default:
        return hint_check(attribute->id, value);
    }
}

enum status launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request)
{
    *request = (struct launch_request){.function = function_find(function)};
    if (!request->function)
        return function ? STATUS_INVALID_HANDLE : STATUS_INVALID_FUNCTION;
    if (!config || (config->numAttrs && !config->attrs))
        return refuse_null();
    *request = launch_of_block(request->function, 0, config->dynamicSmemBytes);
    request->grid = dimensions_of(config->gridDim);
    request->block = dimensions_of(config->blockDim);
    for (unsigned i = 0; i < config->numAttrs; i++)
        RETURN_IF_REFUSED(take_attribute(&config->attrs[i], request));
    return STATUS_OK;
}

enum status launch_prepare(const cudaLaunchConfig_t *config, const void *function, void **arguments, void **extra,
                           struct launch_request *request)
{
    RETURN_IF_REFUSED(launch_describe(config, function, request));
    return launch_pack(request, arguments, extra);
}

enum status launch_set_attribute(struct launch_request *request, cudaLaunchAttributeID id,
                                 const cudaLaunchAttributeValue *value)
{
    struct error cause;
    struct launch_request changed = *request;
    if (id == cudaLaunchAttributeCooperative)
        changed.flags &= ~(uint32_t)LAUNCH_COOPERATIVE;
    if (id == cudaLaunchAttributePriority)
        changed.priority = launch_priority_of(value->priority);
    RETURN_IF_REFUSED(take_attribute(&(cudaLaunchAttribute){id, .val = *value}, &changed));
    enum status status = launch_check(&changed, &cause);
    return status ? refuse(status, "%s", cause.message) : answer(request, changed);
}

enum status launch_get_attribute(const struct launch_request *request, cudaLaunchAttributeID id,
                                 cudaLaunchAttributeValue *value)
{
    *value = (cudaLaunchAttributeValue){0};
    switch (id) {
    case cudaLaunchAttributeCooperative:
        return answer(&value->cooperative, (request->flags & LAUNCH_COOPERATIVE) != 0);
    case cudaLaunchAttributePriority:
        return answer(&value->priority, -(int)request->priority);
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        return answer(&value->sharedMemCarveout, (unsigned)request->carveout_percent);
    case cudaLaunchAttributeClusterDimension:
        if (dimensions_volume(request->cluster) > 1)
            memcpy(&value->clusterDim, &request->cluster, sizeof value->clusterDim);
        return STATUS_OK;
    default:
        return check_range("an attribute", (int)id, 1, cudaLaunchAttributeNvlinkUtilCentricScheduling);
    }
}

/* The attributes whose meaning depends on the stream. */
static enum status take_stream(const cudaLaunchConfig_t *config, const struct CUstream_st *stream,
                               struct launch_request *request)
{
    request->priority = stream->priority;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributePriority)
            request->priority = launch_priority_of(attribute->val.priority);
        if (attribute->id == cudaLaunchAttributeDeviceUpdatableKernelNode &&
            attribute->val.deviceUpdatableKernelNode.deviceUpdatable && !stream->capture.graph)
            return refuse(STATUS_NOT_SUPPORTED, "only a kernel that is being captured can be updatable");
    }
    return STATUS_OK;
}

enum status launch_start(const cudaLaunchConfig_t *config, const void *function, void **arguments, void **extra)
{
    if (!config)
        return refuse_null();
    struct CUstream_st *stream = stream_find(config->stream);
    if (!stream)
        return STATUS_INVALID_HANDLE;
    struct launch_request request;
    enum status status = launch_prepare(config, function, arguments, extra, &request);
    status = status ? status : take_stream(config, stream, &request);
    status = status ? status : launch_submit(config->stream, &request);
    free(request.parameters);
    return status ? capture_spoil(stream->capture.graph, status) : STATUS_OK;
}

CALL(cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args),
     launch_start(config, func, args, NULL))

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                             cudaStream_t stream)
{
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){gridDim, blockDim, sharedMem, .stream = stream}, func, args);
}

cudaError_t cudaLaunchCooperativeKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                                        cudaStream_t stream)
{
    cudaLaunchAttribute attribute = {.id = cudaLaunchAttributeCooperative, .val.cooperative = 1};
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){gridDim, blockDim, sharedMem, stream, &attribute, 1}, func, args);
}

// NOLINTBEGIN(bugprone-reserved-identifier): what nvcc's code calls

EXPORTED unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream)
{
    configurations[configuration_count++ % MAX_NESTED_CALLS] =
        (cudaLaunchConfig_t){grid, block, shared_bytes, .stream = stream};
    return 0;
}

EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream)
{
    RUNTIME_ENTRY;
    if (!configuration_count)
        return reply(refuse(STATUS_MISSING_CONFIGURATION, "a kernel was called without <<<grid, block>>>"));
    const cudaLaunchConfig_t *config = &configurations[--configuration_count % MAX_NESTED_CALLS];
    *grid = config->gridDim;
    *block = config->blockDim;
    *shared_bytes = config->dynamicSmemBytes;
    *stream = config->stream;
    return cudaSuccess;
}

EXPORTED cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

// NOLINTEND(bugprone-reserved-identifier)
