/* Simulates one source's trace for one card, and sums its launches into the rows that they stand for. */
#include "validate/public.h"

#include "common/jobs.h"
#include "common/text.h"

#include <string.h>

/* Where a source's board differed from the card's config. */
static const struct {
    const char *source, *card, *key, *value;
} reported_settings[] = {
    {"gpuperfpredict", "gt630", "dram.bandwidth", "21.3 GB/s"}, /* DDR3 at 667 MHz */
    {"bspgpu", "gt630", "dram.bandwidth", "21.3 GB/s"},
    {"bspgpu", "gtx660", "sm.clock", "1058 MHz"},
    {"gpuperfpredict", "gtx-titan", "sm.clock", "837 MHz"},       /* the base clock */
    {"gpuperfpredict", "titanx-maxwell", "sm.clock", "1000 MHz"}, /* likewise */
    {"gpu-benches", "l40s", "sm.clock", "2490 MHz"},              /* an L40 */
};

struct term {
    char row_name[CASE_NAME_BYTES];
    double weight;
    uint32_t operation;
    bool is_wanted;
};

/* The cases of one source and card. */
struct batch {
    struct validation_case *cases;
    size_t case_count;
    bool is_fast;
    struct trace *trace;
    ARRAY(struct term) terms; /* one for each launch */
};

static bool set_as_measured(wc_gpu *gpu, const struct validation_case *one, struct error *error)
{
    wc_error cause;
    for (size_t i = 0; i < COUNT_OF(reported_settings); i++)
        if (!strcmp(reported_settings[i].source, one->source) && !strcmp(reported_settings[i].card, one->arch->name) &&
            !wc_gpu_set(gpu, reported_settings[i].key, reported_settings[i].value, &cause))
            return fail(error, "%s", cause.message);
    return true;
}

static const struct launch *launch_of(const struct batch *batch, const struct term *term)
{
    return &trace_summary(batch->trace)->operations[term->operation].launch;
}

static uint32_t next_launch(const struct batch *batch)
{
    const struct trace_summary *summary = trace_summary(batch->trace);
    uint32_t index = batch->terms.count ? batch->terms.items[batch->terms.count - 1].operation + 1 : 0;
    while (index < summary->operation_count && summary->operations[index].kind != OPERATION_LAUNCH)
        index++;
    return index < summary->operation_count ? index : NO_OPERATION;
}

static bool refuse_weights(const char *path, struct error *error)
{
    return fail(error, "%s does not list the launches of its trace; make both again with 'make public-traces'", path);
}

static bool take_term(const struct table_row *row, void *context)
{
    struct batch *batch = context;
    struct term term = {.operation = next_launch(batch)};
    if (!public_row_name(row, term.row_name) || !row_number(row, "weight", &term.weight))
        return false;
    if (term.operation == NO_OPERATION)
        return refuse_weights(row->path, row->error);
    for (size_t i = 0; i < batch->case_count; i++)
        term.is_wanted |= !strcmp(batch->cases[i].name, term.row_name);
    return array_push(&batch->terms, term) || fail_out_of_memory(row->error);
}

static bool open_batch(struct batch *batch, const char *trace_path, struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%.*s.csv", (int)(strlen(trace_path) - strlen(".wct")), trace_path);
    batch->trace = trace_open(trace_path, error);
    return batch->trace && table_for_each_row(path, take_term, batch, error) &&
           (next_launch(batch) == NO_OPERATION || refuse_weights(path, error));
}

static bool keeps_kernel(void *context, const char *name)
{
    const struct batch *batch = context;
    for (size_t i = 0; i < batch->terms.count; i++)
        if (batch->terms.items[i].is_wanted && !strcmp(launch_of(batch, &batch->terms.items[i])->name, name))
            return true;
    return false;
}

/* Starting a launch costs the same however long it runs, so that part is not weighted. */
static void add_term(struct kernel_result *sum, const struct kernel_result *kernel, double weight)
{
    double start_us = kernel->bounds_us[LIMITER_LAUNCH];
    sum->time_us += weight * (kernel->time_us - start_us);
    for (int limiter = 0; limiter < LIMITER_COUNT; limiter++)
        sum->bounds_us[limiter] += weight * kernel->bounds_us[limiter];
    sum->bounds_us[LIMITER_LAUNCH] = start_us;
    sum->limiter = kernel->limiter;
    sum->method = weight == 1 ? "sim" : "sampled";
}

static bool predict_row(struct validation_case *one, const struct batch *batch, const struct result *result)
{
    struct kernel_result sum = {0};
    FOR_EACH (term, &batch->terms) {
        for (size_t k = 0; k < result->kernels.count && !strcmp(term->row_name, one->name); k++)
            if (result->kernels.items[k].operation == term->operation)
                add_term(&sum, &result->kernels.items[k], term->weight);
    }
    if (!sum.method)
        return true;
    sum.time_us += sum.bounds_us[LIMITER_LAUNCH] + one->overhead_us;
    one->outcome = CASE_PREDICTED;
    return array_push(&one->result.kernels, sum);
}

static void fail_batch(struct batch *batch, const struct error *error)
{
    for (size_t i = 0; i < batch->case_count; i++)
        case_set_failure(&batch->cases[i], error);
}

static void simulate(void *subject)
{
    struct batch *batch = subject;
    wc_gpu *gpu = api_gpu_of(&(struct card){.arch = *batch->cases->arch}, NULL);
    struct result result = {0};
    struct error error;
    struct case_replay replay = {batch->trace, CACHE_PROGRAM, batch->is_fast, {keeps_kernel, .context = batch}};
    bool is_done = (gpu || fail_out_of_memory(&error)) && set_as_measured(gpu, batch->cases, &error) &&
                   replay_on(gpu, replay, &result, &error);
    for (size_t i = 0; is_done && i < batch->case_count; i++)
        is_done = predict_row(&batch->cases[i], batch, &result) || fail_out_of_memory(&error);
    if (!is_done)
        fail_batch(batch, &error);
    result_free(&result);
    wc_gpu_free(gpu);
}

/* False only when memory ran out. */
static bool plan(struct batch *batch, const struct predict_options *options, struct job_list *list)
{
    char path[PATH_MAX];
    struct error error;
    if (!find_trace(options, "public", batch->cases->source, batch->cases->arch, path))
        return true;
    if (!open_batch(batch, path, &error)) {
        fail_batch(batch, &error);
        return true;
    }
    struct job job = {.run = simulate, .subject = batch};
    for (size_t i = 0; i < batch->terms.count; i++)
        if (batch->terms.items[i].is_wanted)
            job.size += launch_of(batch, &batch->terms.items[i])->warp_instructions;
    return array_push(&list->jobs, job);
}

static size_t batch_length(const struct validation_case *cases, size_t available)
{
    size_t length = 1;
    while (length < available && cases[length].arch == cases->arch && !strcmp(cases[length].source, cases->source))
        length++;
    return length;
}

bool public_predict(struct case_list *list, const struct predict_options *options, struct error *error)
{
    struct job_list jobs = {0};
    struct batch *batches = calloc(list->cases.count + 1, sizeof *batches);
    size_t batch_count = 0;
    bool is_planned = batches != NULL;
    for (size_t first = 0; is_planned && first < list->cases.count; batch_count++) {
        struct validation_case *cases = &list->cases.items[first];
        size_t length = batch_length(cases, list->cases.count - first);
        batches[batch_count] = (struct batch){cases, length, .is_fast = options->is_fast};
        is_planned = plan(&batches[batch_count], options, &jobs);
        first += length;
    }
    if (is_planned)
        jobs_run(&jobs, options->threads, options->report_progress);
    for (size_t i = 0; i < batch_count; i++) {
        trace_close(batches[i].trace);
        array_free(&batches[i].terms);
    }
    array_free(&jobs.jobs);
    free(batches);
    return is_planned || fail_out_of_memory(error);
}
