#include "cli/report_files.h"

#include "cli/html/html.h"
#include "cli/output/files.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/groups.h"
#include "cli/report/timeline.h"
#include "cli/sweep/points.h"

#include <string.h>

/* Over this, the analytic model draws the miss-ratio curve, which takes a prediction for each size. */
enum { MAX_REPLAYED_CURVE_INSTRUCTIONS = 20000000 };

static bool check_path(const struct arguments *arguments, const char *option, struct error *error)
{
    const char *path = option_value(arguments, option), *names;
    bool is_apart = true;
    for (size_t i = 0; is_apart && i < arguments->operands.count; i++)
        is_apart = check_apart(option, path, arguments->operands.items[i], error);
    for (size_t at = 0; is_apart && (names = option_next(arguments, "arch", &at));) {
        char *copy = allocated(strdup(names)), *rest = copy;
        for (const char *name; is_apart && (name = strsep(&rest, ","));)
            is_apart = check_apart(option, path, name, error);
        free(copy);
    }
    return is_apart;
}

enum status report_files_begin(const struct arguments *arguments, struct study *study, struct report_files *files,
                               struct error *error)
{
    const char *html = option_value(arguments, "html"), *timeline = option_value(arguments, "timeline");
    if (!check_path(arguments, "html", error) || !check_path(arguments, "timeline", error) ||
        !check_apart("timeline", timeline, html, error))
        return STATUS_WRONG_USAGE;
    study->batch.observes.blocks = timeline != NULL;
    return status_of((!html || new_file_begin(&files->html, html, error)) &&
                     (!timeline || new_file_begin(&files->timeline, timeline, error)));
}

static void predict_l2_sizes(const struct prediction *actual, const struct study *study, struct points *sizes)
{
    uint64_t instructions = 0;
    for (size_t i = 0; i < actual->result.kernels.count; i++)
        instructions += actual->result.kernels.items[i].warp_instructions;
    struct batch_options options = study->batch;
    options.observes = (struct observations){0};
    options.is_modelled |= instructions > MAX_REPLAYED_CURVE_INSTRUCTIONS;
    points_add_l2_sizes(sizes, actual);
    batch_run(&options, sizes->predictions.items, sizes->predictions.count);
}

static void write_page(struct report report, const struct study *study, FILE *page)
{
    struct points sizes = {0};
    if (report.kind == REPORT_GPUS && !study->is_of_operators)
        predict_l2_sizes(first_result(&report), study, &sizes);
    struct report curve = {.predictions = sizes.predictions.items, .count = sizes.predictions.count};
    report.l2_sweep = curve.count && !batch_was_interrupted() ? &curve : NULL;
    write_html_report(&report, page);
    points_free(&sizes);
}

bool report_deliver(struct report report, const struct study *study, struct report_files *files, struct error *error)
{
    report.asks_for_lines = study->asks_for_lines;
    report.is_breakdown = study->breakdown >= 0;
    report.breakdown = report.is_breakdown ? (enum breakdown_kind)study->breakdown : BY_OPERATOR;
    if (!report_check(&report, study->format, error))
        return false;
    if (files->html.stream)
        write_page(report, study, files->html.stream);
    if (files->timeline.stream)
        write_timeline(&report, files->timeline.stream);
    if (!new_file_close(&files->html, error) || !new_file_close(&files->timeline, error) ||
        !new_file_commit(&files->html, error) || !new_file_commit(&files->timeline, error))
        return false;
    report_print(&report, study->format);
    if (study->batch.observes.issues)
        print_pipelines(&report, study->batch.observes.first_issue_cycle);
    return check_caveats(&report, study->is_strict, error);
}

void report_files_free(struct report_files *files)
{
    new_file_free(&files->html);
    new_file_free(&files->timeline);
}

/* A large profile on every card would otherwise take hundreds of megabytes. */
static void keep_totals_only(void *context, struct prediction *prediction)
{
    (void)context;
    prediction->totals = allocated(malloc(sizeof *prediction->totals));
    *prediction->totals = group_all(&prediction->result);
    result_free(&(struct result){.kernels = prediction->result.kernels});
    memset(&prediction->result.kernels, 0, sizeof prediction->result.kernels);
}

enum status study_and_report(const struct arguments *arguments, struct study *study, enum report_kind kind,
                             struct error *error)
{
    struct report_files files = {0};
    enum status status = study_read_options(arguments, study, error);
    if (status == STATUS_DONE && kind == REPORT_DIFF && study->count != 2)
        status = wrong_usage(error, "give two traces and one GPU, one trace and two GPUs, as in --arch a100,h100, or "
                                    "one of each and a change, as in --set l2.size=0.5x");
    if (status == STATUS_DONE)
        status = report_files_begin(arguments, study, &files, error);
    if (status == STATUS_DONE)
        status = study_load_inputs(arguments, study, error);
    if (status == STATUS_DONE) {
        struct report report = {kind, study->predictions, study->count,
                                .wants_details = option_is_given(arguments, "details")};
        if (study->count > MAX_GPU_COLUMNS && study->format == FORMAT_TABLE && !report.wants_details &&
            !files.html.stream && !files.timeline.stream && study->is_of_operators)
            study->batch.finished = keep_totals_only;
        batch_run(&study->batch, study->predictions, study->count);
        status = status_of(report_deliver(report, study, &files, error));
    }
    report_files_free(&files);
    study_free(study);
    return status;
}
