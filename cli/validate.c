/* warpclock validate: predicts kernels whose time was measured on real cards, and reports the error. */
#include "cli/cards.h"
#include "cli/data_folders.h"
#include "cli/html/html.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "cli/validate/model.h"
#include "cli/validate/report.h"
#include "common/new_file.h"
#include "common/text.h"
#include "validate/public.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct validation {
    const struct arguments *arguments;
    enum output_format format;
    bool is_public;
    double ceiling_percent;
    regex_t labels;
    struct case_choice choice;
    struct predict_options prediction;
    char measurements[PATH_MAX], corpus[PATH_MAX];
    struct card_list cards;
    struct case_list list;
    struct summary summary;
    struct curve_list curves;
    struct new_file html;
};

static void report_progress(double done)
{
    progress_update("Simulating", done);
}

static bool read_options(struct validation *validation, struct error *error)
{
    const struct arguments *arguments = validation->arguments;
    uint64_t threads;
    if (!option_format(arguments, &validation->format, error) || !option_threads(arguments, &threads, error) ||
        !option_number(arguments, "max-error", 0, INFINITY, &validation->ceiling_percent, error))
        return false;
    if (option_is_given(arguments, "energy") &&
        (option_is_given(arguments, "launches") || option_is_given(arguments, "public")))
        return fail(error, "--energy compares whole cases of our own; leave out --launches and --public");
    validation->prediction.threads = threads;
    validation->prediction.is_fast = option_is_given(arguments, "fast");
    validation->is_public = option_is_given(arguments, "public");
    validation->choice.suite = option_value(arguments, "suite");
    const char *pattern = option_value(arguments, "case");
    if (pattern && regcomp(&validation->labels, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return fail(error, "--case '%s' is not a regular expression; see 'man 7 regex'", pattern);
    validation->choice.labels = pattern ? &validation->labels : NULL;
    return true;
}

static bool check_folder(const char *option, const char *path, struct error *error)
{
    struct stat status;
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           fail(error, "%s is not a folder; give --%s one that exists", path, option);
}

static bool find_measurements(struct validation *validation, struct error *error)
{
    const char *folder = option_value(validation->arguments, "measurements"), *data = getenv("WARPCLOCK_DATA");
    if (folder)
        text_append(validation->measurements, PATH_MAX, "%s", folder);
    else if (validation->is_public && data && *data)
        text_append(validation->measurements, PATH_MAX, "%s/measurements/kernels", data);
    else if (validation->is_public)
        return fail(error,
                    "the public timings are not bundled; name their folder with --measurements or WARPCLOCK_DATA");
    else if (!find_data_folder("validate/measurements", validation->measurements))
        return fail(error, "the bundled measurements are not beside the program; name them with --measurements");
    return check_folder("measurements", validation->measurements, error);
}

static bool find_traces(struct validation *validation, struct error *error)
{
    const char *folder;
    for (size_t at = 0; (folder = option_next(validation->arguments, "traces", &at));) {
        if (!check_folder("traces", folder, error))
            return false;
        if (!array_push(&validation->prediction.trace_folders, folder))
            return fail_out_of_memory(error);
    }
    return !find_data_folder("traces/corpus", validation->corpus) ||
           array_push(&validation->prediction.trace_folders, validation->corpus) || fail_out_of_memory(error);
}

static enum status choose_cards(struct validation *validation, struct error *error)
{
    if (option_is_given(validation->arguments, "arch"))
        return load_arch_option(validation->arguments, &validation->cards, error);
    char names[PATH_MAX] = "all";
    if (!validation->is_public && !measured_cards(validation->measurements, names, sizeof names, error))
        return STATUS_FAILED;
    return load_cards(names, validation->arguments, &validation->cards, error);
}

static bool predict(struct validation *validation, struct error *error)
{
    struct case_list *list = &validation->list;
    for (size_t i = 0; i < validation->cards.cards.count; i++)
        if (!(validation->is_public ? public_load : cases_load)(
                validation->measurements, &validation->cards.cards.items[i].arch, &validation->choice, list, error))
            return false;
    if (option_is_given(validation->arguments, "energy"))
        cases_keep_looped(list);
    if (list->cases.count == 0)
        return fail(error, "no case in %s matches; leave out --arch, --suite or --case to see them all",
                    validation->measurements);
    return (validation->is_public ? public_predict : cases_predict)(list, &validation->prediction, error);
}

static size_t count_outcome(const struct case_list *list, enum case_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < list->cases.count; i++)
        count += list->cases.items[i].outcome == outcome;
    return count;
}

/* No case leaves the statistics in silence. */
static void report_omissions(const struct case_list *list)
{
    size_t untraced = count_outcome(list, CASE_NO_TRACE), unlike = count_outcome(list, CASE_OTHER_KERNELS);
    if (untraced)
        print_message("skipped %zu of %zu cases that have no trace here; docs/validation.md says how to make them",
                      untraced, list->cases.count);
    if (unlike)
        print_message("skipped %zu of %zu cases whose card ran other kernels than the trace holds; --json names them",
                      unlike, list->cases.count);
    FOR_EACH (one, &list->cases) {
        if (one->outcome == CASE_FAILED)
            print_message("%s on %s: %s", one->label, one->arch->name, one->failure ? one->failure : "out of memory");
    }
}

static bool check_ceiling(const struct validation *validation, struct error *error)
{
    FOR_EACH (row, &validation->summary.rows) {
        if (row->quantity == QUANTITY_TIME && row->mape_percent > validation->ceiling_percent)
            return fail(error, "the MAPE of %s on %s is %.2f%%, above the ceiling of %g%%; start with %s", row->suite,
                        summary_subject(row), row->mape_percent, validation->ceiling_percent, row->worst_case);
    }
    return true;
}

static bool report(struct validation *validation, struct error *error)
{
    static void (*const printers[])(const struct validation_report *) = {[FORMAT_TABLE] = validation_print_table,
                                                                         [FORMAT_JSON] = validation_print_json,
                                                                         [FORMAT_CSV] = validation_print_csv};
    const struct case_list *list = &validation->list;
    if (count_outcome(list, CASE_NO_TRACE) == list->cases.count)
        return fail(
            error,
            "no chosen case has a trace; make them as docs/validation.md says, and give their folder to --traces");
    struct validation_report shown = {list,
                                      &validation->summary,
                                      option_is_given(validation->arguments, "launches"),
                                      option_is_given(validation->arguments, "counters"),
                                      option_is_given(validation->arguments, "energy"),
                                      &validation->curves};
    if (validation->html.stream)
        write_html_validation(&shown, validation->html.stream);
    if (!new_file_commit(&validation->html, error))
        return false;
    printers[validation->format](&shown);
    fflush(stdout);
    report_omissions(list);
    return count_outcome(list, CASE_FAILED) == 0 && count_outcome(list, CASE_PREDICTED) > 0 &&
           check_ceiling(validation, error);
}

static enum status validate(struct validation *validation, struct error *error)
{
    if (!read_options(validation, error))
        return STATUS_WRONG_USAGE;
    const char *html = option_value(validation->arguments, "html");
    if (!find_measurements(validation, error) || !find_traces(validation, error) ||
        (html && !new_file_begin(&validation->html, html, error)))
        return STATUS_FAILED;
    enum status status = choose_cards(validation, error);
    if (status != STATUS_DONE)
        return status;
    bool is_predicted = predict(validation, error) && summarize(&validation->list, &validation->summary, error) &&
                        curves_find(&validation->list, &validation->curves, error);
    progress_clear();
    return status_of(is_predicted && report(validation, error));
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    if (option_is_given(arguments, "model") || option_is_given(arguments, "no-refit"))
        return validate_model(arguments, error);
    struct validation validation = {
        .arguments = arguments, .ceiling_percent = INFINITY, .prediction.report_progress = report_progress};
    enum status status = validate(&validation, error);
    if (validation.choice.labels)
        regfree(&validation.labels);
    array_free(&validation.prediction.trace_folders);
    array_free(&validation.summary.rows);
    curves_free(&validation.curves);
    new_file_free(&validation.html);
    cases_free(&validation.list);
    card_list_free(&validation.cards);
    return status;
}

static const struct option_row options[] = {
    {"arch", "ARCH", "measured GPUs, separated by commas; by default all of them", .can_repeat = true},
    {.name = "public", .help = "use published timings of older cards, from WARPCLOCK_DATA or --measurements"},
    {.name = "model", .help = "check the analytic model instead: operators, with each GPU left out, and whole steps"},
    {.name = "no-refit", .help = "with --model, skip the errors with each GPU left out"},
    {.name = "suite", .value = "NAME", .help = "only this suite: plain, library, steps, ..."},
    {.name = "case", .value = "REGEX", .help = "only the cases that match, as the table names them"},
    {"traces", "DIR", "look for SUITE/CASE.wct here before the bundled traces", .can_repeat = true},
    {.name = "measurements", .value = "DIR", .help = "a folder of CARD/SUITE.times.csv, or of public tables"},
    SET_OPTION,
    CLOCK_OPTION,
    {.name = "launches", .help = "compare each launch of a case too"},
    {.name = "counters", .help = "compare every measured counter too"},
    {.name = "energy", .help = "compare energies, for the cases whose power was measured"},
    {.name = "max-error", .value = "PERCENT", .help = "fail if the MAPE of a suite's times is higher"},
    {.name = "fast", .help = "predict as sim --fast does, and compare that with full replay too"},
    {.name = "threads", .value = "N", .help = "cases at a time; by default one for each core"},
    {.name = "json", .help = "print JSON"},
    {.name = "csv", .help = "print CSV, a row for each case and GPU"},
    {.name = "html", .value = "FILE", .help = "also plot predicted against measured, as one page"},
    {0},
};

const struct command validate_command = {
    .name = "validate",
    .summary = "compare predictions with measurements of real GPUs",
    .usage = "[OPTIONS]",
    .description =
        "Simulates the traces of measured kernels and prints predicted beside measured. Then come the mean\n"
        "absolute percentage error (MAPE), its 90th percentile and the worst, for each GPU and suite. It needs\n"
        "no GPU.\n",
    .syntax = {.options = options},
    .run = run,
};
