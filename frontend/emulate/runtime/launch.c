#include "frontend/emulate/runtime/launch.h"

#include "common/names.h"
#include "frontend/emulate/runtime/children.h"
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/functions.h"
#include "frontend/emulate/runtime/hints.h"
#include "frontend/emulate/runtime/limits.h"
#include "frontend/emulate/runtime/repeats.h"
#include "frontend/emulate/runtime/residency.h"
#include "frontend/emulate/runtime/sampling.h"
#include "frontend/emulate/runtime/streams.h"
#include "frontend/emulate/runtime/system_calls.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_BYTES = 100, MAX_NESTED_CALLS = 16 };

/* <<<>>> pushes its configuration before the arguments are evaluated, and these may launch kernels too. */
static _Thread_local cudaLaunchConfig_t configurations[MAX_NESTED_CALLS];
static _Thread_local unsigned configuration_count;

static struct dimensions dimensions_of(dim3 size)
{
    return (struct dimensions){size.x, size.y, size.z};
}

uint32_t launch_priority_of(int cuda_priority)
{
    return cuda_priority >= 0 ? 0 : (uint32_t)min_u64((uint64_t) - (int64_t)cuda_priority, GREATEST_PRIORITY);
}

/* All zeros mean that the launch names no cluster. */
static void take_cluster(struct dimensions cluster, struct launch_request *request)
{
    if (cluster.x || cluster.y || cluster.z)
        request->cluster = cluster;
}

static cudaError_t take_attribute(const cudaLaunchAttribute *attribute, struct launch_request *request)
{
    const cudaLaunchAttributeValue *value = &attribute->val;
    switch (attribute->id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributePriority: /* with the stream's, in take_stream */
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
        return cudaSuccess;
    case cudaLaunchAttributeCooperative:
        request->flags |= value->cooperative ? LAUNCH_COOPERATIVE : 0;
        return cudaSuccess;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
        request->flags |= value->programmaticStreamSerializationAllowed ? LAUNCH_PROGRAMMATIC : 0;
        return cudaSuccess;
    case cudaLaunchAttributeClusterDimension:
        take_cluster((struct dimensions){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z}, request);
        return cudaSuccess;
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        request->balances_load = value->clusterSchedulingPolicyPreference == cudaClusterSchedulingPolicyLoadBalancing;
        return check_range("a scheduling policy", (int)value->clusterSchedulingPolicyPreference, 0,
                           cudaClusterSchedulingPolicyLoadBalancing);
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
        request->carveout_percent = (int)value->sharedMemCarveout;
        return check_range("a carve-out's percentage", request->carveout_percent, 0, 100);
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent:
        runtime_unsupported("an event as a launch attribute");
    default:
        return hint_check(attribute->id, value);
    }
}

struct launch_request launch_of_block(const struct CUkern_st *function, uint32_t threads, uint64_t dynamic_shared_bytes)
{
    struct launch_request request = {function,
                                     {1, 1, 1},
                                     {threads, 1, 1},
                                     {1, 1, 1},
                                     .carveout_percent = function_carveout_percent(function),
                                     .balances_load =
                                         function->cluster_policy == cudaClusterSchedulingPolicyLoadBalancing,
                                     .dynamic_shared_bytes = dynamic_shared_bytes};
    take_cluster(function->cluster, &request);
    return request;
}

cudaError_t launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request)
{
    *request = (struct launch_request){.function = function_find(function)};
    if (!request->function)
        return refuse_quietly(function ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
    if (!config || (config->numAttrs && !config->attrs))
        return refuse_null();
    *request = launch_of_block(request->function, 0, config->dynamicSmemBytes);
    request->grid = dimensions_of(config->gridDim);
    request->block = dimensions_of(config->blockDim);
    for (unsigned i = 0; i < config->numAttrs; i++)
        RETURN_IF_REFUSED(take_attribute(&config->attrs[i], request));
    return cudaSuccess;
}

#define reject(status, cause, ...) (error_set((cause), __VA_ARGS__), (status))

cudaError_t launch_check_cluster(const struct launch_request *request, uint32_t most_blocks, struct error *cause)
{
    struct dimensions grid = request->grid, cluster = request->cluster, required = request->function->cluster;
    if (dimensions_volume(required) && memcmp(&required, &cluster, sizeof cluster) != 0)
        return reject(cudaErrorInvalidClusterSize, cause, "its cluster is %u x %u x %u, but it requires %u x %u x %u",
                      cluster.x, cluster.y, cluster.z, required.x, required.y, required.z);
    if (!cluster.x || !cluster.y || !cluster.z || dimensions_volume(cluster) > most_blocks || grid.x % cluster.x ||
        grid.y % cluster.y || grid.z % cluster.z)
        return reject(cudaErrorInvalidClusterSize, cause,
                      "its cluster is %u x %u x %u; it must divide the grid and have 1 to %u blocks", cluster.x,
                      cluster.y, cluster.z, most_blocks);
    return cudaSuccess;
}

static cudaError_t check_shape(const struct launch_request *request, struct error *cause)
{
    struct dimensions grid = request->grid, block = request->block;
    uint32_t most = runtime.settings.arch.sm.max_threads_per_block;
    uint32_t bound = machine_kernel_info(request->function->kernel)->max_threads;
    most = bound && bound < most ? bound : most;
    if (!grid.x || !grid.y || !grid.z || grid.x > device_max_grid_x() || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return reject(cudaErrorInvalidValue, cause,
                      "its grid is %u x %u x %u; each side is at least 1, x at most %u, and y and z at most %d", grid.x,
                      grid.y, grid.z, device_max_grid_x(), MAX_GRID_YZ);
    if (block.x > most || block.y > most || block.z > MAX_BLOCK_Z || dimensions_volume(block) - 1 >= most)
        return reject(cudaErrorInvalidValue, cause,
                      "its block is %u x %u x %u; it may have 1 to %u threads, and z is at most %d", block.x, block.y,
                      block.z, most, MAX_BLOCK_Z);
    return launch_check_cluster(request, function_max_cluster_blocks(request->function), cause);
}

static cudaError_t check_resources(const struct launch_request *request, struct error *cause)
{
    uint64_t allowed_bytes = function_max_dynamic_shared_bytes(request->function);
    if (request->dynamic_shared_bytes > allowed_bytes)
        return reject(cudaErrorInvalidValue, cause,
                      "it asks for %" PRIu64 " B of dynamic shared memory and may have %" PRIu64
                      " B; cudaFuncSetAttribute can raise that to %" PRIu64 " B in all",
                      request->dynamic_shared_bytes, allowed_bytes, runtime.settings.arch.shared.max_per_block_bytes);
    uint64_t resident_blocks = (uint64_t)runtime.settings.arch.sm.count * launch_blocks_per_sm(request, cause);
    if (!resident_blocks)
        return cudaErrorLaunchOutOfResources;
    if (dimensions_volume(request->cluster) > 1)
        resident_blocks = dimensions_volume(request->cluster) * launch_resident_clusters(request);
    if ((request->flags & LAUNCH_COOPERATIVE) && !device_is_at_least(SM_PASCAL))
        return reject(cudaErrorNotSupported, cause, "%s has no cooperative launches", runtime.settings.arch.name);
    if ((request->flags & LAUNCH_COOPERATIVE) && dimensions_volume(request->grid) > resident_blocks)
        return reject(cudaErrorCooperativeLaunchTooLarge, cause,
                      "it is cooperative and has %" PRIu64 " blocks, but only %" PRIu64 " fit %s at once",
                      dimensions_volume(request->grid), resident_blocks, runtime.settings.arch.name);
    return cudaSuccess;
}

cudaError_t launch_check(const struct launch_request *request, struct error *cause)
{
    struct error detail;
    cudaError_t status = check_shape(request, &detail);
    status = status ? status : check_resources(request, &detail);
    if (status) {
        char *name = must_have(name_shortened(request->function->name, NAME_BYTES));
        error_set(cause, "%s did not run: %s", name, detail.message);
        free(name);
    }
    return status;
}

size_t launch_parameter_bytes(const struct launch_request *request)
{
    return machine_kernel_info(request->function->kernel)->parameter_bytes;
}

cudaError_t launch_prepare(const cudaLaunchConfig_t *config, const void *function, void **arguments,
                           struct launch_request *request)
{
    struct error cause;
    cudaError_t status = launch_describe(config, function, request);
    if (status)
        return status;
    status = launch_check(request, &cause);
    if (status)
        return refuse(status, "%s", cause.message);
    const struct cubin_kernel *kernel = machine_kernel_info(request->function->kernel);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (!arguments || !arguments[i])
            return refuse_null();
    request->parameters = must_have(calloc(kernel->parameter_bytes + 1, 1));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(request->parameters + kernel->parameters[i].offset_bytes, arguments[i], kernel->parameters[i].bytes);
    return cudaSuccess;
}

static bool run(struct machine_launch *launch)
{
    struct error error;
    enum machine_fault fault = machine_run(runtime.machine, launch, &error);
    if (launch->has_read_cycles)
        runtime_note_once(
            "warning: a kernel reads clock() or clock64(), which here count instructions and not simulated "
            "time; what it measures or waits for that way is wrong, so time it with CUDA events");
    if (fault != FAULT_NONE)
        failure_record(fault, error.message);
    else if (launch->stack_bytes > device_limit(cudaLimitStackSize))
        runtime_note_once(
            "warning: a thread uses at least %u B of stack, which may overflow the %zu B that it has on a "
            "GPU; raise cudaLimitStackSize with cudaDeviceSetLimit",
            launch->stack_bytes, device_limit(cudaLimitStackSize));
    return fault == FAULT_NONE;
}

uint32_t launch_run(struct queue *queue, const struct launch_request *request, uint32_t parent)
{
    if (failure_status())
        return NO_OPERATION;
    limits_note_launch(request->function);
    struct machine_launch launch = {.kernel = request->function->kernel,
                                    .parameters = request->parameters,
                                    .dynamic_shared_bytes = (uint32_t)request->dynamic_shared_bytes,
                                    .operation = queue_next(queue, OPERATION_LAUNCH),
                                    .writer = runtime.writer};
    launch.operation.launch = (struct launch){.flags = request->flags,
                                              .grid = request->grid,
                                              .block = request->block,
                                              .cluster = request->cluster,
                                              .carveout_percent = request->carveout_percent,
                                              .parent = parent,
                                              .priority = request->priority,
                                              .weight = 1};
    struct repeat *repeat = parent == NO_OPERATION ? repeat_find(request) : NULL;
    if (!repeat || !repeat_replay(repeat, &launch.operation)) {
        uint64_t calls_before = system_call_count();
        if (runtime.settings.samples)
            sample_blocks(request, &launch);
        if (!run(&launch))
            return NO_OPERATION;
        if (repeat)
            repeat_learn(repeat, launch.executed_instructions,
                         launch.is_repeatable && system_call_count() == calls_before);
    }
    return trace_writer_operation_count(runtime.writer) - 1;
}

void launch_perform(struct queue *queue, const struct launch_request *request)
{
    children_run(queue, launch_run(queue, request, NO_OPERATION));
}

/* The attributes whose meaning depends on the stream. */
static cudaError_t take_stream(const cudaLaunchConfig_t *config, const struct CUstream_st *stream,
                               struct launch_request *request)
{
    request->priority = stream->priority;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributePriority)
            request->priority = launch_priority_of(attribute->val.priority);
        if (attribute->id == cudaLaunchAttributeDeviceUpdatableKernelNode &&
            attribute->val.deviceUpdatableKernelNode.deviceUpdatable && !stream->capture.graph)
            return refuse(cudaErrorNotSupported, "only a kernel that is being captured can be updatable");
    }
    return cudaSuccess;
}

static bool launches_block(void)
{
    const char *setting = getenv("CUDA_LAUNCH_BLOCKING");
    return setting && strcmp(setting, "1") == 0;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    RUNTIME_CALL;
    if (!config)
        return refuse_null();
    struct CUstream_st *stream = stream_find(config->stream);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    struct work work = {.kind = cudaGraphNodeTypeKernel};
    cudaError_t status = launch_prepare(config, func, args, &work.launch);
    status = status ? status : take_stream(config, stream, &work.launch);
    status = status ? status : work_submit(config->stream, &work);
    free(work.launch.parameters);
    if (stream->capture.graph)
        stream->capture.graph->is_spoiled |= status != cudaSuccess;
    else if (!status && launches_block())
        return stream_wait(stream);
    return status;
}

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
        return refuse(cudaErrorMissingConfiguration, "a kernel was called without <<<grid, block>>>");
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
