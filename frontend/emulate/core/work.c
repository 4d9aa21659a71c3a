#include "frontend/emulate/core/work.h"

uint32_t launch_priority_of(int cuda_priority)
{
    return cuda_priority >= 0 ? 0 : (uint32_t)min_u64((uint64_t) - (int64_t)cuda_priority, GREATEST_PRIORITY);
}

void launch_take_cluster(struct dimensions cluster, struct launch_request *request)
{
    if (cluster.x || cluster.y || cluster.z)
        request->cluster = cluster;
}

struct launch_request launch_of_block(const struct CUkern_st *function, uint32_t threads, uint64_t dynamic_shared_bytes)
{
    struct launch_request request = {function,
                                     {1, 1, 1},
                                     {threads, 1, 1},
                                     {1, 1, 1},
                                     .carveout_percent = function_carveout_percent(function),
                                     .balances_load = function->cluster_policy == CLUSTER_LOAD_BALANCING,
                                     .dynamic_shared_bytes = dynamic_shared_bytes};
    launch_take_cluster(function->cluster, &request);
    return request;
}

size_t launch_parameter_bytes(const struct launch_request *request)
{
    return machine_kernel_info(request->function->kernel)->parameter_bytes;
}

void host_function_run(struct host_function host)
{
    core.is_in_host_function = true;
    host.call(host.function, host.data);
    core.is_in_host_function = false;
}

struct transfer transfer_of_bytes(void *to, const void *from, size_t bytes, unsigned direction)
{
    return (struct transfer){{(uintptr_t)to, bytes, bytes}, {(uintptr_t)from, bytes, bytes}, bytes, 1, 1,
                             .direction = direction};
}

bool transfer_is_empty(const struct transfer *transfer)
{
    return !transfer->row_bytes || !transfer->rows || !transfer->slices;
}
