/* warpclock diff: what changed between two traces on one GPU, or one trace on two GPUs. */
#include "cli/study.h"

static bool compare(const struct arguments *arguments, struct study *study, struct error *error)
{
    if (!study_load_inputs(arguments, study, error))
        return false;
    batch_run(&study->batch, study->predictions, study->count);
    for (const struct prediction *side = study->predictions; side < study->predictions + study->count; side++)
        if (side->failure)
            return fail(error, "%s on %s: %s", side->input->name, side->card->arch.name, side->failure);
    report_print(&(struct report){.predictions = study->predictions, .count = study->count, .is_diff = true},
                 study->format);
    return true;
}

static enum status run(const struct arguments *given, struct error *error)
{
    struct arguments separate = *given, *arguments = &separate;
    separate.has_separate_inputs = true;
    struct study study = {0};
    enum status status = study_read_options(arguments, &study, error);
    if (status == STATUS_DONE && study.count != 2)
        status = wrong_usage(error, "give two traces and one GPU, or one trace and two GPUs, as in --arch a100,h100");
    if (status == STATUS_DONE)
        status = status_of(compare(arguments, &study, error));
    study_free(&study);
    return status;
}

static const struct option_row options[] = {
    STUDY_OPTIONS,
    {.name = "json", .help = "print both results as JSON"},
    {.name = "csv", .help = "print both results as CSV"},
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .summary = "show what an optimization or another GPU changed",
    .usage = "(A.wct B.wct --arch ARCH | T.wct --arch A,B) [OPTIONS]",
    .description = "Simulates both sides, and lists the kernels, counters, bounds and stalls that differ.\n",
    .syntax = {options, .min_operands = 1, .max_operands = 2, .takes_program = true},
    .run = run,
};
