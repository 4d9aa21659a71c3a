#include "validate/model/steps.h"

#include "common/csv_table.h"
#include "common/text.h"
#include "common/units.h"
#include "include/warpclock.h"

#include <limits.h>
#include <string.h>

static bool predict(const char *folder, struct checked_step *step, struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s.json.gz", folder, step->name);
    wc_error cause;
    wc_gpu *gpu = wc_gpu_load(step->gpu, &cause);
    wc_workload *workload = gpu ? wc_workload_open(path, NULL, &cause) : NULL;
    wc_result *result = workload ? wc_model_workload(workload, gpu, NULL, &cause) : NULL;
    bool ok = result || fail(error, "%s", cause.message);
    step->predicted_us = ok ? wc_result_time_us(result) : 0;
    wc_result_free(result);
    wc_workload_close(workload);
    wc_gpu_free(gpu);
    return ok;
}

bool steps_check(const char *folder, struct checked_steps *list, struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/times.csv", folder);
    struct csv_table table = {0};
    bool ok = csv_table_read(path, &table, error);
    for (size_t row = 0; ok && row < table.row_count; row++) {
        const char *name = csv_table_field(&table, row, "step"), *gpu = csv_table_field(&table, row, "gpu");
        const char *fitted = csv_table_field(&table, row, "fitted"), *time = csv_table_field(&table, row, "time_us");
        struct checked_step step = {.was_fitted = fitted && !strcmp(fitted, "1")};
        if (!name || !gpu || !time || !parse_quantity(time, DIMENSION_NONE, &step.measured_us)) {
            ok = fail(error, "%s: row %zu lacks a step, a gpu or a time_us; mend the file", path,
                      table.row_numbers.items[row]);
            break;
        }
        text_append(step.name, sizeof step.name, "%s", name);
        text_append(step.gpu, sizeof step.gpu, "%s", gpu);
        ok = predict(folder, &step, error) && (array_push(&list->steps, step) || fail_out_of_memory(error));
    }
    csv_table_free(&table);
    return ok;
}
