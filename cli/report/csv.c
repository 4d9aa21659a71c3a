/* One CSV row for each launch on each GPU. docs/cli.md describes the columns. */
#include "cli/output/csv.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/parts.h"
#include "cli/report/sweep.h"
#include "common/names.h"
#include "common/text.h"

#include <math.h>

static void write_headings(struct csv_row *row, const struct report *report)
{
    csv_headings(row, "arch,set,name,demangled_name,method,time_us,cycles,warp_instructions,limiter,measured_us,"
                      "clock_mhz,start_us,operation,stream,range,note,energy_j,power_w");
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        csv_text(row, counter_rows[counter].name);
    csv_headings(row, "input,trust");
    for (size_t i = 0; i < report->varied_count; i++)
        csv_text(row, report->varied[i].parameter->key);
    if (report->kind == REPORT_SENSITIVITY)
        csv_headings(row, "part,time_saved_percent");
    csv_headings(row,
                 "limiter_key,device,coverage,total,fits,peak_memory_bytes,torch_operator,module,backward,operator");
    csv_end_row(row);
}

static void write_note(struct csv_row *row, const char *reason, const char *incomplete_reason)
{
    char *note = allocated(text_format("%s%s%s%s", reason ? reason : "", reason && incomplete_reason ? "; " : "",
                                       incomplete_reason ? "incomplete trace: " : "",
                                       incomplete_reason ? incomplete_reason : ""));
    csv_text(row, note);
    free(note);
}

static void write_kernel(struct csv_row *row, const struct prediction *prediction, const struct kernel_result *kernel)
{
    /* Adding NAN empties a field. */
    double unknown = prediction->failure || kernel_is_untraced(kernel) ? NAN : 0;
    double unplaced = prediction->failure ? NAN : 0;
    char *demangled = allocated(name_demangled(kernel->name));
    csv_text(row, prediction->card->arch.name);
    csv_text(row, describe_changes(prediction->card).text);
    csv_text(row, kernel->name);
    csv_text(row, demangled);
    csv_text(row, kernel->method);
    csv_number(row, kernel->time_us + unknown);
    csv_number(row, (double)kernel->cycles + unknown);
    csv_number(row, (double)kernel->warp_instructions + unknown);
    csv_text(row, isnan(unknown) || kernel_is_scaled(kernel) ? NULL : limiter_rows[kernel->limiter].name);
    csv_number(row, kernel->measured_us > 0 ? kernel->measured_us : NAN);
    csv_number(row, kernel->clock_mhz + unknown);
    csv_number(row, kernel->start_us + unplaced);
    csv_number(row, kernel->operation + unplaced);
    csv_number(row, kernel->stream + unplaced);
    csv_text(row, kernel->range);
    write_note(row, prediction->failure ? prediction->failure : untraced_reason_of(prediction, kernel),
               incomplete_reason_of(prediction));
    csv_number(row, kernel->energy_j + unknown);
    csv_number(row, kernel_watts(kernel) + unknown);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        csv_number(row, kernel_has_counter(kernel, counter) ? kernel->counters[counter] + unknown : NAN);
    free(demangled);
}

/* A quantity is a plain number of bytes, hertz or cycles, for plotting. */
static void write_row(struct csv_row *row, const struct report *report, const struct prediction *prediction,
                      const struct kernel_result *kernel)
{
    write_kernel(row, prediction, kernel);
    csv_text(row, prediction->input->name);
    csv_text(row, trust_in(prediction->card));
    for (size_t i = 0; i < report->varied_count; i++) {
        const struct arch *arch = &prediction->card->arch;
        const struct parameter *key = report->varied[i].parameter;
        if (parameter_is_quantity(key))
            csv_number(row, parameter_number(key, arch));
        else
            csv_text(row, parameter_format(key, arch).text);
    }
    if (report->kind == REPORT_SENSITIVITY) {
        csv_text(row, prediction->nudged_part);
        csv_number(row, time_saved_percent(prediction));
    }
    static const char *const fits[] = {[FIT_UNKNOWN] = NULL, [FIT_YES] = "true", [FIT_NO] = "false"};
    const struct result *result = &prediction->result;
    csv_text(row, kernel->limiter_key);
    csv_number(row, prediction->failure ? NAN : (double)kernel->device);
    csv_number(row, prediction->failure ? 0 : result_coverage(result));
    csv_text(row, prediction->failure ? NULL : total_is_whole(result) ? "whole" : total_mark(result));
    csv_text(row, fits[fit_of(prediction)]);
    csv_number(row, result_peak_memory_bytes(result, &prediction->card->arch));
    csv_text(row, kernel->operator_name);
    csv_text(row, kernel->module);
    csv_text(row, !kernel->operator_name && !kernel->module ? NULL : kernel->is_backward ? "true" : "false");
    csv_text(row, kernel->op.text);
    csv_end_row(row);
}

void print_csv_report(const struct report *report)
{
    struct csv_row row = {.stream = stdout};
    write_headings(&row, report);
    for (size_t i = 0; i < report->count; i++) {
        const struct prediction *prediction = &report->predictions[i];
        if (!prediction->failure && *describe_caveats(prediction).text && report->count <= MAX_GPU_COLUMNS)
            print_message("on %s, %s", prediction->card->arch.name, describe_caveats(prediction).text);
        if (prediction->failure)
            write_row(&row, report, prediction, &(struct kernel_result){.name = "", .method = "failed"});
        else if (!prediction->result.kernels.count && fit_of(prediction) == FIT_NO) /* it ran out before any launch */
            write_row(&row, report, prediction, &(struct kernel_result){.name = "", .method = "untraced"});
        for (size_t k = 0; k < prediction->result.kernels.count; k++)
            write_row(&row, report, prediction, &prediction->result.kernels.items[k]);
    }
}
