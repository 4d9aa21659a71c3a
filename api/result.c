/* Reading results. */
#include "api/handles.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

void wc_result_free(wc_result *result)
{
    if (result)
        result_free(&result->result);
    free(result);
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
