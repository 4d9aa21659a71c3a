/* warpclock model: predicts by formula, from operators or from a trace, and reports as sim does. */
#include "cli/operators.h"
#include "cli/report_files.h"

static enum status run(const struct arguments *arguments, struct error *error)
{
    if (!operands_are_operators(arguments) && !input_check_usage(arguments, error))
        return STATUS_WRONG_USAGE;
    struct study study = {.is_modelled = true, .takes_baselines = true};
    return study_and_report(arguments, &study, REPORT_GPUS, error);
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
    STRICT_OPTION,
    THREADS_OPTION,
    {.name = "details", .help = "explain every entry, however many there are"},
    BY_OPTION,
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
