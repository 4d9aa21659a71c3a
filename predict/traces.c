/* Predicts a trace: chooses the engine for each launch. */
#include "archs/ideal.h"
#include "model/trace/launches.h"
#include "model/trace/operators.h"
#include "predict/calls.h"
#include "predict/coverage.h"
#include "predict/memory.h"
#include "predict/unknown_opcodes.h"
#include "sim/config.h"
#include "traces/operation_record.h"

static bool model_marked_operators(struct program_run *run, struct trace *trace, const struct arch *arch,
                                   struct error *error)
{
    uint32_t count = run->program->operation_count;
    struct kernel_result *predictions = calloc(count + (size_t)1, sizeof *predictions);
    if (!predictions)
        return fail_out_of_memory(error);
    bool is_done = model_operators(trace, arch, run->options->replay.cache, predictions, run->result, error);
    for (uint32_t i = 0; i < count; i++)
        if (predictions[i].method)
            run_take_prediction(run, i, &predictions[i]);
    free(predictions);
    return is_done;
}

static bool is_left_to_time(const struct program_run *run, uint32_t index)
{
    return run->kernels[index] && !run->is_modelled[index] && operation_is_traced(&run->program->operations[index]);
}

/* The model follows L2 in the order of the program. With warm caches, the first pass only fills it. */
static bool model_launches(struct program_run *run, struct trace *trace, struct error *error)
{
    const struct trace_summary *program = run->program;
    enum cache_start cache = run->options->replay.cache;
    struct launch_model *model = run->launch_model = launch_model_create(trace, run->arch);
    bool ok = model || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < program->operation_count; i++)
        ok = !is_left_to_time(run, i) || launch_model_read(model, i, run->result, error);
    for (int passes_left = cache == CACHE_WARM ? 2 : 1; ok && passes_left--;)
        for (uint32_t i = 0; ok && i < program->operation_count; i++) {
            if (operation_is_call(&program->operations[i]))
                ok = run_time_call(run, i, error);
            if (program->operations[i].kind == OPERATION_COPY && cache == CACHE_PROGRAM)
                launch_model_pass_copy(model, copy_residue_of(run->arch, &program->operations[i]));
            if (!is_left_to_time(run, i))
                continue;
            struct kernel_result prediction = {0};
            ok = ok && launch_model_time(model, i, &prediction, error);
            if (ok && !passes_left)
                run_take_prediction(run, i, &prediction);
        }
    launch_model_free(model);
    run->launch_model = NULL;
    return ok;
}

static bool find_repeats(struct program_run *run)
{
    bool *is_chosen = calloc(run->program->operation_count + (size_t)1, sizeof *is_chosen);
    for (uint32_t i = 0; is_chosen && i < run->program->operation_count; i++)
        is_chosen[i] = run->kernels[i] != NULL;
    run->kin = is_chosen ? find_kin(run->program, is_chosen) : NULL;
    free(is_chosen);
    return run->kin;
}

static bool note_sampling(struct result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->kernels.count; i++)
        count += !strcmp(result->kernels.items[i].method, "sampled");
    return !count || result_add_note(result,
                                     "%zu of %zu launches are sampled: they repeat an earlier one's result, or are "
                                     "extrapolated from a part.",
                                     count, result->kernels.count);
}

static bool choose_engines(struct program_run *run, struct trace *trace, const struct arch *arch, struct error *error)
{
    if (run->options->methods.models_operators && !model_marked_operators(run, trace, arch, error))
        return false;
    if (run->options->methods.models_the_rest)
        return model_launches(run, trace, error);
    run->sim = sim_create(
        (struct sim_setup){trace, run->arch, &run->options->replay, run->kin, run->kernels, run->result}, error);
    return run->sim;
}

bool predict_trace(struct trace *trace, const struct arch *arch, const struct prediction_options *options,
                   struct result *result, struct error *error)
{
    if (arch->baseline.is_analytic_only)
        return fail(error, "%s cannot run CUDA kernels; ask 'warpclock model' about an operator or a profile",
                    arch->name);
    struct arch in_effect = arch_with_ideals(arch);
    struct program_run run = {trace_summary(trace), &in_effect, options, result, .trace = trace};
    bool is_done =
        ((run_lay_out(&run) && find_repeats(&run) && run_prepare_calls(&run, arch)) || fail_out_of_memory(error)) &&
        choose_engines(&run, trace, arch, error) && sim_note_config(arch, result, error) &&
        run_operations(&run, error) &&
        ((note_sampling(result) && weigh_traced_memory(run.program, arch, result)) || fail_out_of_memory(error)) &&
        note_unknown_opcodes(trace, result, error);
    if (is_done)
        weigh_by_method(result);
    run_free(&run);
    return is_done;
}
