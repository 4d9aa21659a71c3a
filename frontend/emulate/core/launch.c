#include "frontend/emulate/core/launch.h"

#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/limits.h"
#include "frontend/emulate/core/repeats.h"
#include "frontend/emulate/core/sampling.h"

static bool run(const struct launch_request *request, struct machine_launch *launch)
{
    struct error error;
    enum machine_fault fault =
        core.settings.samples ? sampling_run(request, launch, &error) : machine_run(core.machine, launch, &error);
    if (launch->has_read_cycles)
        core_note_once("warning: a kernel reads clock() or clock64(), which here count instructions and not simulated "
                       "time; what it measures or waits for that way is wrong, so time it with CUDA events");
    if (fault != FAULT_NONE)
        failure_record(fault, error.message);
    else if (launch->stack_bytes > device_limit(LIMIT_STACK))
        core_note_once("warning: a thread uses at least %u B of stack, which may overflow the %zu B that it has on a "
                       "GPU; raise cudaLimitStackSize with cudaDeviceSetLimit",
                       launch->stack_bytes, device_limit(LIMIT_STACK));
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
                                    .writer = core.writer};
    launch.operation.launch = (struct launch){.flags = request->flags,
                                              .grid = request->grid,
                                              .block = request->block,
                                              .cluster = request->cluster,
                                              .carveout_percent = request->carveout_percent,
                                              .parent = parent,
                                              .priority = request->priority,
                                              .weight = 1};
    if (core.settings.samples || !repeat_replay(request, &launch)) {
        if (!run(request, &launch))
            return NO_OPERATION;
        if (!core.settings.samples)
            repeat_learn(&launch);
    }
    return trace_writer_operation_count(core.writer) - 1;
}
