/* warpclock sim: replays a trace on one GPU or several, and reports. */
#include "cli/report_files.h"

static bool simulate_and_report(const struct arguments *arguments, struct study *study, struct report_files *files,
                                struct error *error)
{
    /* Whoever gives source code wants to hear about its lines. */
    bool wants_lines =
        option_is_given(arguments, "lines") || (input_is_per_gpu(arguments) && study->format == FORMAT_TABLE);
    study->batch.observes.profiles = wants_lines || files->html.stream;
    batch_run(&study->batch, study->predictions, study->count);
    struct report report = {.predictions = study->predictions,
                            .count = study->count,
                            .wants_details = option_is_given(arguments, "details"),
                            .wants_lines = wants_lines};
    return report_deliver(report, study, files, error);
}

static bool read_pipeline_options(const struct arguments *arguments, struct study *study, struct error *error)
{
    struct observations *observes = &study->batch.observes;
    observes->issues = option_is_given(arguments, "pipeline") || option_is_given(arguments, "from-cycle");
    if (observes->issues && study->format != FORMAT_TABLE)
        return fail(error, "--pipeline is a picture for the terminal; leave out --json and --csv");
    return option_count(arguments, "from-cycle", 0, UINT64_C(1) << 48, &observes->first_issue_cycle, error);
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    if (!input_check_usage(arguments, error))
        return STATUS_WRONG_USAGE;
    struct study study = {0};
    struct report_files files = {0};
    enum status status = study_read_options(arguments, &study, error);
    if (status == STATUS_DONE && !read_pipeline_options(arguments, &study, error))
        status = STATUS_WRONG_USAGE;
    if (status == STATUS_DONE)
        status = report_files_begin(arguments, &study, &files, error);
    if (status == STATUS_DONE)
        status = study_load_inputs(arguments, &study, error);
    if (status == STATUS_DONE)
        status = status_of(simulate_and_report(arguments, &study, &files, error));
    report_files_free(&files);
    study_free(&study);
    return status;
}

static const struct option_row options[] = {
    STUDY_OPTIONS,
    BY_OPTION,
    {.name = "details", .help = "explain every launch, however many there are"},
    {.name = "lines", .help = "list the source lines, or the instructions, at which warps stall"},
    SOURCE_ROOT_OPTION,
    {.name = "pipeline", .help = "draw 100 cycles of one SM: which warp issues, and why the others wait"},
    {.name = "from-cycle", .value = "N", .help = "start that drawing N cycles after the SM's first issue"},
    {.name = "json", .help = "print JSON"},
    {.name = "csv", .help = "print CSV, a row for each launch and GPU"},
    {.name = "html", .value = "FILE", .help = "also write a report with pictures, as one page"},
    {.name = "timeline", .value = "FILE", .help = "also write streams, kernels and blocks for ui.perfetto.dev"},
    {0},
};

const struct command sim_command = {
    .name = "sim",
    .summary = "predict a trace's time on a GPU, and say why",
    .usage = "(T.wct | SCRIPT.py | FILE.cu...) --arch ARCH[,ARCH|all] [OPTIONS] [-- ARGS]",
    .description =
        "Replays a trace on a model of each GPU. With --cache program, the caches hold what the trace's earlier\n"
        "kernels and copies left. warm starts with what one pass over all the kernels leaves, and cold with\n"
        "other data.\n",
    .syntax = {options, .min_operands = 1, .max_operands = ANY_NUMBER, .takes_program = true,
               .forwards = &nvcc_forwarding},
    .run = run,
};
