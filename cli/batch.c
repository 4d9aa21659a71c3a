#include "cli/batch.h"

#include "api/handles.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "validate/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

enum { EXAMPLE_NAME_BYTES = 80 };

enum { LONG_RUN_SECONDS = 20 };

struct batch {
    const struct batch_options *options;
    size_t to_do_count;
    pthread_mutex_t lock; /* of the rest, and of the terminal */
    double done;          /* predictions, with the shares of those under way */
};

struct task {
    struct batch *batch;
    struct prediction *prediction;
    double done;
    bool has_issued;
    uint64_t window_cycle, finished_slots;
};

bool batch_options_read(const struct arguments *arguments, struct batch_options *options, struct error *error)
{
    static const char *const cache_names[] = {
        [CACHE_PROGRAM] = "program", [CACHE_WARM] = "warm", [CACHE_COLD] = "cold", NULL};
    cpu_set_t cores;
    options->threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
    options->cache = CACHE_PROGRAM;
    options->is_fast = option_is_given(arguments, "fast");
    options->methods.models_operators = option_is_given(arguments, "ops");
    options->kernel_pattern = option_value(arguments, "kernel");
    return option_choice(arguments, "cache", cache_names, &options->cache, error) &&
           option_count(arguments, "threads", 1, MAX_THREADS, &options->threads, error) &&
           name_filter_compile(&options->filter, options->kernel_pattern, error);
}

void batch_options_free(struct batch_options *options)
{
    name_filter_free(&options->filter);
}

static bool check_filter(const struct batch_options *options, const struct trace_summary *summary, struct error *error)
{
    const char *example = NULL;
    for (uint32_t i = 0; options->filter.is_set && i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (operation->kind != OPERATION_LAUNCH)
            continue;
        if (name_filter_keeps(&options->filter, operation->launch.name))
            return true;
        example = example ? example : operation->launch.name;
    }
    if (!example)
        return true;
    char *name = allocated(name_shortened(example, EXAMPLE_NAME_BYTES));
    error_set(error, "no kernel matches --kernel '%s'; the first is %s, and 'warpclock info' lists them all",
              options->kernel_pattern, name);
    free(name);
    return false;
}

bool batch_load_input(const struct batch_options *options, const struct arguments *arguments, const struct arch *arch,
                      struct input *input, struct error *error)
{
    return input_load(arguments, arch, input, error) && check_filter(options, trace_summary(input->trace), error);
}

static bool keeps_kernel(void *context, const char *mangled_name)
{
    return name_filter_keeps(&((struct task *)context)->batch->options->filter, mangled_name);
}

static void report_progress(void *context, double done)
{
    struct task *task = context;
    struct batch *batch = task->batch;
    char label[ARCH_TEXT_BYTES + 32] = "";
    if (batch->to_do_count > 1)
        text_append(label, sizeof label, "Running %zu simulations", batch->to_do_count);
    else
        text_append(label, sizeof label, "Simulating %s", task->prediction->card->arch.name);
    pthread_mutex_lock(&batch->lock);
    batch->done += done - task->done;
    task->done = done;
    progress_show(label, batch->done / (double)batch->to_do_count);
    pthread_mutex_unlock(&batch->lock);
}

static void log_block(void *context, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us)
{
    struct prediction *prediction = ((struct task *)context)->prediction;
    if (prediction->blocks.count < MAX_LOGGED_BLOCKS)
        push_or_exit(&prediction->blocks, (struct block_span){operation, sm, block, start_us, end_us});
}

static void add_profile(void *context, uint32_t operation, const struct instruction_profile *instructions,
                        uint32_t count)
{
    struct prediction *prediction = ((struct task *)context)->prediction;
    uint32_t code_id = prediction->trace->operations[operation].launch.code_id;
    size_t at = 0;
    while (at < prediction->profiles.count && prediction->profiles.items[at].code_id != code_id)
        at++;
    if (at == prediction->profiles.count)
        push_or_exit(&prediction->profiles,
                     (struct code_profile){code_id, 0, allocated(calloc(count, sizeof *instructions))});
    struct code_profile *sum = &prediction->profiles.items[at];
    sum->launches++;
    for (uint32_t i = 0; i < count; i++)
        profile_add(&sum->instructions[i], &instructions[i]);
}

/* A warp's first issue after the window is kept too, since it says what the warp was waiting for. */
static void log_issue(void *context, struct issue_event event)
{
    struct task *task = context;
    if (!task->has_issued)
        task->window_cycle = event.cycle + task->batch->options->observes.first_issue_cycle;
    task->has_issued = true;
    uint64_t slot_bit = UINT64_C(1) << event.slot;
    if (event.cycle < task->window_cycle || task->finished_slots & slot_bit)
        return;
    event.cycle -= task->window_cycle;
    task->finished_slots |= event.cycle >= PIPELINE_CYCLES ? slot_bit : 0;
    push_or_exit(&task->prediction->issues, event);
}

static void simulate(struct task *task)
{
    struct prediction *prediction = task->prediction;
    const struct batch_options *options = task->batch->options;
    wc_options api_options = {.simulation = {.cache = options->cache,
                                             .threads = (uint32_t)(options->threads / task->batch->to_do_count),
                                             .is_fast = options->is_fast,
                                             .keeps_kernel = options->filter.is_set ? keeps_kernel : NULL,
                                             .report_progress = report_progress,
                                             .block_ended = options->observes.blocks ? log_block : NULL,
                                             .kernel_profiled = options->observes.profiles ? add_profile : NULL,
                                             .warp_issued = options->observes.issues ? log_issue : NULL,
                                             .context = task},
                              .methods = options->methods};
    wc_error error;
    wc_trace *trace = wc_trace_open(prediction->input->path, &error);
    wc_result *result = trace ? wc_simulate(trace, &(wc_gpu){*prediction->card}, &api_options, &error) : NULL;
    if (result)
        prediction->result = result->result;
    else
        prediction_fail(prediction, error.message);
    prediction->is_done = true;
    free(result);
    wc_trace_close(trace);
}

static void run_task(void *subject)
{
    struct task *task = subject;
    const struct batch_options *options = task->batch->options;
    simulate(task);
    report_progress(task, 1);
    pthread_mutex_lock(&task->batch->lock);
    if (options->finished)
        options->finished(options->context, task->prediction);
    pthread_mutex_unlock(&task->batch->lock);
}

void batch_run(const struct batch_options *options, struct prediction *predictions, size_t count)
{
    struct batch batch = {options, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct task *tasks = allocated(calloc(count, sizeof *tasks));
    struct job_list list = {0};
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (struct task){.batch = &batch, .prediction = &predictions[i]};
        if (!predictions[i].is_done)
            push_or_exit(&list.jobs, (struct job){.run = run_task, .subject = &tasks[i]});
    }
    batch.to_do_count = list.jobs.count;
    time_t start = time(NULL);
    jobs_run(&list, (unsigned)options->threads, NULL);
    progress_clear();
    if (!options->is_fast && batch.to_do_count &&
        difftime(time(NULL), start) / (double)batch.to_do_count >= LONG_RUN_SECONDS)
        print_message("--fast samples repeated launches and long kernels, and is usually within 2%% of this");
    free(tasks);
}

bool batch_has_result(const struct prediction *predictions, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!predictions[i].failure)
            return true;
    return fail(error, "%s", predictions[0].failure);
}
