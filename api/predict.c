/* Making results. */
#include "api/handles.h"
#include "archs/limit_notes.h"
#include "sim/config.h"

#include <string.h>

enum { MAX_SETTINGS = 64 };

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
    USE_C_LOCALE;
    struct error cause;
    wc_result *result = api_allocate(sizeof *result, error);
    if (!result)
        return NULL;
    options = options ? options : &default_options;
    bool is_done = sim_check_card(&gpu->card, &cause) &&
                   predict_trace(trace->trace, &gpu->card.arch, &options->prediction, &result->result, &cause) &&
                   (note_limits(&gpu->card, &result->result) || fail_out_of_memory(&cause));
    return finish(result, is_done, &cause, error);
}

wc_result *wc_model(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    wc_options analytic = options ? *options : default_options;
    analytic.prediction.methods.models_the_rest = true;
    return wc_simulate(trace, gpu, &analytic, error);
}

/* `words` is cut up. */
static bool parse_operator(char *words, struct op *op, struct error *error)
{
    struct op_setting settings[MAX_SETTINGS];
    size_t count = 0;
    char *rest, *name = strtok_r(words, " ", &rest);
    for (char *word; name && (word = strtok_r(NULL, " ", &rest));) {
        if (!strchr(word, '=') || count == MAX_SETTINGS)
            return fail(error, "'%s' is not a setting, or one too many; write KEY=VALUE, as in m=4096", word);
        const char *key = strsep(&word, "=");
        settings[count++] = (struct op_setting){key, word};
    }
    return op_parse(name ? name : "", settings, count, false, op, error);
}

wc_result *wc_model_workload(const wc_workload *workload, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    wc_result *result = api_allocate(sizeof *result, error);
    if (!result)
        return NULL;
    enum cache_start cache = (options ? options : &default_options)->prediction.replay.cache;
    bool is_done = card_check(&gpu->card, &cause) &&
                   predict_workload(&workload->workload, &gpu->card.arch, cache, &result->result, &cause) &&
                   (note_limits(&gpu->card, &result->result) || fail_out_of_memory(&cause));
    return finish(result, is_done, &cause, error);
}

wc_result *wc_model_operator(const char *description, const wc_gpu *gpu, const wc_options *options, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    struct step step = {0};
    char *words = strdup(description);
    bool is_parsed = (words || fail_out_of_memory(&cause)) && parse_operator(words, &step.op, &cause);
    free(words);
    if (!is_parsed)
        return finish(NULL, false, &cause, error);
    return wc_model_workload(&(wc_workload){{.steps = {.items = &step, .count = 1}}}, gpu, options, error);
}
