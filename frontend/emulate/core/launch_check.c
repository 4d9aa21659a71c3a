#include "frontend/emulate/core/launch_check.h"

#include "common/names.h"
#include "frontend/emulate/core/residency.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_BYTES = 100 };
enum { EXTRA_BUFFER = 1, EXTRA_BUFFER_BYTES = 2 };

#define reject(status, cause, ...) (error_set((cause), __VA_ARGS__), (status))

enum status launch_check_cluster(const struct launch_request *request, uint32_t most_blocks, struct error *cause)
{
    struct dimensions grid = request->grid, cluster = request->cluster, required = request->function->cluster;
    if (dimensions_volume(required) && memcmp(&required, &cluster, sizeof cluster) != 0)
        return reject(STATUS_INVALID_CLUSTER_SIZE, cause, "its cluster is %u x %u x %u, but it requires %u x %u x %u",
                      cluster.x, cluster.y, cluster.z, required.x, required.y, required.z);
    if (!cluster.x || !cluster.y || !cluster.z || dimensions_volume(cluster) > most_blocks || grid.x % cluster.x ||
        grid.y % cluster.y || grid.z % cluster.z)
        return reject(STATUS_INVALID_CLUSTER_SIZE, cause,
                      "its cluster is %u x %u x %u; it must divide the grid and have 1 to %u blocks", cluster.x,
                      cluster.y, cluster.z, most_blocks);
    return STATUS_OK;
}

static enum status check_shape(const struct launch_request *request, struct error *cause)
{
    struct dimensions grid = request->grid, block = request->block;
    uint32_t most = core.settings.arch.sm.max_threads_per_block;
    uint32_t bound = machine_kernel_info(request->function->kernel)->max_threads;
    most = bound && bound < most ? bound : most;
    if (!grid.x || !grid.y || !grid.z || grid.x > device_max_grid_x() || grid.y > MAX_GRID_YZ || grid.z > MAX_GRID_YZ)
        return reject(STATUS_INVALID_VALUE, cause,
                      "its grid is %u x %u x %u; each side is at least 1, x at most %u, and y and z at most %d", grid.x,
                      grid.y, grid.z, device_max_grid_x(), MAX_GRID_YZ);
    if (block.x > most || block.y > most || block.z > MAX_BLOCK_Z || dimensions_volume(block) - 1 >= most)
        return reject(STATUS_INVALID_VALUE, cause,
                      "its block is %u x %u x %u; it may have 1 to %u threads, and z is at most %d", block.x, block.y,
                      block.z, most, MAX_BLOCK_Z);
    return launch_check_cluster(request, function_max_cluster_blocks(request->function), cause);
}

static enum status check_resources(const struct launch_request *request, struct error *cause)
{
    uint64_t allowed_bytes = function_max_dynamic_shared_bytes(request->function);
    if (request->dynamic_shared_bytes > allowed_bytes)
        return reject(STATUS_INVALID_VALUE, cause,
                      "it asks for %" PRIu64 " B of dynamic shared memory and may have %" PRIu64
                      " B; cudaFuncSetAttribute can raise that to %" PRIu64 " B in all",
                      request->dynamic_shared_bytes, allowed_bytes, core.settings.arch.shared.max_per_block_bytes);
    uint64_t resident_blocks = (uint64_t)core.settings.arch.sm.count * launch_blocks_per_sm(request, cause);
    if (!resident_blocks)
        return STATUS_LAUNCH_OUT_OF_RESOURCES;
    if (dimensions_volume(request->cluster) > 1)
        resident_blocks = dimensions_volume(request->cluster) * launch_resident_clusters(request);
    if ((request->flags & LAUNCH_COOPERATIVE) && !device_is_at_least(SM_PASCAL))
        return reject(STATUS_NOT_SUPPORTED, cause, "%s has no cooperative launches", core.settings.arch.name);
    if ((request->flags & LAUNCH_COOPERATIVE) && dimensions_volume(request->grid) > resident_blocks)
        return reject(STATUS_COOPERATIVE_LAUNCH_TOO_LARGE, cause,
                      "it is cooperative and has %" PRIu64 " blocks, but only %" PRIu64 " fit %s at once",
                      dimensions_volume(request->grid), resident_blocks, core.settings.arch.name);
    return STATUS_OK;
}

enum status launch_check(const struct launch_request *request, struct error *cause)
{
    struct error detail;
    enum status status = check_shape(request, &detail);
    status = status ? status : check_resources(request, &detail);
    if (status) {
        char *name = must_have(name_shortened(request->function->name, NAME_BYTES));
        error_set(cause, "%s did not run: %s", name, detail.message);
        free(name);
    }
    return status;
}

static enum status take_packed(struct launch_request *request, void **extra)
{
    const void *buffer = NULL;
    const size_t *bytes = NULL;
    for (; *extra; extra += 2) {
        if ((uintptr_t)*extra != EXTRA_BUFFER && (uintptr_t)*extra != EXTRA_BUFFER_BYTES)
            return refuse(STATUS_INVALID_VALUE, "%p is no key of the `extra` settings", *extra);
        *((uintptr_t)*extra == EXTRA_BUFFER ? &buffer : (const void **)&bytes) = extra[1];
    }
    size_t needed_bytes = launch_parameter_bytes(request);
    if (needed_bytes && (!buffer || !bytes))
        return refuse_null();
    if (bytes && *bytes > needed_bytes)
        return refuse(STATUS_LAUNCH_OUT_OF_RESOURCES, "the kernel's parameters have %zu B, not %zu B", needed_bytes,
                      *bytes);
    request->parameters = must_have(calloc(needed_bytes + 1, 1));
    if (needed_bytes)
        memcpy(request->parameters, buffer, *bytes);
    return STATUS_OK;
}

enum status launch_pack(struct launch_request *request, void **arguments, void **extra)
{
    struct error cause;
    enum status status = launch_check(request, &cause);
    if (status)
        return refuse(status, "%s", cause.message);
    if (extra)
        return arguments ? refuse(STATUS_INVALID_VALUE, "the arguments are given twice") : take_packed(request, extra);
    const struct cubin_kernel *kernel = machine_kernel_info(request->function->kernel);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (!arguments || !arguments[i])
            return refuse_null();
    request->parameters = must_have(calloc(kernel->parameter_bytes + 1, 1));
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(request->parameters + kernel->parameters[i].offset_bytes, arguments[i], kernel->parameters[i].bytes);
    return STATUS_OK;
}
