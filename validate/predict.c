#include "validate/predict.h"

#include "common/jobs.h"
#include "common/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* Libraries pick a few kernels differently from one board to the next. */
static const double MOST_SHARE_IN_OTHER_KERNELS = 0.2;

struct task {
    struct validation_case *one;
    bool is_fast;
};

bool find_trace(const struct predict_options *options, const char *suite, const char *name, const struct arch *arch,
                char path[PATH_MAX])
{
    for (int is_generic = 0; is_generic <= 1; is_generic++)
        for (size_t i = 0; i < options->trace_folders.count; i++) {
            path[0] = '\0';
            text_append(path, PATH_MAX, "%s/%s/%s%s%s.wct", options->trace_folders.items[i], suite, name,
                        is_generic ? "" : ".", is_generic ? "" : arch->name);
            if (access(path, F_OK) == 0)
                return true;
        }
    return false;
}

static bool is_same_launch(const struct launch *traced, const struct measured_launch *measured)
{
    return !strcmp(traced->name, measured->kernel) && !memcmp(&traced->grid, &measured->grid, sizeof traced->grid) &&
           !memcmp(&traced->block, &measured->block, sizeof traced->block);
}

static bool holds_measured_launches(const struct trace_summary *trace, const struct validation_case *one,
                                    uint64_t *warp_instructions)
{
    size_t matched = 0;
    double all_us = 0, other_us = 0;
    for (uint32_t i = 0; i < trace->operation_count; i++) {
        const struct launch *launch = &trace->operations[i].launch;
        if (trace->operations[i].kind != OPERATION_LAUNCH)
            continue;
        if (matched == one->launches.count)
            return false;
        const struct measured_launch *measured = &one->launches.items[matched++];
        all_us += measured->time_us;
        other_us += is_same_launch(launch, measured) ? 0 : measured->time_us;
        *warp_instructions += launch->warp_instructions;
    }
    return matched == one->launches.count && other_us <= MOST_SHARE_IN_OTHER_KERNELS * all_us;
}

static bool is_whole(const struct validation_case *one, struct error *error)
{
    size_t predicted = 0;
    for (size_t i = 0; i < one->result.kernels.count; i++)
        predicted += strcmp(one->result.kernels.items[i].method, "untraced") != 0;
    return predicted == one->launches.count || fail(error, "%s has only %zu of %zu launches traced; capture it again",
                                                    one->trace_path, predicted, one->launches.count);
}

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool replay_on(const wc_gpu *gpu, struct case_replay replay, struct result *result, struct error *error)
{
    wc_error cause;
    wc_result *predicted = NULL;
    wc_trace *trace = api_trace_borrow(replay.trace, &cause);
    wc_options *options = trace ? wc_options_create(&cause) : NULL;
    if (options && wc_options_set(options, "cache", api_cache_names[replay.cache], &cause) &&
        wc_options_set(options, "fast", replay.is_fast ? "true" : "false", &cause)) {
        api_options_set_hooks(options, replay.hooks);
        predicted = wc_simulate(trace, gpu, options, &cause);
    }
    wc_options_free(options);
    wc_trace_close(trace);
    return api_take_result(predicted, &cause, result, error);
}

/* A fast prediction comes after a full replay, to be compared with it. */
static bool run_simulations(struct validation_case *one, const wc_gpu *gpu, struct trace *trace, bool is_fast,
                            struct error *error)
{
    struct case_replay replay = {.trace = trace, .cache = one->cache};
    double start_s = thread_seconds();
    if (!replay_on(gpu, replay, &one->result, error))
        return false;
    if (!is_fast)
        return true;
    for (size_t i = 0; i < one->result.kernels.count; i++)
        one->replay_us += one->result.kernels.items[i].time_us;
    one->replay_cost_s = thread_seconds() - start_s;
    result_free(&one->result);
    one->result = (struct result){0};
    replay.is_fast = true;
    bool is_done = replay_on(gpu, replay, &one->result, error);
    one->fast_cost_s = thread_seconds() - start_s - one->replay_cost_s;
    return is_done;
}

static void simulate(void *subject)
{
    struct task *task = subject;
    struct validation_case *one = task->one;
    struct error error;
    struct trace *trace = trace_open(one->trace_path, &error);
    wc_gpu *gpu = api_gpu_of(&(struct card){.arch = *one->arch}, NULL);
    if (trace && (gpu || fail_out_of_memory(&error)) && run_simulations(one, gpu, trace, task->is_fast, &error) &&
        is_whole(one, &error))
        one->outcome = CASE_PREDICTED;
    else
        case_set_failure(one, &error);
    wc_gpu_free(gpu);
    trace_close(trace);
}

/* False only when memory ran out. */
static bool plan(struct task *task, const struct predict_options *options, struct job_list *list)
{
    struct validation_case *one = task->one;
    char path[PATH_MAX];
    one->outcome = CASE_NO_TRACE;
    if (!find_trace(options, one->suite, one->name, one->arch, path))
        return true;
    one->trace_path = strdup(path);
    if (!one->trace_path)
        return false;
    struct error error;
    struct trace *trace = trace_open(path, &error);
    if (!trace) {
        case_set_failure(one, &error);
        return true;
    }
    struct job job = {.run = simulate, .subject = task};
    bool is_same = holds_measured_launches(trace_summary(trace), one, &job.size);
    trace_close(trace);
    one->outcome = CASE_OTHER_KERNELS;
    return !is_same || array_push(&list->jobs, job);
}

bool cases_predict(struct case_list *list, const struct predict_options *options, struct error *error)
{
    struct job_list jobs = {0};
    struct task *tasks = calloc(list->cases.count + 1, sizeof *tasks);
    bool is_planned = tasks != NULL;
    for (size_t i = 0; is_planned && i < list->cases.count; i++) {
        tasks[i] = (struct task){&list->cases.items[i], options->is_fast};
        is_planned = plan(&tasks[i], options, &jobs);
    }
    if (is_planned)
        jobs_run(&jobs, options->threads, options->report_progress);
    array_free(&jobs.jobs);
    free(tasks);
    return is_planned || fail_out_of_memory(error);
}
