/* warpclock sim: replays a trace on one GPU or several, and reports. */
#include "sim/sim.h"
#include "cli/cards.h"
#include "cli/input.h"
#include "cli/output/terminal.h"
#include "cli/report/report.h"
#include "common/names.h"
#include "common/text.h"

#include <string.h>

enum { EXAMPLE_NAME_BYTES = 80 };

struct simulation {
    const struct arguments *arguments;
    struct card_list list;
    struct name_filter filter;
    int cache; /* enum cache_start */
    char progress_label[ARCH_TEXT_BYTES + 16];
    /* One of each for every card. A trace that is NULL is the same as the first. */
    struct trace **traces;
    struct prediction *predictions;
};

static bool keeps_kernel(void *context, const char *mangled_name)
{
    return name_filter_keeps(&((struct simulation *)context)->filter, mangled_name);
}

static void report_progress(void *context, double done)
{
    progress_show(((struct simulation *)context)->progress_label, done);
}

static bool check_filter(const struct simulation *simulation, const struct trace_summary *summary, struct error *error)
{
    const char *example = NULL;
    for (uint32_t i = 0; simulation->filter.is_set && i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (operation->kind != OPERATION_LAUNCH)
            continue;
        if (name_filter_keeps(&simulation->filter, operation->launch.name))
            return true;
        example = example ? example : operation->launch.name;
    }
    if (!example)
        return true;
    char *name = allocated(name_shortened(example, EXAMPLE_NAME_BYTES));
    error_set(error, "no kernel matches --kernel '%s'; the first is %s, and 'warpclock info' lists them all",
              option_value(simulation->arguments, "kernel"), name);
    free(name);
    return false;
}

/* Fails only for what would fail on every GPU. Any other failure is kept in the prediction. */
static bool predict(struct simulation *simulation, size_t index, struct error *error)
{
    struct prediction *prediction = &simulation->predictions[index];
    prediction->card = &simulation->list.cards.items[index];
    const struct arch *arch = &prediction->card->arch;
    bool is_per_gpu = input_is_per_gpu(simulation->arguments);
    struct trace **trace = &simulation->traces[is_per_gpu ? index : 0];
    if (!*trace)
        *trace = input_open(simulation->arguments, arch, error);
    if (*trace ? !check_filter(simulation, trace_summary(*trace), error) : !is_per_gpu)
        return false;

    *simulation->progress_label = '\0';
    text_append(simulation->progress_label, sizeof simulation->progress_label, "Simulating %s", arch->name);
    struct sim_options options = {.cache = simulation->cache,
                                  .keeps_kernel = simulation->filter.is_set ? keeps_kernel : NULL,
                                  .report_progress = report_progress,
                                  .context = simulation};
    prediction->trace = *trace ? trace_summary(*trace) : NULL;
    if (!*trace || !sim_run(*trace, arch, &options, &prediction->result, error)) {
        result_free(&prediction->result);
        prediction->failure = allocated(strdup(error->message));
    }
    progress_clear();
    return true;
}

static bool predict_all(struct simulation *simulation, struct error *error)
{
    bool has_result = false;
    for (size_t i = 0; i < simulation->list.cards.count; i++) {
        if (!predict(simulation, i, error))
            return false;
        has_result |= !simulation->predictions[i].failure;
    }
    return has_result || fail(error, "%s", simulation->predictions[0].failure);
}

static bool simulate_and_report(struct simulation *simulation, enum output_format format, struct error *error)
{
    size_t count = simulation->list.cards.count;
    simulation->traces = allocated(calloc(count, sizeof(struct trace *)));
    simulation->predictions = allocated(calloc(count, sizeof *simulation->predictions));
    bool is_done = predict_all(simulation, error);
    if (is_done)
        report_print(
            &(struct report){simulation->predictions, count, option_is_given(simulation->arguments, "details")},
            format);
    for (size_t i = 0; i < count; i++) {
        prediction_free(&simulation->predictions[i]);
        if (simulation->traces[i])
            trace_close(simulation->traces[i]);
    }
    free(simulation->predictions);
    free(simulation->traces);
    return is_done;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    static const char *const cache_names[] = {
        [CACHE_PROGRAM] = "program", [CACHE_WARM] = "warm", [CACHE_COLD] = "cold", NULL};
    struct simulation simulation = {.arguments = arguments, .cache = CACHE_PROGRAM};
    enum output_format format;
    if (!input_check_usage(arguments, error) || !option_format(arguments, &format, error) ||
        !option_choice(arguments, "cache", cache_names, &simulation.cache, error) ||
        !name_filter_compile(&simulation.filter, option_value(arguments, "kernel"), error))
        return STATUS_WRONG_USAGE;
    enum status status = load_arch_option(arguments, &simulation.list, error);
    if (status == STATUS_DONE)
        status = status_of(simulate_and_report(&simulation, format, error));
    card_list_free(&simulation.list);
    name_filter_free(&simulation.filter);
    return status;
}

static const struct option_row options[] = {
    {"arch", "ARCH", "GPUs or .cfg files, separated by commas, or all; 'warpclock archs' lists them",
     .is_required = true, .can_repeat = true},
    SET_OPTION,
    CLOCK_OPTION,
    {.name = "cache", .value = "STATE", .help = "caches at the start: program (the default), warm or cold"},
    {.name = "kernel", .value = "REGEX", .help = "keep only the kernels whose mangled or demangled name has it"},
    {.name = "details", .help = "explain every launch, however many there are"},
    {.name = "json", .help = "print JSON"},
    {.name = "csv", .help = "print CSV, a row for each launch and GPU"},
    {0},
};

const struct command sim_command = {
    .name = "sim",
    .summary = "predict a trace's time on a GPU, and say why",
    .usage = "T.wct --arch ARCH[,ARCH|all] [OPTIONS]",
    .description =
        "Replays a trace on a model of each GPU. With --cache program, the caches hold what the trace's earlier\n"
        "kernels and copies left. warm starts with what one pass over all the kernels leaves, and cold with\n"
        "other data.\n",
    .syntax = {options, .min_operands = 1, .max_operands = ANY_NUMBER, .takes_program = true},
    .run = run,
};
