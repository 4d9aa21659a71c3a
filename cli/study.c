#include "cli/study.h"

#include "cli/output/terminal.h"

enum status study_read_options(const struct arguments *arguments, struct study *study, struct error *error)
{
    for (size_t i = 0; !study->has_own_input && i < input_count(arguments); i++) {
        struct arguments single = input_arguments(arguments, i);
        if (!input_check_usage(&single, error))
            return STATUS_WRONG_USAGE;
    }
    if (!option_format(arguments, &study->format, error) || !batch_options_read(arguments, &study->batch, error))
        return STATUS_WRONG_USAGE;
    enum status status = load_arch_option(arguments, &study->list, error);
    if (status != STATUS_DONE)
        return status;
    size_t card_count = study->list.cards.count;
    study->count = (study->has_own_input ? 1 : input_count(arguments)) * card_count;
    study->predictions = allocated(calloc(study->count, sizeof *study->predictions));
    study->inputs = allocated(calloc(study->count, sizeof *study->inputs));
    for (size_t i = 0; i < study->count; i++) {
        study->inputs[i].name = arguments->operands.items[i / card_count];
        study->predictions[i].input = &study->inputs[i];
        study->predictions[i].card = &study->list.cards.items[i % card_count];
    }
    return STATUS_DONE;
}

bool study_load_inputs(const struct arguments *arguments, struct study *study, struct error *error)
{
    size_t card_count = study->list.cards.count;
    for (size_t i = 0; i < study->count; i++) {
        struct prediction *prediction = &study->predictions[i];
        struct arguments single = input_arguments(arguments, i / card_count);
        bool is_per_gpu = input_is_per_gpu(&single);
        struct input *input = &study->inputs[is_per_gpu ? i : i - i % card_count];
        prediction->input = input;
        if (input->trace || batch_load_input(&study->batch, &single, &prediction->card->arch, input, error))
            prediction->trace = trace_summary(input->trace);
        else if (is_per_gpu && !input->trace)
            prediction_fail(prediction, error->message);
        else
            return false;
    }
    return true;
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
