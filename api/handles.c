/* Making and changing GPUs, traces and workloads. */
#include "api/handles.h"

#include "archs/catalog.h"
#include "archs/stock.h"
#include "archs/values.h"
#include "common/version.h"
#include "frontend/workloads/workload_file.h"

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

void *api_allocated(void *pointer, wc_error *error)
{
    struct error cause;
    if (!pointer && !fail_out_of_memory(&cause))
        api_fail(error, &cause);
    return pointer;
}

void *api_allocate(size_t bytes, wc_error *error)
{
    return api_allocated(calloc(1, bytes), error);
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

wc_gpu *api_gpu_of(const struct card *card, wc_error *error)
{
    wc_gpu *gpu = api_allocate(sizeof *gpu, error);
    if (!gpu)
        return NULL;
    gpu->card = *card;
    gpu->card.origins = api_allocate(parameter_count * sizeof *card->origins, error);
    bool is_copied = gpu->card.origins;
    for (size_t i = 0; is_copied && i < parameter_count; i++) {
        struct origin *copy = &gpu->card.origins[i];
        *copy = card->origins ? card->origins[i] : (struct origin){.place = gpu->card.arch.name, .comment = ""};
        copy->place = strdup(copy->place);
        copy->comment = strdup(copy->comment);
        is_copied = api_allocated(copy->place, error) && api_allocated(copy->comment, error);
    }
    if (is_copied)
        return gpu;
    wc_gpu_free(gpu);
    return NULL;
}

const char *wc_gpu_builtin(size_t index)
{
    for (size_t i = 0; i < builtin_config_count; i++)
        if (builtin_configs[i].is_card && index-- == 0)
            return builtin_configs[i].name;
    return NULL;
}

const char *wc_gpu_trust(const wc_gpu *gpu)
{
    USE_C_LOCALE;
    return card_trust(&gpu->card);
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
    if (!handle ||
        (((handle->path = strdup(path)) || fail_out_of_memory(&cause)) && (handle->trace = trace_open(path, &cause))))
        return handle;
    api_fail(error, &cause);
    wc_trace_close(handle);
    return NULL;
}

wc_trace *api_trace_borrow(struct trace *trace, wc_error *error)
{
    wc_trace *handle = api_allocate(sizeof *handle, error);
    if (handle)
        handle->trace = trace;
    return handle;
}

void wc_trace_close(wc_trace *trace)
{
    if (trace && trace->path) {
        trace_close(trace->trace);
        free(trace->path);
    }
    free(trace);
}

static wc_workload *finish_workload(wc_workload *workload, const char *name, bool is_read, const struct error *cause,
                                    wc_error *error)
{
    if (is_read ? (workload->name = api_allocated(strdup(name), error)) != NULL : api_fail(error, cause))
        return workload;
    wc_workload_close(workload);
    return NULL;
}

wc_workload *wc_workload_open(const char *path, const char *dtype, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    enum data_type type;
    wc_workload *handle = api_allocate(sizeof *handle, error);
    if (!handle)
        return NULL;
    bool is_read = (!dtype || type_parse(dtype, &type, &cause)) &&
                   workload_file_read(path, dtype ? &type : NULL, &handle->workload, &cause);
    return finish_workload(handle, path, is_read, &cause, error);
}

static bool parse_operator(const char *name, const char *const *words, size_t count, struct op *op, struct error *error)
{
    struct op_setting *settings = calloc(count + 1, sizeof *settings);
    if (!settings)
        return fail_out_of_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *equals = strchr(words[i], '=');
        if (equals) {
            settings[i] = (struct op_setting){strndup(words[i], (size_t)(equals - words[i])), equals + 1};
            ok = settings[i].key || fail_out_of_memory(error);
        } else {
            ok = fail(error, "'%s' is not a setting; write KEY=VALUE with no spaces, as in m=4096", words[i]);
        }
    }
    ok = ok && op_parse(name, settings, count, false, op, error);
    for (size_t i = 0; i < count; i++)
        free((char *)settings[i].key);
    free(settings);
    return ok;
}

wc_workload *wc_workload_create(const char *name, const char *const *settings, size_t count, wc_error *error)
{
    USE_C_LOCALE;
    struct error cause;
    struct step step = {0};
    wc_workload *handle = api_allocate(sizeof *handle, error);
    if (!handle)
        return NULL;
    bool is_read = parse_operator(name, settings, count, &step.op, &cause) &&
                   (array_push(&handle->workload.steps, step) || fail_out_of_memory(&cause));
    return finish_workload(handle, name, is_read, &cause, error);
}

void wc_workload_close(wc_workload *workload)
{
    if (!workload)
        return;
    workload_free(&workload->workload);
    free(workload->name);
    free(workload);
}

const char *wc_workload_device(const wc_workload *workload)
{
    return workload->workload.device;
}
