#include "cli/study.h"

#include "archs/engines.h"
#include "cli/operators.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "results/breakdown.h"
#include "traces/library_call.h"

#include <signal.h>
#include <string.h>

static bool check_inputs(const struct arguments *arguments, struct error *error)
{
    for (size_t i = 0; i < input_count(arguments); i++) {
        struct arguments single = input_arguments(arguments, i);
        if (!input_check_usage(&single, error))
            return false;
    }
    return true;
}

static enum status load_gpus(const struct arguments *arguments, struct study *study, size_t inputs, struct error *error)
{
    const char *names = option_value(arguments, "arch");
    struct card_list *list = &study->list;
    enum status status = load_arch_option(arguments, list, error);
    if (status != STATUS_DONE)
        return status;
    if (study->takes_baselines && study->is_of_operators && !strcasecmp(names, "all"))
        return load_cards("baselines", arguments, list, error);
    if (!study->compares_changes || inputs * list->cards.count > 1 || !*describe_changes(list->cards.items).text)
        return STATUS_DONE;
    card_list_free(list);
    *list = (struct card_list){0};
    return card_list_load(names, list, error) ? load_cards(names, arguments, list, error) : STATUS_FAILED;
}

/* A program may turn out to call a library. A trace that cannot be read gets its error when it is loaded. */
static bool may_have_calls(const struct arguments *single)
{
    if (input_needs_converting(single))
        return input_is_per_gpu(single);
    struct error ignored;
    struct trace *trace = trace_open(single->operands.items[0], &ignored);
    bool has_calls = trace && program_has_calls(trace_summary(trace));
    trace_close(trace);
    return has_calls;
}

/* Each prediction checks its keys too, but only once the inputs are loaded, and a program's emulation can take long. */
static bool check_keys(const struct arguments *arguments, struct study *study, size_t inputs, struct error *error)
{
    unsigned engines = study->is_of_operators ? ENGINE_OPERATOR_MODEL
                                              : trace_engines(study->is_modelled, study->batch.models_operators);
    for (size_t i = 0; i < inputs && !study->is_of_operators; i++) {
        struct arguments single = input_arguments(arguments, i);
        engines |= input_is_per_gpu(&single) ? ENGINE_EMULATOR : 0;
        engines |= may_have_calls(&single) ? ENGINE_OPERATOR_MODEL : 0;
    }
    for (size_t i = 0; i < study->list.cards.count; i++) {
        study->list.cards.items[i].run_engines = engines;
        if (!check_options_are_read(&study->list.cards.items[i], engines, error))
            return false;
    }
    return true;
}

enum status study_read_options(const struct arguments *arguments, struct study *study, struct error *error)
{
    study->breakdown = -1;
    study->is_of_operators = study->is_modelled && operands_are_operators(arguments);
    size_t inputs = study->is_of_operators ? 1 : input_count(arguments);
    if (!(study->is_of_operators ? emulate_check_unused : check_inputs)(arguments, error) ||
        !option_format(arguments, &study->format, error) ||
        !option_choice(arguments, "by", breakdown_names, &study->breakdown, error) ||
        !batch_options_read(arguments, &study->batch, error))
        return STATUS_WRONG_USAGE;
    study->is_strict = option_is_given(arguments, "strict");
    study->asks_for_lines = option_is_given(arguments, "lines");
    study->batch.is_modelled = study->is_modelled;
    enum status status = load_gpus(arguments, study, inputs, error);
    if (status != STATUS_DONE)
        return status;
    size_t card_count = study->list.cards.count;
    study->count = inputs * card_count;
    study->predictions = allocated(calloc(study->count, sizeof *study->predictions));
    study->inputs = allocated(calloc(study->count, sizeof *study->inputs));
    for (size_t i = 0; i < study->count; i++) {
        study->inputs[i].name = arguments->operands.items[i / card_count];
        study->predictions[i].input = study->inputs;
        study->predictions[i].card = &study->list.cards.items[i % card_count];
    }
    return check_keys(arguments, study, inputs, error) ? STATUS_DONE : STATUS_WRONG_USAGE;
}

char *study_trace_path(const char *prefix, size_t index)
{
    return allocated(text_format("%s-%zu.wct", prefix, index));
}

static bool load_trace(const struct arguments *single, struct study *study, size_t index, struct error *error)
{
    const char *prefix = option_value(single, "traces");
    struct input *input = &study->inputs[index];
    if (!prefix || !input_needs_converting(single))
        return input_load(single, &study->predictions[index].card->arch, input, error);
    char *path = study_trace_path(prefix, index);
    bool is_loaded = input_load_from(path, input, error);
    free(path);
    return is_loaded;
}

/* Once it is known that no program calls a library, the predictions refuse the keys that only the model of one reads.
 */
static void drop_unused_engine(struct study *study)
{
    bool is_used = study->batch.models_operators;
    for (size_t i = 0; i < study->count; i++)
        is_used = is_used || (study->inputs[i].trace && program_has_calls(trace_summary(study->inputs[i].trace)));
    for (size_t i = 0; !is_used && i < study->list.cards.count; i++)
        study->list.cards.items[i].run_engines &= ~(unsigned)ENGINE_OPERATOR_MODEL;
}

enum status study_load_inputs(const struct arguments *arguments, struct study *study, struct error *error)
{
    if (study->is_of_operators)
        return operators_load(arguments, study->inputs, error);
    size_t card_count = study->list.cards.count;
    for (size_t i = 0; i < study->count; i++) {
        struct prediction *prediction = &study->predictions[i];
        struct arguments single = input_arguments(arguments, i / card_count);
        bool is_per_gpu = input_is_per_gpu(&single);
        size_t owner = is_per_gpu ? i : i - i % card_count;
        prediction->input = &study->inputs[owner];
        if (owner == i && !load_trace(&single, study, i, error)) {
            if (!is_per_gpu)
                return STATUS_FAILED;
            prediction_fail(prediction, error->message);
            prediction->result.was_interrupted = emulate_was_interrupted();
            continue;
        }
        prediction->trace = trace_summary(prediction->input->trace);
        if (owner == i && !batch_check_filter(&study->batch, prediction->trace, error))
            return STATUS_FAILED;
    }
    drop_unused_engine(study);
    if (emulate_was_interrupted())
        batch_interrupt(SIGINT);
    return STATUS_DONE;
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->count; i++) {
        prediction_free(&study->predictions[i]);
        input_close(&study->inputs[i]);
    }
    free(study->predictions);
    free(study->inputs);
    card_list_free(&study->list);
    batch_options_free(&study->batch);
}
