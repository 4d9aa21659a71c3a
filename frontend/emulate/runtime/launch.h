/* Checks launches as the driver does, and runs them. */
#ifndef FRONTEND_EMULATE_RUNTIME_LAUNCH_H
#define FRONTEND_EMULATE_RUNTIME_LAUNCH_H

#include "frontend/emulate/runtime/modules.h"
#include "frontend/emulate/runtime/order.h"

struct launch_request {
    struct CUkern_st *function;
    struct dimensions grid, block, cluster;
    uint32_t flags; /* enum launch_flag */
    int carveout_percent;
    uint64_t dynamic_shared_bytes;
    uint8_t *parameters; /* launch_parameter_bytes of them */
};

/* Everything but the parameters, unchecked. */
cudaError_t launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request);
cudaError_t launch_check(const struct launch_request *request, struct error *cause);

/* Both steps, and packs the arguments. Free the parameters after success. */
cudaError_t launch_prepare(const cudaLaunchConfig_t *config, const void *function, void **arguments,
                           struct launch_request *request);
size_t launch_parameter_bytes(const struct launch_request *request);

/* Runs the kernel and all that it launches from the device. A fault stops the program. */
void launch_perform(struct queue *queue, const struct launch_request *request);

/* Only the kernel itself. Returns its operation. */
uint32_t launch_run(struct queue *queue, const struct launch_request *request, uint32_t parent);

#endif
