/* Making results. */
#include "api/handles.h"

static const wc_options default_options;

static wc_result *finish(wc_result *result, bool is_done, const struct error *cause, wc_error *error)
{
    if (is_done)
        return result;
    api_fail(error, cause);
    wc_result_free(result);
    return NULL;
}

wc_result *wc_simulate(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    struct error cause;
    wc_result *result = api_allocate(sizeof *result, error);
    if (!result)
        return NULL;
    options = options ? options : &default_options;
    bool is_done = card_check(&gpu->card, &cause) &&
                   sim_run(trace->trace, &gpu->card.arch, &options->simulation, &result->result, &cause);
    return finish(result, is_done, &cause, error);
}
