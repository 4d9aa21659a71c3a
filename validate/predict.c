/* Threads take cases from one queue, longest first, so that none is left alone with a long one at the end. */
#include "validate/predict.h"

#include "common/text.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct job {
    struct validation_case *one;
    uint64_t warp_instructions;
};

struct queue {
    ARRAY(struct job) jobs;
    const struct predict_options *options;
    pthread_mutex_t lock; /* guards what follows */
    size_t next;
    uint64_t total_instructions, done_instructions;
};

static bool find_trace(const struct validation_case *one, const struct predict_options *options, char path[PATH_MAX])
{
    for (int is_generic = 0; is_generic <= 1; is_generic++)
        for (size_t i = 0; i < options->trace_folders.count; i++) {
            path[0] = '\0';
            text_append(path, PATH_MAX, "%s/%s/%s%s%s.wct", options->trace_folders.items[i], one->suite, one->name,
                        is_generic ? "" : ".", is_generic ? "" : one->arch->name);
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

static bool holds_measured_launches(const struct trace_summary *trace, struct job *job)
{
    size_t matched = 0;
    for (uint32_t i = 0; i < trace->operation_count; i++) {
        const struct launch *launch = &trace->operations[i].launch;
        if (trace->operations[i].kind != OPERATION_LAUNCH)
            continue;
        if (matched == job->one->launches.count || !is_same_launch(launch, &job->one->launches.items[matched++]))
            return false;
        job->warp_instructions += launch->warp_instructions;
    }
    return matched == job->one->launches.count;
}

static void record_failure(struct validation_case *one, const struct error *error)
{
    one->outcome = CASE_FAILED;
    one->failure = strdup(error->message);
}

/* False only when memory ran out. */
static bool enqueue(struct validation_case *one, struct queue *queue)
{
    char path[PATH_MAX];
    one->outcome = CASE_NO_TRACE;
    if (!find_trace(one, queue->options, path))
        return true;
    one->trace_path = strdup(path);
    if (!one->trace_path)
        return false;
    struct error error;
    struct trace *trace = trace_open(path, &error);
    if (!trace) {
        record_failure(one, &error);
        return true;
    }
    struct job job = {.one = one};
    bool is_same = holds_measured_launches(trace_summary(trace), &job);
    trace_close(trace);
    one->outcome = CASE_OTHER_KERNELS;
    queue->total_instructions += is_same ? job.warp_instructions : 0;
    return !is_same || array_push(&queue->jobs, job);
}

static bool is_whole(const struct validation_case *one, struct error *error)
{
    size_t predicted = 0;
    for (size_t i = 0; i < one->result.kernels.count; i++)
        predicted += strcmp(one->result.kernels.items[i].method, "untraced") != 0;
    return predicted == one->launches.count || fail(error, "%s has only %zu of %zu launches traced; capture it again",
                                                    one->trace_path, predicted, one->launches.count);
}

static void simulate(struct validation_case *one)
{
    struct error error;
    struct trace *trace = trace_open(one->trace_path, &error);
    if (trace && sim_run(trace, one->arch, &(struct sim_options){.cache = one->cache}, &one->result, &error) &&
        is_whole(one, &error))
        one->outcome = CASE_PREDICTED;
    else
        record_failure(one, &error);
    if (trace)
        trace_close(trace);
}

static void *work(void *context)
{
    struct queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->next < queue->jobs.count) {
        const struct job *job = &queue->jobs.items[queue->next++];
        pthread_mutex_unlock(&queue->lock);
        simulate(job->one);
        pthread_mutex_lock(&queue->lock);
        queue->done_instructions += job->warp_instructions;
        if (queue->options->report_progress)
            queue->options->report_progress((double)queue->done_instructions / (double)queue->total_instructions);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static int longest_first(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    return (a->warp_instructions < b->warp_instructions) - (a->warp_instructions > b->warp_instructions);
}

/* The caller works too, so a thread that cannot start costs only time. */
static void run_jobs(struct queue *queue)
{
    ARRAY(pthread_t) helpers = {0};
    size_t wanted = min_u64(queue->options->threads, queue->jobs.count);
    qsort(queue->jobs.items, queue->jobs.count, sizeof(struct job), longest_first);
    if (array_reserve(&helpers, wanted))
        while (helpers.count + 1 < wanted && pthread_create(&helpers.items[helpers.count], NULL, work, queue) == 0)
            helpers.count++;
    work(queue);
    for (size_t i = 0; i < helpers.count; i++)
        pthread_join(helpers.items[i], NULL);
    array_free(&helpers);
}

bool cases_predict(struct case_list *list, const struct predict_options *options, struct error *error)
{
    struct queue queue = {.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool is_planned = true;
    for (size_t i = 0; is_planned && i < list->cases.count; i++)
        is_planned = enqueue(&list->cases.items[i], &queue);
    if (is_planned && queue.jobs.count > 0)
        run_jobs(&queue);
    array_free(&queue.jobs);
    return is_planned || fail_out_of_memory(error);
}
