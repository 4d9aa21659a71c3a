/* Reading results. */
#include "api/handles.h"
#include "common/text.h"
#include "results/caveats.h"
#include "results/json.h"

#include <math.h>
#include <string.h>

void wc_result_free(wc_result *result)
{
    if (!result)
        return;
    result_free(&result->result);
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_KIND_COUNT; kind++)
        breakdown_free(&result->breakdowns[kind]);
    wc_gpu_free(result->gpu);
    free(result->input);
    free((void *)result->trace.operations);
    array_free_all(&result->texts);
    free(result);
}

bool api_take_result(wc_result *result, const wc_error *cause, struct result *figures, struct error *error)
{
    if (!result)
        return fail(error, "%s", cause->message);
    *figures = result->result;
    result->result = (struct result){0};
    wc_result_free(result);
    return true;
}

double wc_result_time_us(const wc_result *result)
{
    return result->result.time_us;
}

double wc_result_energy_j(const wc_result *result)
{
    return result->result.energy_j;
}

double wc_result_coverage(const wc_result *result)
{
    return result_coverage(&result->result);
}

double wc_result_span_us(const wc_result *result)
{
    return result->result.span_us;
}

double wc_result_wall_us(const wc_result *result)
{
    return result->result.wall_us;
}

const char *wc_result_total(const wc_result *result)
{
    return total_is_whole(&result->result) ? "whole" : total_mark(&result->result);
}

bool wc_result_was_cancelled(const wc_result *result)
{
    return result->result.was_interrupted;
}

double wc_result_peak_memory_bytes(const wc_result *result)
{
    return result_peak_memory_bytes(&result->result, &result->gpu->card.arch);
}

wc_fit wc_result_fit(const wc_result *result)
{
    enum fit fit = result_fit(&result->result, &result->gpu->card.arch);
    return fit == FIT_YES ? WC_FIT_YES : fit == FIT_NO ? WC_FIT_NO : WC_FIT_UNKNOWN;
}

/* False when memory ran out. */
static bool write_json(const wc_result *result, FILE *stream)
{
    struct json *json = json_open(stream);
    if (!json)
        return false;
    json_begin_results(json);
    json_result(json, &(struct result_view){.result = &result->result,
                                            .card = &result->gpu->card,
                                            .input = result->input,
                                            .trace = result->trace.operations ? &result->trace : NULL});
    json_end_array(json);
    return json_close(json) && !ferror(stream);
}

char *wc_result_json(const wc_result *result, wc_error *error)
{
    USE_C_LOCALE;
    char *text = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&text, &bytes);
    bool is_written = stream && write_json(result, stream);
    if ((stream && fclose(stream) != 0) || !is_written) {
        free(text);
        text = NULL;
    }
    return api_allocated(text, error);
}

void wc_text_free(char *text)
{
    free(text);
}

const char *wc_result_note(const wc_result *result, size_t index)
{
    return index < result->result.notes.count ? result->result.notes.items[index] : NULL;
}

size_t wc_kernel_count(const wc_result *result)
{
    return result->result.kernels.count;
}

const char *wc_kernel_name(const wc_result *result, size_t kernel)
{
    return kernel < wc_kernel_count(result) ? result->result.kernels.items[kernel].name : NULL;
}

const char *wc_kernel_method(const wc_result *result, size_t kernel)
{
    return kernel < wc_kernel_count(result) ? result->result.kernels.items[kernel].method : NULL;
}

static const struct kernel_result *predicted_kernel(const wc_result *result, size_t kernel)
{
    const char *method = wc_kernel_method(result, kernel);
    return method && strcmp(method, "untraced") != 0 ? &result->result.kernels.items[kernel] : NULL;
}

const char *wc_kernel_limiter(const wc_result *result, size_t kernel)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    return predicted && !kernel_is_scaled(predicted) ? limiter_rows[predicted->limiter].name : NULL;
}

double wc_kernel_time_us(const wc_result *result, size_t kernel)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    return predicted ? predicted->time_us : NAN;
}

double wc_kernel_start_us(const wc_result *result, size_t kernel)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    return predicted ? predicted->start_us : NAN;
}

double wc_kernel_energy_j(const wc_result *result, size_t kernel)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    return predicted ? predicted->energy_j : NAN;
}

const char *wc_kernel_limiter_key(const wc_result *result, size_t kernel)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    return predicted ? predicted->limiter_key : NULL;
}

double wc_kernel_bound_us(const wc_result *result, size_t kernel, const char *limiter)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    for (enum limiter i = 0; predicted && !kernel_is_scaled(predicted) && i < LIMITER_COUNT; i++)
        if (i != LIMITER_LATENCY && !strcmp(limiter_rows[i].name, limiter))
            return predicted->bounds_us[i];
    return NAN;
}

static bool read_counter(const wc_result *result, size_t kernel, const char *name, double *value, struct error *error)
{
    const struct kernel_result *predicted = predicted_kernel(result, kernel);
    if (!predicted)
        return fail(error, "kernel %zu has no prediction; check wc_kernel_count and wc_kernel_method", kernel);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (strcmp(counter_rows[counter].name, name) != 0)
            continue;
        if (!kernel_has_counter(predicted, counter))
            return fail(error, "kernel %zu is an operator, which has no %s; simulate a trace for it", kernel, name);
        *value = predicted->counters[counter];
        return true;
    }
    struct nearest nearest = {.word = name};
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        nearest_consider(&nearest, counter_rows[counter].name);
    if (nearest.best)
        return fail(error, "unknown counter '%s'; did you mean %s?", name, nearest.best);
    return fail(error, "unknown counter '%s'; wc_counter_name lists them", name);
}

bool wc_kernel_counter(const wc_result *result, size_t kernel, const char *counter, double *value, wc_error *error)
{
    struct error cause;
    return read_counter(result, kernel, counter, value, &cause) || api_fail(error, &cause);
}

const char *wc_counter_name(size_t index)
{
    return index < COUNTER_COUNT ? counter_rows[index].name : NULL;
}

const char *wc_limiter_name(size_t index)
{
    return index < LIMITER_COUNT ? limiter_rows[index].name : NULL;
}

size_t wc_copy_count(const wc_result *result)
{
    return result->result.copies.count;
}

const char *wc_copy_kind(const wc_result *result, size_t copy)
{
    return copy < wc_copy_count(result) ? result->result.copies.items[copy].kind : NULL;
}

double wc_copy_bytes(const wc_result *result, size_t copy)
{
    return copy < wc_copy_count(result) ? (double)result->result.copies.items[copy].bytes : NAN;
}

double wc_copy_start_us(const wc_result *result, size_t copy)
{
    return copy < wc_copy_count(result) ? result->result.copies.items[copy].start_us : NAN;
}

double wc_copy_time_us(const wc_result *result, size_t copy)
{
    return copy < wc_copy_count(result) ? result->result.copies.items[copy].time_us : NAN;
}
