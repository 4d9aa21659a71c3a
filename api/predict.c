/* Making results. */
#include "api/handles.h"
#include "archs/engines.h"
#include "archs/limit_notes.h"
#include "predict/keys.h"
#include "results/grid.h"
#include "sim/config.h"

#include <string.h>

static const wc_options default_options;

/* The engines give all callbacks one context, the options, and these pass each call on with its own. */
static bool keeps_kernel(void *context, const char *mangled_name)
{
    const wc_options *options = context;
    return name_filter_keeps(&options->filter, mangled_name) &&
           (!options->hooks.keeps_kernel || options->hooks.keeps_kernel(options->hooks.context, mangled_name));
}

static void report_progress(void *context, double done)
{
    const wc_options *options = context;
    options->report_progress(options->progress_context, done);
}

static void block_ended(void *context, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us)
{
    const struct api_hooks *hooks = &((const wc_options *)context)->hooks;
    hooks->block_ended(hooks->context, operation, block, sm, start_us, end_us);
}

static void kernel_profiled(void *context, uint32_t operation, const struct instruction_profile *instructions,
                            uint32_t count)
{
    const struct api_hooks *hooks = &((const wc_options *)context)->hooks;
    hooks->kernel_profiled(hooks->context, operation, instructions, count);
}

static void warp_issued(void *context, struct issue_event event)
{
    const struct api_hooks *hooks = &((const wc_options *)context)->hooks;
    hooks->warp_issued(hooks->context, event);
}

static struct prediction_options with_callbacks(const wc_options *options)
{
    struct prediction_options all = options->prediction;
    all.keeps_kernel = options->filter.is_set || options->hooks.keeps_kernel ? keeps_kernel : NULL;
    all.replay.report_progress = options->report_progress ? report_progress : NULL;
    all.replay.block_ended = options->hooks.block_ended ? block_ended : NULL;
    all.replay.kernel_profiled = options->hooks.kernel_profiled ? kernel_profiled : NULL;
    all.replay.warp_issued = options->hooks.warp_issued ? warp_issued : NULL;
    all.replay.context = (void *)options;
    return all;
}

/* Sets `*kept` to a copy that the result owns. False when memory ran out. */
static bool keep_text(wc_result *result, const char *text, const char **kept)
{
    char *copy = text ? strdup(text) : NULL;
    if (copy && !array_push(&result->texts, copy)) {
        free(copy);
        return false;
    }
    *kept = copy;
    return copy || !text;
}

/* False when memory ran out. */
static bool keep_trace(wc_result *result, const struct trace_summary *summary)
{
    struct operation *operations = calloc(summary->operation_count + (size_t)1, sizeof *operations);
    result->trace.operations = operations;
    bool is_kept = operations && keep_text(result, summary->producer, &result->trace.producer) &&
                   keep_text(result, summary->device, &result->trace.device) &&
                   keep_text(result, summary->incomplete_reason, &result->trace.incomplete_reason);
    for (size_t i = 0; is_kept && i < result->result.kernels.count; i++) {
        uint32_t operation = result->result.kernels.items[i].operation;
        const struct launch *launch = &summary->operations[operation].launch;
        operations[operation].launch = (struct launch){.grid = shown_grid(launch), .block = launch->block};
        is_kept = keep_text(result, launch->untraced_reason, &operations[operation].launch.untraced_reason);
    }
    return is_kept;
}

/* False when memory ran out. */
static bool keep_breakdowns(wc_result *result)
{
    return breakdown_of(&result->result, BY_OPERATOR, &result->breakdowns[BY_OPERATOR]) &&
           breakdown_of(&result->result, BY_MODULE, &result->breakdowns[BY_MODULE]);
}

static wc_result *begin(const wc_gpu *gpu, const char *input, wc_error *error)
{
    wc_result *result = api_allocate(sizeof *result, error);
    if (!result ||
        ((result->gpu = api_gpu_of(&gpu->card, error)) && (result->input = api_allocated(strdup(input), error))))
        return result;
    wc_result_free(result);
    return NULL;
}

static wc_result *finish(wc_result *result, bool is_done, struct error *cause, wc_error *error)
{
    if (is_done && (note_limits(&result->gpu->card, &result->result) || fail_out_of_memory(cause)))
        return result;
    api_fail(error, cause);
    wc_result_free(result);
    return NULL;
}

wc_result *wc_simulate(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    wc_result *result = begin(gpu, trace->path ? trace->path : "", error);
    if (!result)
        return NULL;
    struct prediction_options all = with_callbacks(options ? options : &default_options);
    unsigned engines = engines_of_trace(trace_summary(trace->trace), all.methods);
    bool is_done = sim_check_card(&gpu->card, &cause) && check_options_are_read(&gpu->card, engines, &cause) &&
                   predict_trace(trace->trace, &gpu->card.arch, &all, &result->result, &cause) &&
                   note_ignored_keys(&gpu->card, engines, &result->result, &cause) &&
                   ((note_partly_read_keys(&gpu->card, engines, &result->result) &&
                     keep_trace(result, trace_summary(trace->trace)) && keep_breakdowns(result)) ||
                    fail_out_of_memory(&cause));
    return finish(result, is_done, &cause, error);
}

wc_result *wc_model(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    wc_options analytic = options ? *options : default_options;
    analytic.prediction.methods.models_the_rest = true;
    return wc_simulate(trace, gpu, &analytic, error);
}

wc_result *wc_model_workload(const wc_workload *workload, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    wc_result *result = begin(gpu, workload->name, error);
    if (!result)
        return NULL;
    enum cache_start cache = (options ? options : &default_options)->prediction.replay.cache;
    bool is_done = card_check(&gpu->card, &cause) &&
                   check_options_are_read(&gpu->card, ENGINE_OPERATOR_MODEL, &cause) &&
                   predict_workload(&workload->workload, &gpu->card.arch, cache, &result->result, &cause) &&
                   note_ignored_keys(&gpu->card, ENGINE_OPERATOR_MODEL, &result->result, &cause);
    return finish(result, is_done, &cause, error);
}

wc_result *wc_model_operator(const char *description, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    char *text = api_allocated(strdup(description), error), *rest;
    const char **settings = api_allocate((strlen(description) + 1) * sizeof *settings, error);
    wc_workload *workload = NULL;
    if (text && settings) {
        const char *name = strtok_r(text, " ", &rest);
        size_t count = 0;
        while (name && (settings[count] = strtok_r(NULL, " ", &rest)))
            count++;
        workload = wc_workload_create(name ? name : "", settings, count, error);
    }
    wc_result *result = workload ? wc_model_workload(workload, gpu, options, error) : NULL;
    wc_workload_close(workload);
    free(settings);
    free(text);
    return result;
}
