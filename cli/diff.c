/* warpclock diff: what changed between two traces on one GPU, or one trace on two GPUs. */
#include "cli/report_files.h"

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct arguments separate = *arguments;
    separate.has_separate_inputs = true;
    struct study study = {.is_modelled = option_is_given(arguments, "model"), .compares_changes = true};
    return study_and_report(&separate, &study, REPORT_DIFF, error);
}

static const struct option_row options[] = {
    STUDY_OPTIONS,
    {.name = "model", .help = "predict by formula, from traces or from what else 'warpclock model' takes"},
    {.name = "json", .help = "print both results and their differences as JSON"},
    {.name = "csv", .help = "print both results as CSV"},
    {.name = "html", .value = "FILE", .help = "also write the comparison with pictures, as one page"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "show what an optimization or another GPU changed",
    .usage = "(A.wct B.wct --arch ARCH | T.wct --arch A,B | T.wct --arch ARCH --set KEY=VALUE) [OPTIONS]",
    .description =
        "Simulates both sides, and lists the kernels, counters, bounds and stalls that differ. Two scripts or .cu\n"
        "files are two programs. With one input and one GPU, A is the GPU as it is, and B has the changes.\n",
    .syntax = {options, .min_operands = 1, .max_operands = ANY_NUMBER, .takes_program = true,
               .forwards = &nvcc_forwarding},
    .run = run,
};
