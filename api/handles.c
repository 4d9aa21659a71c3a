/* Making and changing GPUs, traces, workloads and options. */
#include "api/handles.h"

#include "archs/values.h"
#include "common/version.h"
#include "model/workload_file.h"

#include <stdio.h>
#include <string.h>

/* NULL if the locale could not be changed. */
locale_t api_enter_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    return plain ? uselocale(plain) : NULL;
}

void api_leave_locale(const locale_t *callers)
{
    if (*callers)
        freelocale(uselocale(*callers));
}

bool api_fail(wc_error *error, const struct error *cause)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", cause->message);
    return false;
}

void *api_allocate(size_t bytes, wc_error *error)
{
    struct error cause;
    void *memory = calloc(1, bytes);
    if (!memory && !fail_out_of_memory(&cause))
        api_fail(error, &cause);
    return memory;
}

const char *wc_version(void)
{
    return WARPCLOCK_VERSION;
}

wc_gpu *wc_gpu_load(const char *name, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    wc_gpu *gpu = api_allocate(sizeof *gpu, error);
    if (!gpu || card_load(name, &gpu->card, &cause))
        return gpu;
    api_fail(error, &cause);
    wc_gpu_free(gpu);
    return NULL;
}

void wc_gpu_free(wc_gpu *gpu)
{
    if (gpu)
        card_free(&gpu->card);
    free(gpu);
}

bool wc_gpu_set(wc_gpu *gpu, const char *key, const char *value, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    return card_set(&gpu->card, key, value, "wc_gpu_set", &cause) || api_fail(error, &cause);
}

bool wc_gpu_get(const wc_gpu *gpu, const char *key, char *value, size_t value_bytes, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    const struct parameter *parameter = parameter_find(key, &cause);
    if (!parameter)
        return api_fail(error, &cause);
    size_t bytes = 1 + (size_t)snprintf(value, value_bytes, "%s", parameter_format(parameter, &gpu->card.arch).text);
    return bytes <= value_bytes || fail(&cause, "the value of %s takes %zu bytes; give more room", key, bytes) ||
           api_fail(error, &cause);
}

wc_trace *wc_trace_open(const char *path, wc_error *error)
{
    struct error cause;
    wc_trace *handle = api_allocate(sizeof *handle, error);
    if (!handle || (handle->trace = trace_open(path, &cause)))
        return handle;
    api_fail(error, &cause);
    free(handle);
    return NULL;
}

void wc_trace_close(wc_trace *trace)
{
    if (trace)
        trace_close(trace->trace);
    free(trace);
}

wc_workload *wc_workload_open(const char *path, const char *dtype, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    enum data_type type;
    wc_workload *handle = api_allocate(sizeof *handle, error);
    if (!handle || ((!dtype || type_parse(dtype, &type, &cause)) &&
                    workload_file_read(path, dtype ? &type : NULL, &handle->workload, &cause)))
        return handle;
    api_fail(error, &cause);
    wc_workload_close(handle);
    return NULL;
}

void wc_workload_close(wc_workload *workload)
{
    if (workload)
        workload_free(&workload->workload);
    free(workload);
}

wc_options *wc_options_create(wc_error *error)
{
    return api_allocate(sizeof(wc_options), error);
}

static bool set_cache(wc_options *options, const char *value, struct error *error)
{
    static const char *const names[] = {[CACHE_PROGRAM] = "program", [CACHE_WARM] = "warm", [CACHE_COLD] = "cold"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!strcasecmp(value, names[i])) {
            options->prediction.replay.cache = (enum cache_start)i;
            return true;
        }
    }
    return fail(error, "cache is '%s'; choose program, warm or cold", value);
}

static bool keeps_kernel(void *options, const char *mangled_name)
{
    return name_filter_keeps(&((wc_options *)options)->filter, mangled_name);
}

static bool set_kernel(wc_options *options, const char *pattern, struct error *error)
{
    struct name_filter filter = {0};
    if (!name_filter_compile(&filter, pattern, error))
        return false;
    name_filter_free(&options->filter);
    options->filter = filter;
    options->prediction.keeps_kernel = keeps_kernel;
    options->prediction.replay.context = options;
    return true;
}

static bool set_fast(wc_options *options, const char *value, struct error *error)
{
    if (strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0)
        return fail(error, "fast is '%s'; choose true or false", value);
    options->prediction.replay.is_fast = !strcasecmp(value, "true");
    return true;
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
    } rows[] = {{"cache", set_cache}, {"kernel", set_kernel}, {"fast", set_fast}, {"threads", set_threads}};
    struct error cause;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strcmp(name, rows[i].name))
            return rows[i].set(options, value, &cause) || api_fail(error, &cause);
    error_set(&cause, "unknown option '%s'; choose cache, kernel, fast or threads", name);
    return api_fail(error, &cause);
}

void wc_options_free(wc_options *options)
{
    if (options)
        name_filter_free(&options->filter);
    free(options);
}
