#include "cli/validate/model.h"

#include "cli/data_folders.h"
#include "cli/output/csv.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/units.h"
#include "validate/model/left_out.h"
#include "validate/model/steps.h"

#include <math.h>
#include <string.h>

/* The samples of one operator, card, source and type; or with `is_total`, of one operator. */
struct error_row {
    const struct shape *first;
    bool is_total;
    struct sample_errors errors;
};

struct check {
    struct sample_set set;
    struct checked_steps steps;
    ARRAY(struct error_row) rows;
};

static bool predict_left_out(const char *data_folder, struct sample_set *set, struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/fit/left-out.csv", data_folder);
    bool is_stale, ok = left_out_predict(path, set, &is_stale, error);
    if (ok && is_stale)
        print_message("skipped leaving out each GPU: %s was made for other constants; run 'make fit-left-out'", path);
    return ok;
}

static bool load(const struct arguments *arguments, struct check *check, struct error *error)
{
    char own[PATH_MAX], public[PATH_MAX] = "";
    const char *given = option_value(arguments, "measurements"), *data = getenv("WARPCLOCK_DATA");
    if (!find_data_folder("validate/model/data", own))
        return fail(error, "the bundled measurements are not beside the program; install it again");
    if (given || (data && *data))
        text_append(public, sizeof public, given ? "%s" : "%s/measurements/ops", given ? given : data);
    else
        print_message(
            "skipped the public timings of other cards; name their folder with --measurements or WARPCLOCK_DATA");
    if ((*public && !samples_load(public, &check->set, error)) || !samples_load(own, &check->set, error))
        return false;
    if (!samples_predict(&check->set, &fitted_constants, error) ||
        (!option_is_given(arguments, "no-refit") && !predict_left_out(own, &check->set, error)))
        return false;
    text_append(own, sizeof own, "/steps");
    return steps_check(own, &check->steps, error);
}

static void sum_up(struct check *check)
{
    const struct sample *samples = check->set.samples.items;
    struct sample_errors total = {0};
    for (size_t first = 0, end; first < check->set.samples.count; first = end) {
        struct sample_errors group = {0};
        end = samples_group_end(&check->set, first);
        for (size_t i = first; i < end; i++) {
            sample_errors_add(&group, &samples[i]);
            sample_errors_add(&total, &samples[i]);
        }
        if (group.count)
            push_or_exit(&check->rows, (struct error_row){&samples[first].shape, false, sample_errors_mean(group)});
        if (end < check->set.samples.count && samples[end].shape.op.kind == samples[first].shape.op.kind)
            continue;
        if (total.count > group.count)
            push_or_exit(&check->rows, (struct error_row){&samples[first].shape, true, sample_errors_mean(total)});
        total = (struct sample_errors){0};
    }
}

static double step_error_percent(const struct checked_step *step)
{
    return 100 * (step->predicted_us / step->measured_us - 1);
}

static void print_tables(const struct check *check)
{
    struct table table = {.alignment = "lllllrrrrrr"};
    table_cells(&table, "Operator|GPU|Type|Source|Timing|Overhead|Shapes|MAPE|Left out|Roofline|Bias");
    FOR_EACH (row, &check->rows) {
        const struct op *op = &row->first->op;
        table_cell(&table, "%s", op_names[op->kind]);
        if (row->is_total) {
            table_cells(&table, "all||||");
        } else {
            table_cell(&table, "%s", row->first->gpu);
            table_cell(&table, "%s", type_names[op->dtype]);
            table_cell(&table, "%s", row->first->source);
            table_cell(&table, "%s", timing_names[op->timing]);
            table_cell(&table, "%.1f us", row->errors.overhead_us);
        }
        table_cell(&table, "%zu", row->errors.count);
        table_cell(&table, "%.1f%%", row->errors.fitted);
        table_cell(&table, isnan(row->errors.left_out) ? "-" : "%.1f%%", row->errors.left_out);
        table_cell(&table, "%.1f%%", row->errors.roofline);
        table_cell(&table, "%+.1f%%", row->errors.bias);
    }
    table_print(&table, stdout);
    printf(
        "\nLeft out: the MAPE with constants fitted again without that GPU. Overhead: the mean that the timing method\n"
        "adds to a prediction. Products count from %d us on.\n\n",
        LEAST_JUDGED_GEMM_US);
    table = (struct table){.alignment = "llrrrl"};
    table_cells(&table, "Step, from a CPU's profile|GPU|Predicted|Measured|Error|");
    FOR_EACH (step, &check->steps.steps) {
        table_cell(&table, "%s", step->name);
        table_cell(&table, "%s", step->gpu);
        table_cell(&table, "%s", format_time(step->predicted_us).text);
        table_cell(&table, "%s", format_time(step->measured_us).text);
        table_cell(&table, "%+.1f%%", step_error_percent(step));
        table_cells(&table, step->was_fitted ? "fitted" : "held out");
    }
    table_print(&table, stdout);
}

static void write_row(struct json *json, const struct error_row *row)
{
    const struct op *op = &row->first->op;
    json_begin_object(json, NULL);
    json_text(json, "op", op_names[op->kind]);
    json_text(json, "gpu", row->is_total ? "all" : row->first->gpu);
    json_text(json, "dtype", row->is_total ? NULL : type_names[op->dtype]);
    json_text(json, "source", row->is_total ? NULL : row->first->source);
    json_text(json, "timing", row->is_total ? NULL : timing_names[op->timing]);
    json_number(json, "overhead_us", row->errors.overhead_us);
    json_count(json, "shapes", row->errors.count);
    json_number(json, "mape_percent", row->errors.fitted);
    json_number(json, "left_out_mape_percent", row->errors.left_out);
    json_number(json, "roofline_mape_percent", row->errors.roofline);
    json_number(json, "bias_percent", row->errors.bias);
    json_end_object(json);
}

static void print_json(const struct check *check)
{
    struct json *json = json_begin(stdout);
    json_count(json, "schema", 1);
    json_begin_array(json, "operators");
    for (size_t i = 0; i < check->rows.count; i++)
        write_row(json, &check->rows.items[i]);
    json_end_array(json);
    json_begin_array(json, "steps");
    FOR_EACH (step, &check->steps.steps) {
        json_begin_object(json, NULL);
        json_text(json, "name", step->name);
        json_text(json, "gpu", step->gpu);
        json_flag(json, "fitted", step->was_fitted);
        json_number(json, "predicted_us", step->predicted_us);
        json_number(json, "measured_us", step->measured_us);
        json_number(json, "error_percent", step_error_percent(step));
        json_end_object(json);
    }
    json_end_array(json);
    json_end(json);
}

static void print_csv(const struct check *check)
{
    struct csv_row row = {.stream = stdout};
    csv_headings(&row, "source,gpu,operator,measured_us,predicted_us,left_out_us,roofline_us,overhead_us");
    csv_end_row(&row);
    FOR_EACH (sample, &check->set.samples) {
        const double times_us[] = {sample->shape.measured_us, sample->predicted_us, sample->left_out_us,
                                   sample->roofline_us, sample->overhead_us};
        csv_text(&row, sample->shape.source);
        csv_text(&row, sample->shape.gpu);
        csv_text(&row, op_describe(&sample->shape.op).text);
        for (size_t i = 0; i < COUNT_OF(times_us); i++)
            csv_number(&row, times_us[i]);
        csv_end_row(&row);
    }
}

static bool print_errors(struct check *check, enum output_format format, double ceiling_percent, struct error *error)
{
    sum_up(check);
    (format == FORMAT_JSON ? print_json : format == FORMAT_CSV ? print_csv : print_tables)(check);
    FOR_EACH (row, &check->rows)
        if (row->is_total && row->errors.fitted > ceiling_percent)
            return fail(error, "the MAPE of %s is %.1f%%, above the ceiling of %g%%", op_names[row->first->op.kind],
                        row->errors.fitted, ceiling_percent);
    return true;
}

enum status validate_model(const struct arguments *arguments, struct error *error)
{
    static const char taken[] = " model no-refit measurements max-error json csv ";
    for (size_t i = 0; i < arguments->options.count; i++) {
        char word[64] = "";
        text_append(word, sizeof word, " %s ", arguments->options.items[i].name);
        if (!strstr(taken, word))
            return wrong_usage(error, "--%s is for the simulator's cases; leave it out with --model",
                               arguments->options.items[i].name);
    }
    enum output_format format;
    double ceiling_percent = INFINITY;
    if (!option_format(arguments, &format, error) ||
        !option_number(arguments, "max-error", 0, INFINITY, &ceiling_percent, error))
        return STATUS_WRONG_USAGE;
    struct check check = {0};
    bool ok = load(arguments, &check, error) && print_errors(&check, format, ceiling_percent, error);
    samples_free(&check.set);
    array_free(&check.steps.steps);
    array_free(&check.rows);
    return status_of(ok);
}
