/* Several GPUs side by side. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/breakdown.h"
#include "cli/report/caveats.h"
#include "cli/report/groups.h"
#include "cli/report/operator.h"
#include "cli/report/parts.h"
#include "common/text.h"

enum { MAX_KERNEL_ROWS = 20 };

static struct group totals_of(const struct prediction *prediction)
{
    return prediction->totals ? *prediction->totals : group_all(&prediction->result);
}

static bool is_of_operators(const struct prediction *prediction)
{
    return prediction->input->operators || result_is_of_operators(&prediction->result);
}

/* "measured 12 us, error +1.2%; 3 untraced", or "". */
static struct value_text remarks_on(const struct prediction *prediction)
{
    struct group all = totals_of(prediction);
    const struct result *result = &prediction->result;
    struct value_text remarks = describe_caveats(prediction);
    if (result->device_count > 1)
        text_append(remarks.text, sizeof remarks.text, "%son %u GPUs", *remarks.text ? "; " : "", result->device_count);
    if (result->profiler_steps > 1)
        text_append(remarks.text, sizeof remarks.text, "%s%u steps of %s", *remarks.text ? "; " : "",
                    result->profiler_steps, format_time(result->time_us / result->profiler_steps).text);
    if (*group_error(&all).text && measures_same_gpu(prediction))
        text_append(remarks.text, sizeof remarks.text, "%smeasured %s, error %s", *remarks.text ? "; " : "",
                    format_time(all.measured_us).text, group_error(&all).text);
    if (all.untraced_launches)
        text_append(remarks.text, sizeof remarks.text, "%s%zu untraced", *remarks.text ? "; " : "",
                    all.untraced_launches);
    if (prediction->result.is_launch_bound && all.launches > 1)
        text_append(remarks.text, sizeof remarks.text, "%slaunch-bound", *remarks.text ? "; " : "");
    return remarks;
}

/* That of an operator or a profile is the same on every card. */
static bool shows_peak(const struct prediction *prediction)
{
    return prediction->trace && fit_of(prediction) != FIT_NO &&
           result_peak_memory_bytes(&prediction->result, &prediction->card->arch) > 0;
}

static bool has_peaks(const struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (shows_peak(&report->predictions[i]))
            return true;
    return false;
}

static void add_gpu_row(struct table *table, const struct prediction *prediction, const struct prediction *reference)
{
    const struct result *result = &prediction->result;
    table_cell(table, "%s", prediction->card->arch.name);
    if (prediction->failure) {
        table_cell(table, result->was_interrupted ? "interrupted" : "cannot run");
        table_end_row(table);
        return;
    }
    struct group all = totals_of(prediction);
    bool fits = fit_of(prediction) != FIT_NO;
    table_cell(table, "%s", fits ? format_total(prediction).text : "does not fit");
    if (result->time_us > 0 && fits) {
        table_cell(table, is_ranked(prediction) ? "%.2fx" : "-",
                   reference ? reference->result.time_us / result->time_us : 0);
        table_cell(table, "%s", format_time(result->wall_us).text);
        table_cell(table, "%s%s", card_energy_is_measured(prediction->card) ? "" : "~",
                   format_energy(result->energy_j).text);
        table_cell(table, "%s", format_activity(&all, is_of_operators(prediction)).text);
        table_cell(table, "%s", format_dram_rate(&all, result->time_us).text);
        table_cell(table, "%s", group_limiter_name(&all));
    } else {
        table_cells(table, "|||||");
    }
    table_cell(table, "%s", shows_peak(prediction) ? format_bytes(result->peak_memory_bytes).text : "");
    table_cell(table, "%s", trust_in(prediction->card));
    struct value_text changes = describe_changes(prediction->card), remarks = remarks_on(prediction);
    table_cell(table, "%s%s%s", changes.text, *changes.text && *remarks.text ? "; " : "", remarks.text);
}

static void add_kernel_cells(struct table *table, const struct group *group)
{
    if (!group || group->untraced_launches == group->launches) {
        table_cells(table, group ? "untraced|" : "-|");
        return;
    }
    table_cell(table, "%s", format_time(group->time_us).text);
    table_cell(table, "%s", group_limiter_name(group));
}

static void print_by_kernel(const struct report *report, const struct group_list *lists, const struct group_list *rows)
{
    char alignment[2 * MAX_GPU_COLUMNS + 2] = "l";
    struct table table = {.alignment = alignment};
    table_cell(&table, "Kernel");
    for (size_t i = 0; i < report->count; i++) {
        text_append(alignment, sizeof alignment, "rl");
        table_cell(&table, "%s", report->predictions[i].card->arch.name);
        table_cells(&table, "");
    }
    for (size_t row = 0; row < rows->groups.count && row < MAX_KERNEL_ROWS; row++) {
        char *name = shown_name(rows->groups.items[row].key, SHOWN_NAME_BYTES);
        table_cell(&table, "%s", name);
        free(name);
        for (size_t i = 0; i < report->count; i++)
            add_kernel_cells(&table, group_named(&lists[i], rows->groups.items[row].key));
    }
    if (rows->groups.count > MAX_KERNEL_ROWS)
        table_cell(&table, "and %zu more, which --csv lists", rows->groups.count - MAX_KERNEL_ROWS);
    putchar('\n');
    table_print(&table, stdout);
}

static void print_kernels_if_several(const struct report *report)
{
    struct group_list lists[MAX_GPU_COLUMNS] = {0};
    for (size_t i = 0; i < report->count; i++)
        lists[i] = group_by_name(&report->predictions[i].result);
    const struct group_list *rows = &lists[first_result(report) - report->predictions];
    if (rows->groups.count > 1)
        print_by_kernel(report, lists, rows);
    for (size_t i = 0; i < report->count; i++)
        group_list_free(&lists[i]);
}

/* PyTorch picks other kernels on each card, so its operators are what can be compared. */
static bool has_operators(const struct report *report)
{
    for (size_t i = 0; i < report->count; i++)
        if (result_has_marks(&report->predictions[i].result, BY_OPERATOR))
            return true;
    return false;
}

void print_comparison(const struct report *report)
{
    struct table table = {.alignment = "lrrrrrrlrll"};
    table_cells(&table, "GPU|GPU time|Speed|Wall clock|Energy");
    table_cells(&table, is_of_operators(first_result(report)) ? "TFLOP/s" : "Occupancy");
    table_cells(&table, has_peaks(report) ? "DRAM GB/s|Limiter|Memory|Trust|" : "DRAM GB/s|Limiter||Trust|");
    for (size_t i = 0; i < report->count; i++)
        add_gpu_row(&table, &report->predictions[i], first_ranked(report->predictions, report->count));
    table_print(&table, stdout);
    puts("\nTrust says what a GPU's times were checked against. An energy with ~ is estimated from published figures.");
    if (report->is_breakdown)
        print_whole_breakdown(report);
    else if (has_operators(report))
        print_breakdowns(report->predictions, report->count);
    else if (report->count <= MAX_GPU_COLUMNS)
        print_kernels_if_several(report);
    const char *gap = "\n";
    for (size_t i = 0; i < report->count; i++)
        if (report->predictions[i].failure) {
            print_text("%sNot on %s: %s\n", gap, report->predictions[i].card->arch.name,
                       report->predictions[i].failure);
            gap = "";
        }
}
