/* Options, progress and cancelling. */
#include "api/handles.h"
#include "predict/recall.h"

#include <string.h>

const char *const api_cache_names[] = {[CACHE_PROGRAM] = "program", [CACHE_WARM] = "warm", [CACHE_COLD] = "cold", NULL};

wc_options *wc_options_create(wc_error *error)
{
    return api_allocate(sizeof(wc_options), error);
}

static bool set_cache(wc_options *options, const char *value, struct error *error)
{
    for (size_t i = 0; api_cache_names[i]; i++) {
        if (!strcasecmp(value, api_cache_names[i])) {
            options->prediction.replay.cache = (enum cache_start)i;
            return true;
        }
    }
    return fail(error, "cache is '%s'; choose program, warm or cold", value);
}

static bool set_kernel(wc_options *options, const char *pattern, struct error *error)
{
    struct name_filter filter = {0};
    if (!name_filter_compile(&filter, pattern, error))
        return false;
    name_filter_free(&options->filter);
    options->filter = filter;
    return true;
}

static bool set_flag(const char *name, const char *value, bool *flag, struct error *error)
{
    if (strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0)
        return fail(error, "%s is '%s'; choose true or false", name, value);
    *flag = !strcasecmp(value, "true");
    return true;
}

static bool set_fast(wc_options *options, const char *value, struct error *error)
{
    return set_flag("fast", value, &options->prediction.replay.is_fast, error);
}

static bool set_ops(wc_options *options, const char *value, struct error *error)
{
    return set_flag("ops", value, &options->prediction.methods.models_operators, error);
}

static bool set_threads(wc_options *options, const char *value, struct error *error)
{
    char *end;
    unsigned long count = strtoul(value, &end, 10);
    if (*end || count < 1 || count > MAX_THREADS)
        return fail(error, "threads is '%s'; give a whole number from 1 to %d", value, MAX_THREADS);
    options->prediction.replay.threads = (uint32_t)count;
    return true;
}

bool wc_options_set(wc_options *options, const char *name, const char *value, wc_error *error)
{
    USE_C_LOCALE;
    static const struct {
        const char *name;
        bool (*set)(wc_options *options, const char *value, struct error *error);
    } rows[] = {
        {"cache", set_cache}, {"kernel", set_kernel}, {"fast", set_fast}, {"ops", set_ops}, {"threads", set_threads}};
    struct error cause;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcmp(name, rows[i].name))
            return rows[i].set(options, value, &cause) || api_fail(error, &cause);
    error_set(&cause, "unknown option '%s'; choose cache, kernel, fast, ops or threads", name);
    return api_fail(error, &cause);
}

void wc_options_free(wc_options *options)
{
    if (!options)
        return;
    name_filter_free(&options->filter);
    known_launches_free(options->prediction.known);
    free(options);
}

bool api_options_time_from(wc_options *options, uint32_t first_timed)
{
    struct prediction_options *prediction = &options->prediction;
    prediction->first_timed = first_timed;
    prediction->known = prediction->known ? prediction->known : known_launches_create();
    return prediction->known;
}

void wc_options_set_progress(wc_options *options, void (*report)(void *context, double done), void *context)
{
    options->report_progress = report;
    options->progress_context = context;
}

void api_options_set_hooks(wc_options *options, struct api_hooks hooks)
{
    options->hooks = hooks;
}

void wc_options_set_token(wc_options *options, const wc_token *token)
{
    options->prediction.replay.is_interrupted = token ? &token->is_cancelled : NULL;
}

wc_token *wc_token_create(wc_error *error)
{
    return api_allocate(sizeof(wc_token), error);
}

void wc_token_cancel(wc_token *token)
{
    atomic_store(&token->is_cancelled, true);
}

void wc_token_free(wc_token *token)
{
    free(token);
}
