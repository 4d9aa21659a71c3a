#include "traces/operation_record.h"

#include "traces/call_record.h"
#include "traces/format.h"
#include "traces/launch_buffers.h"

static bool volume_within(struct dimensions size, uint64_t limit)
{
    return size.x && size.y && size.z && (uint64_t)size.x * size.y <= limit / size.z;
}

const char *launch_shape_fault(struct dimensions grid, struct dimensions block)
{
    if (!volume_within(block, LIMIT_BLOCK_THREADS))
        return "a block of no threads, or of over 1,024";
    if (!volume_within(grid, LIMIT_LAUNCH_WARPS / warps_of_block(block)))
        return "a grid of no warps, or of over 4,294,967,296";
    return NULL;
}

static const char *launch_fault(const struct launch *launch, uint32_t index, size_t code_count)
{
    if (!launch->name)
        return "no name";
    if (launch->parent != NO_OPERATION && launch->parent >= index)
        return "a parent that does not come before it";
    if (!is_amount(launch->weight) || launch->weight > LIMIT_WEIGHT)
        return "a weight that is negative, over 4,294,967,296 or not a number";
    if (fmax(1, launch->weight) * launch->grid.x * launch->grid.y * launch->grid.z > LIMIT_WHOLE_BLOCKS)
        return "a grid that, with its weight, is larger than CUDA allows";
    if (launch->call)
        return launch->untraced_reason ? library_call_fault(launch->call) : "both code and a library call";
    if (launch->untraced_reason)
        return NULL;
    if (launch->code_id >= code_count)
        return "code that the trace does not hold";
    if (!volume_within(launch->cluster, LIMIT_CLUSTER_BLOCKS) || launch->grid.x % launch->cluster.x ||
        launch->grid.y % launch->cluster.y || launch->grid.z % launch->cluster.z)
        return "a cluster that is empty, has over 32 blocks or does not divide the grid";
    if (launch->registers_per_thread > LIMIT_REGISTERS || launch->shared_bytes > LIMIT_SHARED_BYTES ||
        launch->local_bytes_per_thread > LIMIT_LOCAL_BYTES)
        return "more registers, shared memory or local memory than any GPU has";
    if (launch->barrier_count > LIMIT_BARRIERS)
        return "over 16 barriers";
    if (launch->carveout_percent < CARVEOUT_DEFAULT || launch->carveout_percent > 100)
        return "a carve-out that is not a percentage";
    const char *fault = launch_buffers_fault(launch);
    return fault ? fault : launch_shape_fault(launch->grid, launch->block);
}

const char *operation_fault(const struct operation *operation, uint32_t index, size_t code_count)
{
    if (index >= LIMIT_OPERATIONS)
        return "a number past the limit of 1,048,576 operations";
    if (operation->stream >= LIMIT_STREAMS)
        return "a stream past the limit of 65,536";
    if (operation->thread >= LIMIT_THREADS)
        return "a host thread past the limit of 65,536";
    for (uint32_t i = 0; i < operation->dependence_count; i++)
        if (operation->dependences[i] >= index)
            return "a dependence that does not come before it";
    if (!is_amount(operation->measured_ns))
        return "a measured time that is negative or not a number";
    if (operation->kind == OPERATION_COPY && operation->copy.bytes > LIMIT_COPY_BYTES)
        return "a copy of over 1 TiB";
    if (operation_is_peer_copy(operation) && operation->copy.kind != COPY_DEVICE_TO_DEVICE)
        return "two devices, though it is no copy from device to device";
    return operation->kind == OPERATION_LAUNCH ? launch_fault(&operation->launch, index, code_count) : NULL;
}

static void put_dimensions(struct sink *sink, struct dimensions size)
{
    put_varint(sink, size.x);
    put_varint(sink, size.y);
    put_varint(sink, size.z);
}

static void put_launch(struct sink *sink, const struct launch *launch, uint64_t directory_offset)
{
    put_string(sink, launch->name);
    put_string(sink, launch->untraced_reason);
    put_varint(sink, launch->code_id);
    put_varint(sink, directory_offset);
    put_varint(sink, launch->flags);
    put_dimensions(sink, launch->grid);
    put_dimensions(sink, launch->block);
    put_dimensions(sink, launch->cluster);
    put_varint(sink, launch->registers_per_thread);
    put_varint(sink, launch->shared_bytes);
    put_varint(sink, launch->local_bytes_per_thread);
    put_varint(sink, (uint32_t)launch->carveout_percent + 1U);
    put_varint(sink, launch->parent + 1U);
    put_double(sink, launch->weight);
    put_varint(sink, launch->warp_instructions);
    put_varint(sink, launch->tensor_map_count);
    put_bytes(sink, launch->tensor_maps, launch->tensor_map_count * sizeof *launch->tensor_maps);
}

static void put_copy(struct sink *sink, const struct copy *copy)
{
    put_varint(sink, copy->kind);
    put_varint(sink, copy->destination);
    put_varint(sink, copy->source);
    put_varint(sink, copy->bytes);
    put_varint(sink, copy->host_is_pinned);
}

void operation_encode(const struct operation *operation, uint64_t directory_offset, struct sink *sink)
{
    put_varint(sink, operation->kind);
    put_varint(sink, operation->stream);
    put_varint(sink, operation->dependence_count);
    for (uint32_t i = 0; i < operation->dependence_count; i++)
        put_varint(sink, operation->dependences[i]);
    put_varint(sink, operation->graph_launch);
    put_string(sink, operation->range);
    put_double(sink, operation->measured_ns);
    if (operation->kind == OPERATION_LAUNCH)
        put_launch(sink, &operation->launch, directory_offset);
    else if (operation->kind == OPERATION_COPY)
        put_copy(sink, &operation->copy);
    put_varint(sink, operation->device);
    put_varint(sink, operation->thread);
    if (operation->kind == OPERATION_LAUNCH) {
        put_varint(sink, operation->launch.barrier_count);
        put_varint(sink, operation->launch.priority);
        put_varint(sink, operation->launch.call != NULL);
        if (operation->launch.call)
            call_encode(operation->launch.call, sink);
        put_string(sink, operation->operator_name);
        put_string(sink, operation->module);
        launch_buffers_encode(&operation->launch, sink);
    } else if (operation->kind == OPERATION_COPY && operation_is_peer_copy(operation)) {
        put_varint(sink, operation->destination_device);
        put_varint(sink, operation->source_device);
    }
}

static uint32_t get_u32(struct source *source)
{
    return get_at_most(source, UINT32_MAX);
}

static struct dimensions get_dimensions(struct source *source)
{
    struct dimensions size;
    size.x = get_u32(source);
    size.y = get_u32(source);
    size.z = get_u32(source);
    return size;
}

static void get_launch(struct source *source, struct launch *launch, uint64_t *directory_offset)
{
    launch->name = get_string(source);
    launch->untraced_reason = get_string(source);
    launch->code_id = get_u32(source);
    *directory_offset = get_varint(source);
    launch->flags = get_u32(source);
    launch->grid = get_dimensions(source);
    launch->block = get_dimensions(source);
    launch->cluster = get_dimensions(source);
    launch->registers_per_thread = get_u32(source);
    launch->shared_bytes = get_u32(source);
    launch->local_bytes_per_thread = get_u32(source);
    launch->carveout_percent = (int32_t)(get_u32(source) - 1U);
    launch->parent = get_u32(source) - 1U;
    launch->weight = get_double(source);
    launch->warp_instructions = get_varint(source);
    launch->tensor_map_count = get_u32(source);
    launch->tensor_maps =
        (const struct tensor_map *)get_bytes(source, launch->tensor_map_count * sizeof *launch->tensor_maps);
}

static void get_copy(struct source *source, struct copy *copy)
{
    copy->kind = (enum copy_kind)get_at_most(source, COPY_MEMSET);
    copy->destination = get_varint(source);
    copy->source = get_varint(source);
    copy->bytes = get_varint(source);
    copy->host_is_pinned = get_varint(source) & 1;
}

static bool get_dependences(struct source *source, struct operation *operation)
{
    uint32_t count = get_at_most(source, min_u64(source_left(source), LIMIT_OPERATIONS));
    if (count == 0)
        return true;
    uint32_t *dependences = malloc(count * sizeof *dependences);
    if (!dependences)
        return false;
    for (uint32_t i = 0; i < count; i++)
        dependences[i] = get_u32(source);
    operation->dependences = dependences;
    operation->dependence_count = count;
    return true;
}

bool operation_decode(struct source source, struct operation *operation, uint64_t *directory_offset)
{
    *operation = (struct operation){.kind = (enum operation_kind)get_at_most(&source, OPERATION_HOST_WAIT)};
    *directory_offset = 0;
    operation->stream = get_u32(&source);
    if (!get_dependences(&source, operation))
        return false;
    operation->graph_launch = get_u32(&source);
    operation->range = get_string(&source);
    operation->measured_ns = get_double(&source);
    if (operation->kind == OPERATION_LAUNCH)
        get_launch(&source, &operation->launch, directory_offset);
    else if (operation->kind == OPERATION_COPY)
        get_copy(&source, &operation->copy);
    operation->device = get_optional_u32(&source);
    operation->thread = get_optional_u32(&source);
    if (operation->kind == OPERATION_LAUNCH) {
        operation->launch.barrier_count = get_optional_u32(&source);
        operation->launch.priority = get_optional_u32(&source);
        if (get_optional_u32(&source) && !(operation->launch.call = call_decode(&source)))
            return false;
        operation->operator_name = source_left(&source) ? get_string(&source) : NULL;
        operation->module = source_left(&source) ? get_string(&source) : NULL;
        if (!launch_buffers_decode(&source, &operation->launch))
            return false;
    } else if (operation->kind == OPERATION_COPY) {
        operation->destination_device = get_optional_u32(&source);
        operation->source_device = get_optional_u32(&source);
    }
    return !source.failed;
}

void operation_free(struct operation *operation)
{
    free((void *)operation->dependences);
    free((void *)operation->launch.call);
    free((void *)operation->launch.buffers);
}

void memory_peaks_encode(const struct memory_peaks *peaks, struct sink *sink)
{
    put_varint(sink, peaks->allocated_bytes);
    put_varint(sink, peaks->tensor_bytes);
    put_varint(sink, peaks->capacity_bytes);
    put_varint(sink, peaks->wanted_bytes);
}

struct memory_peaks memory_peaks_decode(struct source *source)
{
    struct memory_peaks peaks = {0};
    if (!source_left(source))
        return peaks;
    peaks.allocated_bytes = get_varint(source);
    peaks.tensor_bytes = get_varint(source);
    peaks.capacity_bytes = get_varint(source);
    peaks.wanted_bytes = get_varint(source);
    return peaks;
}
