#include "cli/model_input.h"

#include "cli/output/terminal.h"
#include "common/text.h"
#include "model/profile/profile.h"
#include "model/shapes.h"

#include <string.h>
#include <unistd.h>

static bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcasecmp(path + length - suffix_length, suffix);
}

static enum status open_operator(const struct arguments *arguments, struct workload *workload, struct error *error)
{
    size_t count = arguments->operands.count - 1;
    struct op_setting *settings = allocated(calloc(count + 1, sizeof *settings));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *word = arguments->operands.items[i + 1], *equals = strchr(word, '=');
        if (equals)
            settings[i] = (struct op_setting){allocated(strndup(word, (size_t)(equals - word))), equals + 1};
        else
            ok = fail(error, "'%s' is not a setting; write KEY=VALUE with no spaces, as in m=4096", word);
    }
    struct step step = {0};
    ok = ok && op_parse(arguments->operands.items[0], settings, count, false, &step.op, error);
    if (ok)
        push_or_exit(&workload->steps, step);
    for (size_t i = 0; i < count; i++)
        free((char *)settings[i].key);
    free(settings);
    return ok ? STATUS_DONE : STATUS_WRONG_USAGE;
}

/* Measured times are shown only where they are all from one card. */
static bool open_table(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error)
{
    struct shape_list list = {0};
    bool ok = shapes_read(path, &list, error), has_one_card = !dtype;
    for (size_t i = 0; ok && i < list.shapes.count; i++)
        has_one_card &= !strcmp(list.shapes.items[i].gpu, list.shapes.items[0].gpu);
    for (size_t i = 0; ok && i < list.shapes.count; i++) {
        struct shape *shape = &list.shapes.items[i];
        shape->op.dtype = dtype ? *dtype : shape->op.dtype;
        push_or_exit(&workload->steps,
                     (struct step){shape->op, .row = shape->row, .measured_us = has_one_card ? shape->measured_us : 0});
    }
    if (ok && has_one_card)
        memcpy(workload->device, list.shapes.items[0].gpu, sizeof workload->device);
    if (ok && *list.ignored_columns) {
        char note[2 * sizeof list.ignored_columns];
        snprintf(note, sizeof note, "Ignored columns: %s. To use one, head it with a key, such as dtype or batch.",
                 list.ignored_columns);
        workload->omissions = allocated(strdup(note));
    }
    array_free(&list.shapes);
    return ok;
}

static enum status open_list(const struct arguments *arguments, bool is_table, struct workload *workload,
                             struct error *error)
{
    static const char prefix[] = "dtype=";
    const char *path = arguments->operands.items[0],
               *setting = arguments->operands.count > 1 ? arguments->operands.items[1] : NULL;
    enum data_type dtype;
    if (arguments->operands.count > 2 || (setting && !text_starts_with(setting, prefix)))
        return wrong_usage(error, "only dtype=TYPE can follow %s; give one file at a time", path);
    if (setting && !type_parse(setting + strlen(prefix), &dtype, error))
        return STATUS_WRONG_USAGE;
    return status_of((is_table ? open_table : profile_read)(path, setting ? &dtype : NULL, workload, error));
}

enum status model_input_open(const struct arguments *arguments, const struct batch_options *options,
                             const struct arch *arch, struct model_input *input, struct error *error)
{
    const char *first = arguments->operands.items[0];
    bool is_table = has_suffix(first, ".csv") || has_suffix(first, ".tsv") || has_suffix(first, ".txt");
    bool is_profile = has_suffix(first, ".json") || has_suffix(first, ".gz");
    bool is_path = strpbrk(first, "./") || (arguments->operands.count == 1 && access(first, F_OK) == 0);
    input->input.name = first;
    if (has_suffix(first, ".xlsx") || has_suffix(first, ".xls") || has_suffix(first, ".ods"))
        return status_of(fail(error, "%s is a spreadsheet's own file; save it as CSV", first));
    if (is_path && !is_table && !is_profile)
        return input_check_usage(arguments, error)
                   ? status_of(batch_load_input(options, arguments, arch, &input->input, error))
                   : STATUS_WRONG_USAGE;
    if (options->filter.is_set || option_is_given(arguments, "ops"))
        return wrong_usage(error, "--kernel and --ops are for a .wct trace; leave them out");
    return is_path ? open_list(arguments, is_table, &input->workload, error)
                   : open_operator(arguments, &input->workload, error);
}

void model_input_close(struct model_input *input)
{
    workload_free(&input->workload);
    input_close(&input->input);
}

void model_input_predict(struct model_input *input, const struct batch_options *options, struct prediction *prediction)
{
    struct error error;
    prediction->input = &input->input;
    if (input->input.trace) {
        struct batch_options analytic = *options;
        analytic.methods.models_the_rest = true;
        prediction->trace = trace_summary(input->input.trace);
        batch_run(&analytic, prediction, 1);
        return;
    }
    prediction->device = input->workload.device;
    if (!workload_predict(&input->workload, &prediction->card->arch, options->cache, &prediction->result, &error))
        prediction_fail(prediction, error.message);
    prediction->is_done = true;
}
