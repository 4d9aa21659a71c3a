/* warpclock sweep: runs a grid of changed GPUs, here or on a cluster, and resumes where it was stopped. */
#include "cli/output/terminal.h"
#include "cli/report_files.h"
#include "cli/sweep/points.h"
#include "cli/sweep/reruns.h"
#include "cli/sweep/slurm.h"
#include "cli/sweep/state.h"
#include "common/numbers.h"

#include <string.h>

enum { USUAL_TASKS = 100 };

struct sweep {
    const struct arguments *arguments;
    struct study study;
    struct grid grid;
    struct points points;
    struct reruns reruns;
    struct state state;
    struct report_files files;
    bool is_sensitivity, uses_slurm;
    uint64_t task_count;
    unsigned long part, part_count; /* 0 parts for the whole sweep */
    size_t lost_count;              /* points that no task gave back */
};

static bool read_part(struct sweep *sweep, struct error *error)
{
    const char *text = option_value(sweep->arguments, "part");
    if (!text)
        return true;
    char *slash, *end = NULL;
    sweep->part = strtoul(text, &slash, 10);
    if (slash != text && *slash == '/')
        sweep->part_count = strtoul(slash + 1, &end, 10);
    if (!end || *end || sweep->part >= sweep->part_count)
        return fail(error, "--part is '%s'; give I/N with I from 0 to N - 1, as in 0/4", text);
    return (option_is_given(sweep->arguments, "state") && !sweep->uses_slurm) ||
           fail(error, "--part needs --state DIR, and excludes --slurm");
}

static bool read_options(struct sweep *sweep, struct error *error)
{
    const struct arguments *arguments = sweep->arguments;
    sweep->is_sensitivity = option_is_given(arguments, "sensitivity");
    sweep->uses_slurm = option_is_given(arguments, "slurm");
    sweep->task_count = USUAL_TASKS;
    if (sweep->is_sensitivity == option_is_given(arguments, "vary"))
        return fail(error, "give either --vary KEY=A,B,C or --sensitivity");
    if (option_is_given(arguments, "traces") && !option_is_given(arguments, "part"))
        return fail(error, "--traces is for the tasks of a cluster; add --part, or leave it out");
    if (option_is_given(arguments, "html") && option_is_given(arguments, "part"))
        return fail(error, "--part reports nothing; give --html to the last run, which gathers the parts");
    if (!sweep->uses_slurm && (option_is_given(arguments, "tasks") || option_is_given(arguments, "sbatch")))
        return fail(error, "--tasks and --sbatch are for Slurm; add --slurm");
    return option_count(arguments, "tasks", 1, MAX_POINTS, &sweep->task_count, error) && read_part(sweep, error) &&
           grid_read(arguments, &sweep->study, &sweep->grid, error);
}

static size_t count_to_do(const struct state *state)
{
    size_t count = 0;
    for (size_t i = 0; i < state->count; i++)
        count += !state->points[i].is_done;
    return count;
}

static bool run_on_slurm(struct sweep *sweep, struct error *error)
{
    struct state *state = &sweep->state;
    uint64_t task_count = min_u64(sweep->task_count, count_to_do(state));
    if (!task_count)
        return true;
    print_message("waiting for %zu points in %zu Slurm tasks", count_to_do(state), (size_t)task_count);
    if (!slurm_run(sweep->arguments, &sweep->study, &sweep->reruns, state, task_count, error))
        return false;
    state_load(state, true);
    sweep->lost_count = count_to_do(state);
    for (size_t i = 0; i < state->count; i++)
        if (!state->points[i].is_done)
            prediction_fail(&state->points[i], "its Slurm task did not finish it");
    return true;
}

static void run_here(struct sweep *sweep)
{
    struct state *state = &sweep->state;
    for (size_t i = 0; sweep->part_count && i < state->count; i++)
        state->points[i].is_done |= i % sweep->part_count != sweep->part;
    sweep->study.batch.finished = state_save;
    sweep->study.batch.context = state;
    batch_run(&sweep->study.batch, state->points, state->count);
}

static bool predict(struct sweep *sweep, struct error *error)
{
    struct state *state = &sweep->state;
    if (!state_open(state, sweep->arguments, &sweep->study.batch, sweep->points.predictions.items,
                    sweep->points.predictions.count, error) &&
        (!state->is_temporary || sweep->uses_slurm))
        return false;
    size_t resumed = state_load(state, false);
    if (resumed && !sweep->part_count)
        print_message("resuming: %zu of %zu points are done", resumed, state->count);
    if (sweep->uses_slurm)
        return run_on_slurm(sweep, error);
    run_here(sweep);
    if (*state->failure.message && sweep->part_count)
        return fail(error, "%s", state->failure.message);
    if (*state->failure.message)
        print_message("note: this sweep could not have been resumed: %s", state->failure.message);
    return true;
}

static int compare_times(const void *first, const void *second)
{
    const struct prediction *a = first, *b = second;
    if (!a->failure != !b->failure)
        return a->failure ? 1 : -1;
    if (a->result.time_us != b->result.time_us)
        return a->result.time_us < b->result.time_us ? -1 : 1;
    return strcmp(a->nudged_part, b->nudged_part);
}

/* Each unchanged GPU stays in front of its nudges. */
static void rank_nudges(struct prediction *points, size_t count)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && points[end].nudged_part)
            end++;
        qsort(points + first + 1, end - first - 1, sizeof *points, compare_times);
    }
}

static bool report(struct sweep *sweep, struct error *error)
{
    struct report report = {.kind = sweep->is_sensitivity ? REPORT_SENSITIVITY : REPORT_GRID,
                            .predictions = sweep->points.predictions.items,
                            .count = sweep->points.predictions.count,
                            .varied = sweep->grid.varied,
                            .varied_count = sweep->grid.axis_count};
    if (sweep->is_sensitivity) {
        rank_nudges(sweep->points.predictions.items, report.count);
        struct value_text unread = describe_unread_parts(sweep->study.list.cards.items);
        if (*unread.text)
            print_message("note: the ranking leaves out what this model does not read: %s", unread.text);
    }
    bool is_delivered = report_deliver(report, &sweep->study, &sweep->files, error);
    if (!sweep->lost_count)
        return is_delivered;
    return fail(error,
                "Slurm did not finish %zu of %zu points; see the logs in %s, and run the same command for the rest",
                sweep->lost_count, report.count, sweep->state.folder);
}

static bool run_sweep(struct sweep *sweep, struct error *error)
{
    for (size_t i = 0; i < sweep->study.count; i++) {
        if (sweep->is_sensitivity)
            points_add_nudges(&sweep->points, &sweep->study.predictions[i]);
        else
            points_add_grid(&sweep->points, &sweep->study.predictions[i], &sweep->grid);
    }
    reruns_make(&sweep->reruns, sweep->arguments, &sweep->study, sweep->points.predictions.items,
                sweep->points.predictions.count);
    if (!predict(sweep, error) || (!sweep->part_count && !report(sweep, error))) {
        state_forget_if_empty(&sweep->state);
        return false;
    }
    if (!fflush(stdout) && !ferror(stdout))
        state_forget(&sweep->state);
    return true;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct sweep sweep = {.arguments = arguments, .study.is_modelled = option_is_given(arguments, "model")};
    enum status status = study_read_options(arguments, &sweep.study, error);
    if (status == STATUS_DONE)
        status = read_options(&sweep, error) ? report_files_begin(arguments, &sweep.study, &sweep.files, error)
                                             : STATUS_WRONG_USAGE;
    if (status == STATUS_DONE)
        status = study_load_inputs(arguments, &sweep.study, error);
    if (status == STATUS_DONE)
        status = status_of(run_sweep(&sweep, error));
    report_files_free(&sweep.files);
    state_free(&sweep.state);
    points_free(&sweep.points);
    reruns_free(&sweep.reruns);
    grid_free(&sweep.grid);
    study_free(&sweep.study);
    return status;
}

static const struct option_row options[] = {
    {.name = "vary",
     .value = "KEY=VALUES",
     .help = "A,B,C or FROM..TO:COUNT or FROM..TO:COUNTlog; 2x is twice the GPU's own",
     .can_repeat = true},
    {.name = "sensitivity", .help = "make each main parameter 25% better in turn, and rank the gains"},
    {.name = "model", .help = "predict by formula, from traces or from what else 'warpclock model' takes"},
    STUDY_OPTIONS,
    {.name = "json", .help = "print JSON"},
    {.name = "csv", .help = "print CSV, a row for each launch and point"},
    {.name = "html", .value = "FILE", .help = "also write curves or heat maps, as one page"},
    {.name = "state", .value = "DIR", .help = "keep finished points there, for later sweeps too"},
    {.name = "slurm", .help = "run the points as a Slurm job array, and wait for it"},
    {.name = "tasks", .value = "N", .help = "the most tasks in that array (100)"},
    {.name = "sbatch", .value = "OPTION", .help = "passed on, as in --sbatch=--partition=short", .can_repeat = true},
    {.name = "part", .value = "I/N", .help = "only simulate every Nth point from I on, into --state"},
    {.name = "traces",
     .value = "PREFIX",
     .help = "with --part: take PREFIX-N.wct for the Nth source and GPU, as --slurm does"},
    {0},
};

const struct command sweep_command = {
    .name = "sweep",
    .summary = "try many changes to a GPU, or rank what would help",
    .usage = "(T.wct... | SCRIPT.py | FILE.cu...) --arch ARCH (--vary KEY=VALUES... | --sensitivity) [OPTIONS]",
    .description =
        "Simulates every combination of the traces, GPUs and values, on all cores. If it is stopped, the same\n"
        "command goes on where it was. For example:\n\n"
        "  warpclock sweep T.wct --arch h100 --vary l2.size=10MiB,50MiB --vary dram.bandwidth=1TB/s..4TB/s:7\n",
    .syntax = {options, .min_operands = 1, .max_operands = ANY_NUMBER, .takes_program = true,
               .forwards = &nvcc_forwarding},
    .run = run,
};
