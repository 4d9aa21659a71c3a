#include "validate/model/steps.h"

#include "common/text.h"
#include "include/warpclock.h"

#include <limits.h>
#include <string.h>

/* The step's profile lies beside the table. */
static bool predict(const struct table_row *row, struct checked_step *step)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%.*s%s.json.gz", (int)(path_base_name(row->path) - row->path), row->path,
                step->name);
    wc_error cause;
    wc_gpu *gpu = wc_gpu_load(step->gpu, &cause);
    wc_workload *workload = gpu ? wc_workload_open(path, NULL, &cause) : NULL;
    wc_result *result = workload ? wc_model_workload(workload, gpu, NULL, &cause) : NULL;
    bool ok = result || fail(row->error, "%s", cause.message);
    step->predicted_us = ok ? wc_result_time_us(result) : 0;
    wc_result_free(result);
    wc_workload_close(workload);
    wc_gpu_free(gpu);
    return ok;
}

static bool take_step(const struct table_row *row, void *context)
{
    struct checked_steps *list = context;
    struct checked_step step = {.was_fitted = !strcmp(row_field(row, "fitted"), "1")};
    return row_name(row, "step", step.name) && row_name(row, "gpu", step.gpu) && row_time_us(row, &step.measured_us) &&
           predict(row, &step) && (array_push(&list->steps, step) || fail_out_of_memory(row->error));
}

bool steps_check(const char *folder, struct checked_steps *list, struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/times.csv", folder);
    return table_for_each_row(path, take_step, list, error);
}
