#include "cli/prediction.h"

#include "archs/catalog.h"
#include "cli/cards.h"
#include "cli/output/terminal.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

void prediction_fail(struct prediction *prediction, const char *reason)
{
    result_free(&prediction->result);
    prediction->result = (struct result){0};
    prediction->failure = allocated(strdup(reason));
    prediction->is_done = true;
}

void prediction_free(struct prediction *prediction)
{
    result_free(&prediction->result);
    free(prediction->totals);
    free(prediction->failure);
    array_free(&prediction->blocks);
    array_free(&prediction->issues);
    for (size_t i = 0; i < prediction->profiles.count; i++)
        free(prediction->profiles.items[i].instructions);
    array_free(&prediction->profiles);
}

bool is_modelled(const struct prediction *prediction)
{
    FOR_EACH (kernel, &prediction->result.kernels) {
        if (!strcmp(kernel->method, "sim") || !strcmp(kernel->method, "sampled"))
            return false;
    }
    return prediction->result.kernels.count > 0;
}

const struct launch *launch_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    const struct trace_summary *trace = prediction->trace;
    return trace && kernel->operation < trace->operation_count ? &trace->operations[kernel->operation].launch : NULL;
}

const struct code *code_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    struct error ignored; /* the simulation has read it already */
    const struct launch *launch = launch_of(prediction, kernel);
    if (!launch || launch->untraced_reason)
        return NULL;
    return trace_code(prediction->input->trace, launch->code_id, &ignored);
}

const char *untraced_reason_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    const struct launch *launch = launch_of(prediction, kernel);
    return launch && !launch->call ? launch->untraced_reason : NULL;
}

const char *incomplete_reason_of(const struct prediction *prediction)
{
    return prediction->trace ? prediction->trace->incomplete_reason : NULL;
}

double counter_percent(const struct result *result, enum counter part, enum counter whole)
{
    double part_sum = 0, whole_sum = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        part_sum += result->kernels.items[i].counters[part];
        whole_sum += result->kernels.items[i].counters[whole];
    }
    return whole_sum > 0 ? 100 * part_sum / whole_sum : NAN;
}

struct value_text describe_gpus(const struct prediction *prediction)
{
    struct value_text gpus = {""};
    if (prediction->result.device_count > 1)
        text_append(gpus.text, sizeof gpus.text, "%u x ", prediction->result.device_count);
    text_append(gpus.text, sizeof gpus.text, "%s", prediction->card->arch.title);
    return gpus;
}

const char *measured_device(const struct prediction *prediction)
{
    if (prediction->input->operators)
        return wc_workload_device(prediction->input->operators);
    return prediction->trace ? prediction->trace->device : "";
}

/* A card of the user's own is known by its title, as `calibrate` saves it. */
bool measures_same_gpu(const struct prediction *prediction)
{
    struct error unknown;
    const struct card *card = prediction->card;
    const struct builtin_config *predicted = catalog_file(card->arch.name);
    const char *device = measured_device(prediction);
    return *device && !*describe_changes(card).text && strcmp(trust_in(card), "what-if") != 0 &&
           ((predicted && catalog_card(device, &unknown) == predicted) || !strcmp(device, card->arch.title));
}
