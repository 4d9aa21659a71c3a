/* warpclock model: predicts by formula, from operators or from a trace, and reports as sim does. */
#include "cli/cards.h"
#include "cli/html/html.h"
#include "cli/model_input.h"
#include "cli/output/terminal.h"
#include "cli/report/timeline.h"
#include "common/new_file.h"

#include <string.h>

struct modelling {
    const struct arguments *arguments;
    enum output_format format;
    struct batch_options options;
    struct card_list list;
    struct model_input input;
    struct new_file html, timeline;
};

static bool write_files(struct modelling *modelling, const struct report *report, struct error *error)
{
    const char *html = option_value(modelling->arguments, "html"),
               *timeline = option_value(modelling->arguments, "timeline");
    if ((html && !new_file_begin(&modelling->html, html, error)) ||
        (timeline && !new_file_begin(&modelling->timeline, timeline, error)))
        return false;
    if (html)
        write_html_report(report, modelling->html.stream);
    if (timeline)
        write_timeline(report, modelling->timeline.stream);
    return new_file_commit(&modelling->html, error) && new_file_commit(&modelling->timeline, error);
}

static bool predict_and_report(struct modelling *modelling, struct error *error)
{
    size_t count = modelling->list.cards.count;
    struct prediction *predictions = allocated(calloc(count, sizeof *predictions));
    for (size_t i = 0; i < count; i++) {
        predictions[i].card = &modelling->list.cards.items[i];
        model_input_predict(&modelling->input, &modelling->options, &predictions[i]);
    }
    struct report report = {
        .predictions = predictions, .count = count, .wants_details = option_is_given(modelling->arguments, "details")};
    bool ok = batch_has_result(predictions, count, error) && write_files(modelling, &report, error);
    if (ok)
        report_print(&report, modelling->format);
    for (size_t i = 0; i < count; i++)
        prediction_free(&predictions[i]);
    free(predictions);
    return ok;
}

/* For operators, "all" takes in the CPUs and TPUs too. */
static enum status add_baselines(struct modelling *modelling, struct error *error)
{
    const char *names = option_value(modelling->arguments, "arch");
    bool wants_them = !modelling->input.input.trace && !strcasecmp(names, "all");
    return wants_them ? load_cards("baselines", modelling->arguments, &modelling->list, error) : STATUS_DONE;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct modelling modelling = {.arguments = arguments};
    bool has_options =
        option_format(arguments, &modelling.format, error) && batch_options_read(arguments, &modelling.options, error);
    enum status status = has_options ? load_arch_option(arguments, &modelling.list, error) : STATUS_WRONG_USAGE;
    if (status == STATUS_DONE)
        status = model_input_open(arguments, &modelling.options, &modelling.list.cards.items[0].arch, &modelling.input,
                                  error);
    if (status == STATUS_DONE)
        status = add_baselines(&modelling, error);
    if (status == STATUS_DONE)
        status = status_of(predict_and_report(&modelling, error));
    new_file_free(&modelling.html);
    new_file_free(&modelling.timeline);
    model_input_close(&modelling.input);
    card_list_free(&modelling.list);
    batch_options_free(&modelling.options);
    return status;
}

static const struct option_row options[] = {
    {"arch", "ARCH", "GPUs, CPUs, TPUs or .cfg files, separated by commas; or all, or baselines", .is_required = true,
     .can_repeat = true},
    SET_OPTION,
    CLOCK_OPTION,
    {.name = "cache",
     .value = "STATE",
     .help = "program (the default: inputs may be in L2, weights not), warm or cold"},
    {.name = "kernel", .value = "REGEX", .help = "of a trace, keep only the kernels whose name has it"},
    OPS_OPTION,
    {.name = "details", .help = "explain every entry, however many there are"},
    {.name = "json", .help = "print JSON"},
    {.name = "csv", .help = "print CSV, a row for each entry and GPU"},
    {.name = "html", .value = "FILE", .help = "also write a report with pictures, as one page"},
    {.name = "timeline", .value = "FILE", .help = "also write the kernels for ui.perfetto.dev"},
    {0},
};

const struct command model_command = {
    .name = "model",
    .summary = "predict by formula: an operator, a PyTorch profile or a trace",
    .usage = "(OPERATOR KEY=VALUE... | shapes.csv | profile.json[.gz] [dtype=TYPE] | T.wct) --arch ARCH [OPTIONS]",
    .description =
        "Chooses kernels as a good library would on each GPU, and times them by formula. For example:\n\n"
        "  warpclock model gemm m=4096 n=4096 k=4096 dtype=bf16 --arch all\n"
        "  warpclock model conv batch=32 channels=64 height=56 filters=64 filter=3 pad=1 dtype=fp16 --arch a100\n"
        "  warpclock model attention heads=32 kv_heads=8 head_dim=128 seq=4096 causal=1 dtype=bf16 --arch l40s\n"
        "  warpclock model softmax rows=8192 cols=4096 --arch t4,l4\n"
        "  warpclock model profile.json dtype=bf16 --arch a100,h100,h200\n\n"
        "Others are conv_dgrad, conv_wgrad, layernorm, rmsnorm, batchnorm, reduce, elementwise, embedding and\n"
        "transpose. dtype is fp64, fp32 (the default), tf32, fp16, bf16, fp8 or int8.\n",
    .syntax = {options, .min_operands = 1, .max_operands = ANY_NUMBER},
    .run = run,
};
