/* Checks launches as the driver does, and runs them. */
#ifndef FRONTEND_EMULATE_RUNTIME_LAUNCH_H
#define FRONTEND_EMULATE_RUNTIME_LAUNCH_H

#include "frontend/emulate/runtime/modules.h"
#include "frontend/emulate/runtime/order.h"

struct launch_request {
    const struct CUkern_st *function;
    struct dimensions grid, block, cluster;
    uint32_t flags; /* enum launch_flag */
    int carveout_percent;
    uint32_t priority;  /* as the trace counts it */
    bool balances_load; /* blocks of one cluster may share an SM */
    uint64_t dynamic_shared_bytes;
    uint8_t *parameters; /* launch_parameter_bytes of them */
};

/* CUDA counts priorities down from 0, and clamps them. */
enum { GREATEST_PRIORITY = 5 };
uint32_t launch_priority_of(int cuda_priority);

/* One block with the kernel's own settings, and no parameters. */
struct launch_request launch_of_block(const struct CUkern_st *function, uint32_t threads,
                                      uint64_t dynamic_shared_bytes);

/* Everything but the parameters, unchecked. */
cudaError_t launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request);
cudaError_t launch_check(const struct launch_request *request, struct error *cause);
cudaError_t launch_check_cluster(const struct launch_request *request, uint32_t most_blocks, struct error *cause);

/* Both steps, and packs the arguments. Free the parameters after success. */
cudaError_t launch_prepare(const cudaLaunchConfig_t *config, const void *function, void **arguments,
                           struct launch_request *request);
size_t launch_parameter_bytes(const struct launch_request *request);

/* Runs the kernel and all that it launches from the device. Once a kernel has failed, none runs. */
void launch_perform(struct queue *queue, const struct launch_request *request);

/* Only the kernel itself. Returns its operation, or NO_OPERATION after a failure. */
uint32_t launch_run(struct queue *queue, const struct launch_request *request, uint32_t parent);

#endif
