#include "frontend/emulate/runtime/launch.h"

#include "common/names.h"
#include "frontend/emulate/runtime/children.h"
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/functions.h"
#include "frontend/emulate/runtime/repeats.h"
#include "frontend/emulate/runtime/sampling.h"
#include "frontend/emulate/runtime/system_calls.h"
#include "frontend/emulate/runtime/work.h"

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

static void take_attribute(const cudaLaunchAttribute *attribute, struct launch_request *request)
{
    const cudaLaunchAttributeValue *value = &attribute->val;
    if (attribute->id == cudaLaunchAttributeCooperative && value->cooperative)
        request->flags |= LAUNCH_COOPERATIVE;
    if (attribute->id == cudaLaunchAttributeProgrammaticStreamSerialization &&
        value->programmaticStreamSerializationAllowed)
        request->flags |= LAUNCH_PROGRAMMATIC;
    if (attribute->id == cudaLaunchAttributeClusterDimension)
        request->cluster = (struct dimensions){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    if (attribute->id == cudaLaunchAttributePreferredSharedMemoryCarveout)
        request->carveout_percent = (int)min_u64(value->sharedMemCarveout, 100);
    if (attribute->id == cudaLaunchAttributeProgrammaticEvent ||
        attribute->id == cudaLaunchAttributeLaunchCompletionEvent)
        runtime_unsupported("an event as a launch attribute");
}

cudaError_t launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request)
{
    *request = (struct launch_request){.function = function_find(function)};
    if (!request->function)
        return refuse(cudaErrorInvalidResourceHandle, "%p is not a __global__ function", function);
    if (!config || (config->numAttrs && !config->attrs))
        return refuse_null();
    request->grid = dimensions_of(config->gridDim);
    request->block = dimensions_of(config->blockDim);
    request->cluster = request->function->cluster;
    request->dynamic_shared_bytes = config->dynamicSmemBytes;
    request->carveout_percent = request->function->carveout_percent;
    for (unsigned i = 0; i < config->numAttrs; i++)
        take_attribute(&config->attrs[i], request);
    if (!dimensions_volume(request->cluster))
        request->cluster = (struct dimensions){1, 1, 1};
    return cudaSuccess;
}

#define reject(status, cause, ...) (error_set((cause), __VA_ARGS__), (status))

static cudaError_t check_shape(const struct launch_request *request, struct error *cause)
{
    struct dimensions grid = request->grid, block = request->block, cluster = request->cluster;
    uint32_t most = runtime.settings.arch.sm.max_threads_per_block;
    uint32_t bound = machine_kernel_info(request->function->kernel)->max_threads;
    most = bound && bound < most ? bound : most;
    if (!grid.x || !grid.y || !grid.z || grid.x > MAX_GRID_X || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return reject(cudaErrorInvalidValue, cause,
                      "its grid is %u x %u x %u; each side is at least 1, and y and z are at most %d", grid.x, grid.y,
                      grid.z, MAX_GRID_YZ);
    if (block.x > most || block.y > most || block.z > MAX_BLOCK_Z || dimensions_volume(block) - 1 >= most)
        return reject(cudaErrorInvalidValue, cause,
                      "its block is %u x %u x %u; it may have 1 to %u threads, and z is at most %d", block.x, block.y,
                      block.z, most, MAX_BLOCK_Z);
    if (dimensions_volume(cluster) > function_max_cluster_blocks(request->function) || grid.x % cluster.x ||
        grid.y % cluster.y || grid.z % cluster.z)
        return reject(cudaErrorInvalidClusterSize, cause,
                      "its cluster is %u x %u x %u; it must divide the grid and have at most %u blocks", cluster.x,
                      cluster.y, cluster.z, function_max_cluster_blocks(request->function));
    return cudaSuccess;
}

static cudaError_t check_resources(const struct launch_request *request, struct error *cause)
{
    uint64_t allowed_bytes = function_max_dynamic_shared_bytes(request->function);
    if (request->dynamic_shared_bytes > allowed_bytes)
        return reject(cudaErrorInvalidValue, cause,
                      "it asks for %" PRIu64 " B of dynamic shared memory and may have %" PRIu64
                      " B; cudaFuncSetAttribute can raise that to %" PRIu64 " B in all",
                      request->dynamic_shared_bytes, allowed_bytes, runtime.settings.arch.shared.max_per_block_bytes);
    uint64_t resident_blocks = (uint64_t)runtime.settings.arch.sm.count *
                               function_blocks_per_sm(request->function, dimensions_volume(request->block),
                                                      request->dynamic_shared_bytes, cause);
    if (!resident_blocks)
        return cudaErrorLaunchOutOfResources;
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

static void run_or_stop(struct machine_launch *launch)
{
    struct error error;
    enum machine_fault fault = machine_run(runtime.machine, launch, &error);
    if (launch->has_read_cycles)
        runtime_note_once(
            "warning: a kernel reads clock() or clock64(), which here count instructions and not simulated "
            "time; what it measures or waits for that way is wrong, so time it with CUDA events");
    if (fault == FAULT_INSTRUCTION_LIMIT)
        runtime_stop("%s; if it is only long, raise --max-instructions", error.message);
    if (fault != FAULT_NONE)
        runtime_stop("%s", error.message);
}

uint32_t launch_run(struct queue *queue, const struct launch_request *request, uint32_t parent)
{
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
                                              .weight = 1};
    struct repeat *repeat = parent == NO_OPERATION ? repeat_find(request) : NULL;
    if (!repeat || !repeat_replay(repeat, &launch.operation)) {
        uint64_t calls_before = system_call_count();
        if (runtime.settings.samples)
            sample_blocks(request, &launch);
        run_or_stop(&launch);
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

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    RUNTIME_CALL;
    struct work work = {.kind = cudaGraphNodeTypeKernel};
    cudaError_t status = launch_prepare(config, func, args, &work.launch);
    status = status ? status : work_submit(config->stream, &work);
    free(work.launch.parameters);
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
    RUNTIME_CALL;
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
