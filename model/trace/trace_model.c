#include "model/trace/trace_model.h"

#include "archs/ideal.h"
#include "model/trace/launches.h"
#include "model/trace/operators.h"

/* The entry has its name and its place already. */
static bool take_prediction(void *context, uint32_t operation, struct kernel_result *kernel)
{
    struct kernel_result *made = (struct kernel_result *)context + operation, placed = *kernel;
    if (!made->method)
        return false;
    *kernel = *made;
    kernel->name = placed.name;
    kernel->range = placed.range;
    kernel->operation = placed.operation;
    kernel->stream = placed.stream;
    kernel->start_us = placed.start_us;
    kernel->measured_us = placed.measured_us;
    /* A pass that warms the caches asks first, and then the strings have moved. */
    kernel->op.text = made->op.text ? made->op.text : placed.op.text;
    kernel->op.plan = made->op.plan ? made->op.plan : placed.op.plan;
    made->op.text = made->op.plan = NULL;
    return true;
}

bool trace_predict(struct trace *trace, const struct arch *arch, const struct sim_options *options,
                   struct trace_methods methods, struct result *result, struct error *error)
{
    if (arch->baseline.is_analytic_only || !(methods.models_operators || methods.models_the_rest))
        return sim_run(trace, arch, options, result, error);
    struct arch in_effect = arch_with_ideals(arch);
    size_t count = trace_summary(trace)->operation_count;
    struct kernel_result *kernels = calloc(count + 1, sizeof *kernels);
    struct sim_options rest = *options;
    rest.predicts_instead = take_prediction;
    rest.predictor = kernels;
    rest.replays_nothing = methods.models_the_rest;
    bool ok = (kernels || fail_out_of_memory(error)) &&
              (!methods.models_operators || model_operators(trace, arch, options->cache, kernels, result, error)) &&
              (!methods.models_the_rest || model_launches(trace, &in_effect, options, kernels, result, error)) &&
              sim_run(trace, arch, &rest, result, error);
    for (size_t i = 0; kernels && i < count; i++) {
        free(kernels[i].op.text);
        free(kernels[i].op.plan);
    }
    free(kernels);
    return ok;
}
