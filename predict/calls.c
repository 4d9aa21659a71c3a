#include "predict/calls.h"

#include "common/percent.h"
#include "model/calls/call_model.h"
#include "model/calls/extents.h"
#include "model/trace/launches.h"

#include <math.h>

bool run_prepare_calls(struct program_run *run, const struct arch *arch)
{
    if (!program_has_calls(run->program))
        return true;
    run->calls = calloc(run->program->operation_count, sizeof *run->calls);
    run->call_model = call_model_create(arch, run->result);
    return run->calls && run->call_model;
}

static bool time_call(struct program_run *run, uint32_t index, struct error *error)
{
    const struct operation *operation = &run->program->operations[index];
    const struct library_call *call = operation->launch.call;
    double cached[LIMIT_CALL_TENSORS];
    for (uint32_t i = 0; i < call->tensor_count; i++) {
        struct extent extent = tensor_extent(&call->tensors[i]);
        double share = run->sim ? sim_cached_share(run->sim, operation->device, &extent)
                                : launch_model_cached_share(run->launch_model, operation->device, &extent);
        cached[i] = fmin(1, fmax(0, share)); /* huge addresses are rounded on the way */
    }
    struct kernel_result prediction = {0};
    if (call_model_time(run->call_model, call, cached, &prediction, &run->calls[index].kernels, error)) {
        run_take_prediction(run, index, &prediction);
        return true;
    }
    kernel_result_free(&prediction);
    error_prefix(error, "%.80s, operation %u", operation->launch.name, index);
    return false;
}

void run_pass_call(struct program_run *run, uint32_t index)
{
    const struct operation *operation = &run->program->operations[index];
    struct call_extents extents;
    call_extents(operation->launch.call, (double)run->arch->l2.cache.size_bytes, &extents);
    if (run->sim)
        sim_pass_extents(run->sim, operation->device, extents.items, extents.count);
    else
        launch_model_pass_extents(run->launch_model, operation->device, extents.items, extents.count);
}

bool run_time_call(struct program_run *run, uint32_t index, struct error *error)
{
    if (run->kernels[index] && !time_call(run, index, error))
        return false;
    run_pass_call(run, index);
    return true;
}

bool note_calls(const struct program_run *run)
{
    size_t count = 0;
    double calls_us = 0, all_us = 0;
    FOR_EACH (kernel, &run->result->kernels) {
        count += kernel->is_call;
        calls_us += kernel->is_call ? kernel->time_us : 0;
        all_us += kernel->time_us;
    }
    return !count || !run->sim ||
           result_add_note(run->result,
                           "Library calls take %.0f%% of the time (%zu of %zu launches). Their kernels are closed, so "
                           "the operator model times them by formula, which is less accurate than a replay.",
                           percent_of(calls_us, all_us), count, run->result->kernels.count);
}
