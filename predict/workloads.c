/* Predicts a workload: its steps become the operations of one stream, and formulas time them all. */
#include "common/text.h"
#include "model/steps.h"
#include "predict/run.h"
#include "predict/step_totals.h"

#include <string.h>

/* What Python and PyTorch's dispatcher add to each launch. */
static const double EAGER_DISPATCH_US = 6;

/* An operator with no name of its own gets its description later. */
static struct operation operation_of(const struct step *step)
{
    struct operation operation = {.kind = step->kind == STEP_COPY ? OPERATION_COPY : OPERATION_LAUNCH,
                                  .graph_launch = step->is_in_graph,
                                  .range = step->range,
                                  .launch = {.name = step->name ? step->name : "", .parent = NO_OPERATION}};
    if (step->kind == STEP_COPY)
        operation.copy = step->copy;
    return operation;
}

static bool fail_at_step(const struct workload *workload, const struct step *step, struct error *error)
{
    if (step->row)
        error_prefix(error, "row %zu", step->row);
    else if (workload->is_eager)
        text_append(error->message, sizeof error->message, ", by adding dtype=TYPE");
    return false;
}

static bool time_step(struct program_run *run, struct step_model *model, const struct workload *workload,
                      uint32_t index, struct error *error)
{
    const struct step *step = &workload->steps.items[index];
    if (step->kind == STEP_COPY) {
        run->copies[index]->measured_us = step->measured_us;
        return true;
    }
    struct kernel_result prediction = {0}, *entry = run->kernels[index];
    struct call_shape *call = &run->calls[index];
    bool is_timed = step_model_time(model, step, &prediction, &call->kernels, error);
    run_take_prediction(run, index, &prediction);
    if (!is_timed)
        return fail_at_step(workload, step, error);
    call->dispatch_ns = workload->is_eager ? 1e3 * EAGER_DISPATCH_US : 0;
    entry->measured_us = step->measured_us;
    if (!step->name) {
        free(entry->name);
        entry->name = strdup(entry->op.text);
    }
    return (entry->name && note_timing_method(&step->op, run->result)) || fail_out_of_memory(error);
}

static bool note_eager_steps(struct step_model *model, const struct workload *workload, struct result *result)
{
    return !workload->is_eager ||
           (note_fusion(model, workload, result) &&
            result_add_note(result,
                            "The wall clock adds %.0f us of Python and dispatch for each operator, an estimate.",
                            EAGER_DISPATCH_US));
}

bool predict_workload(const struct workload *workload, const struct arch *arch, enum cache_start cache,
                      struct result *result, struct error *error)
{
    uint32_t count = (uint32_t)workload->steps.count;
    struct operation *operations = malloc((count + (size_t)1) * sizeof *operations);
    for (uint32_t i = 0; operations && i < count; i++)
        operations[i] = operation_of(&workload->steps.items[i]);
    struct trace_summary program = {.device_count = 1, .operation_count = count, .operations = operations};
    struct program_run run = {&program, arch, &(struct prediction_options){.replay.cache = cache}, result,
                              .calls = calloc(count + (size_t)1, sizeof *run.calls)};
    struct step_model *model = step_model_create(workload, arch, cache);
    bool ok = (operations && run.calls && model && run_lay_out(&run)) || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = time_step(&run, model, workload, i, error);
    ok = ok && run_operations(&run, error) &&
         ((sum_up_steps(workload, arch, result) && note_eager_steps(model, workload, result)) ||
          fail_out_of_memory(error));
    step_model_free(model);
    run_free(&run);
    free(operations);
    return ok;
}
