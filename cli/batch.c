#include "cli/batch.h"

#include "api/bundled.h"
#include "cli/output/format.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "common/jobs.h"
#include "common/numbers.h"
#include "common/text.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { EXAMPLE_NAME_BYTES = 80 };

/* About the same, at the usual speed. */
enum { LONG_RUN_SECONDS = 20, LONG_RUN_INSTRUCTIONS = 150000000 };

static atomic_bool is_interrupted;
static wc_token *_Atomic token; /* passes Ctrl-C on to the predictions; it lasts until the program ends */

struct batch {
    const struct batch_options *options;
    size_t to_do_count;
    pthread_mutex_t lock; /* of the rest, and of the terminal */
    double done;          /* predictions, with the shares of those under way */
    bool may_suggest_fast;
};

struct assignment {
    struct batch *batch;
    struct prediction *prediction;
    time_t start;
    double done;
    bool has_issued;
    uint64_t first_issue_cycle, finished_slots;
};

bool batch_options_read(const struct arguments *arguments, struct batch_options *options, struct error *error)
{
    options->cache = CACHE_PROGRAM;
    options->is_fast = option_is_given(arguments, "fast");
    options->models_operators = option_is_given(arguments, "ops");
    options->kernel_pattern = option_value(arguments, "kernel");
    return option_choice(arguments, "cache", api_cache_names, &options->cache, error) &&
           option_threads(arguments, &options->threads, error) &&
           name_filter_compile(&options->filter, options->kernel_pattern, error);
}

void batch_options_free(struct batch_options *options)
{
    name_filter_free(&options->filter);
}

bool batch_check_filter(const struct batch_options *options, const struct trace_summary *summary, struct error *error)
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
    char *name = shown_name(example, EXAMPLE_NAME_BYTES);
    error_set(error, "no kernel matches --kernel '%s'; the first is %s, and 'warpclock info' lists them all",
              options->kernel_pattern, name);
    free(name);
    return false;
}

static void suggest_fast(struct batch *batch)
{
    if (batch->may_suggest_fast)
        print_message("this is a long run; --fast samples repeated launches and long kernels, usually within 2%%");
    batch->may_suggest_fast = false;
}

static void report_progress(void *context, double done)
{
    struct assignment *assignment = context;
    struct batch *batch = assignment->batch;
    char label[ARCH_TEXT_BYTES + 32] = "";
    const char *activity = batch->options->is_modelled ? "Modelling" : "Simulating";
    if (batch->to_do_count > 1)
        text_append(label, sizeof label, "%s %zu GPUs", activity, batch->to_do_count);
    else
        text_append(label, sizeof label, "%s %s", activity, assignment->prediction->card->arch.name);
    pthread_mutex_lock(&batch->lock);
    batch->done += done - assignment->done;
    assignment->done = done;
    if (difftime(time(NULL), assignment->start) >= LONG_RUN_SECONDS)
        suggest_fast(batch);
    progress_update(label, batch->done / (double)batch->to_do_count);
    pthread_mutex_unlock(&batch->lock);
}

static void log_block(void *context, uint32_t operation, uint64_t block, unsigned sm, double start_us, double end_us)
{
    struct prediction *prediction = ((struct assignment *)context)->prediction;
    if (prediction->blocks.count < MAX_LOGGED_BLOCKS)
        push_or_exit(&prediction->blocks, (struct block_span){operation, sm, block, start_us, end_us});
}

static void add_profile(void *context, uint32_t operation, const struct instruction_profile *instructions,
                        uint32_t count)
{
    struct prediction *prediction = ((struct assignment *)context)->prediction;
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
    struct assignment *assignment = context;
    if (!assignment->has_issued)
        assignment->first_issue_cycle = event.cycle;
    assignment->has_issued = true;
    assignment->prediction->issuing_cycles =
        max_u64(event.cycle, assignment->first_issue_cycle) - assignment->first_issue_cycle + 1;
    uint64_t window_cycle = assignment->first_issue_cycle + assignment->batch->options->observes.first_issue_cycle;
    uint64_t slot_bit = UINT64_C(1) << event.slot;
    if (event.cycle < window_cycle || assignment->finished_slots & slot_bit)
        return;
    event.cycle -= window_cycle;
    assignment->finished_slots |= event.cycle >= PIPELINE_CYCLES ? slot_bit : 0;
    push_or_exit(&assignment->prediction->issues, event);
}

static bool set_options(struct assignment *assignment, wc_options *options, wc_error *error)
{
    const struct batch_options *given = assignment->batch->options;
    wc_options_set_progress(options, report_progress, assignment);
    wc_options_set_token(options, token);
    api_options_set_hooks(options, (struct api_hooks){.block_ended = given->observes.blocks ? log_block : NULL,
                                                      .kernel_profiled = given->observes.profiles ? add_profile : NULL,
                                                      .warp_issued = given->observes.issues ? log_issue : NULL,
                                                      .context = assignment});
    uint64_t threads = max_u64(1, given->threads / assignment->batch->to_do_count);
    return wc_options_set(options, "cache", api_cache_names[given->cache], error) &&
           wc_options_set(options, "threads", format_plain((double)threads).text, error) &&
           wc_options_set(options, "fast", given->is_fast ? "true" : "false", error) &&
           wc_options_set(options, "ops", given->models_operators ? "true" : "false", error) &&
           (!given->kernel_pattern || wc_options_set(options, "kernel", given->kernel_pattern, error));
}

static wc_result *time_input(const struct assignment *assignment, const wc_gpu *gpu, const wc_options *options,
                             wc_error *error)
{
    const struct input *input = assignment->prediction->input;
    if (input->operators)
        return wc_model_workload(input->operators, gpu, options, error);
    wc_result *result = NULL;
    wc_trace *trace = wc_trace_open(input->path, error);
    if (trace && !input_is_unchanged(input))
        *error = (wc_error){"the trace was replaced during the run; run the command again"};
    else if (trace)
        result = (assignment->batch->options->is_modelled ? wc_model : wc_simulate)(trace, gpu, options, error);
    wc_trace_close(trace);
    return result;
}

static void predict(struct assignment *assignment)
{
    struct prediction *prediction = assignment->prediction;
    wc_error cause;
    wc_gpu *gpu = allocated(api_gpu_of(prediction->card, NULL));
    wc_options *options = allocated(wc_options_create(NULL));
    wc_result *result = set_options(assignment, options, &cause) ? time_input(assignment, gpu, options, &cause) : NULL;
    struct error error;
    if (!api_take_result(result, &cause, &prediction->result, &error))
        prediction_fail(prediction, error.message);
    wc_options_free(options);
    wc_gpu_free(gpu);
}

static void make_prediction(void *subject)
{
    struct assignment *assignment = subject;
    const struct batch_options *options = assignment->batch->options;
    assignment->start = time(NULL);
    struct prediction *prediction = assignment->prediction;
    if (batch_was_interrupted())
        prediction_fail(prediction, "interrupted before it began");
    else
        predict(assignment);
    prediction->is_done = true;
    prediction->result.was_interrupted |= prediction->failure && batch_was_interrupted();
    if (prediction->result.was_interrupted)
        return;
    report_progress(assignment, 1);
    pthread_mutex_lock(&assignment->batch->lock);
    if (options->finished)
        options->finished(options->context, prediction);
    pthread_mutex_unlock(&assignment->batch->lock);
}

static uint64_t count_instructions(const struct batch_options *options, const struct trace_summary *trace)
{
    uint64_t count = 0;
    for (uint32_t i = 0; trace && i < trace->operation_count; i++) {
        const struct operation *operation = &trace->operations[i];
        if (operation->kind == OPERATION_LAUNCH && name_filter_keeps(&options->filter, operation->launch.name))
            count += operation->launch.warp_instructions;
    }
    return count;
}

void batch_interrupt(int signal_number)
{
    (void)signal_number;
    atomic_store(&is_interrupted, true);
    if (token)
        wc_token_cancel(token);
}

bool batch_was_interrupted(void)
{
    return atomic_load(&is_interrupted);
}

void batch_run(const struct batch_options *options, struct prediction *predictions, size_t count)
{
    struct batch batch = {options, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .may_suggest_fast = !options->is_fast && !options->is_modelled};
    struct assignment *assignments = allocated(calloc(count, sizeof *assignments));
    struct job_list list = {0};
    const struct trace_summary *counted = NULL;
    uint64_t instructions = 0;
    for (size_t i = 0; i < count; i++) {
        if (predictions[i].is_done)
            continue;
        if (predictions[i].trace != counted) {
            counted = predictions[i].trace;
            instructions = count_instructions(options, counted);
        }
        if (instructions >= LONG_RUN_INSTRUCTIONS && !options->models_operators)
            suggest_fast(&batch);
        assignments[i] = (struct assignment){.batch = &batch, .prediction = &predictions[i]};
        push_or_exit(&list.jobs, (struct job){make_prediction, &assignments[i], instructions});
    }
    batch.to_do_count = list.jobs.count;
    if (!token)
        token = allocated(wc_token_create(NULL));
    struct sigaction on_interrupt = {.sa_handler = batch_interrupt, .sa_flags = SA_RESTART}, before;
    sigaction(SIGINT, &on_interrupt, &before);
    jobs_run(&list, (unsigned)options->threads, NULL);
    /* One Ctrl-C can arrive twice, from the terminal and from a parent, and must not end the report too. */
    if (!batch_was_interrupted())
        sigaction(SIGINT, &before, NULL);
    progress_clear();
    free(assignments);
}
