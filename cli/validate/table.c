/* The validation report for people: the cases, then the errors of counters, then those of times. */
#include "cli/output/table.h"
#include "cli/output/format.h"
#include "cli/output/terminal.h"
#include "cli/validate/report.h"
#include "common/units.h"

#include <math.h>

enum { KERNEL_COLUMNS = 60 };

/* Without --counters, only these are summarized. */
static const bool is_main_counter[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = true,           [COUNTER_ACHIEVED_OCCUPANCY] = true,
    [COUNTER_L1_LOAD_SECTORS] = true,        [COUNTER_L1_HIT_RATE] = true,
    [COUNTER_SHARED_LOAD_WAVEFRONTS] = true, [COUNTER_L2_SM_SECTORS] = true,
    [COUNTER_L2_LINK_SECTORS] = true,        [COUNTER_L2_HIT_RATE] = true,
    [COUNTER_DRAM_READ_BYTES] = true,        [COUNTER_DRAM_WRITE_BYTES] = true,
};

static struct short_text format_counter(double value)
{
    return value < 1000 ? format_plain(round(value * 10) / 10) : format_count(value);
}

static void add_counters(struct table *table, struct launch_span span)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        struct comparison values = compare_counter(span, counter);
        if (isnan(values.measured) || (values.measured == 0 && values.predicted == 0))
            continue;
        table_cells(table, "|");
        table_cell(table, "    %s", counter_rows[counter].name);
        table_cell(table, "%s", format_counter(values.measured).text);
        table_cell(table, "%s", format_counter(values.predicted).text);
        table_cell(table, "%+.1f%%", values.error_percent);
        table_end_row(table);
    }
}

static void add_span(struct table *table, struct launch_span span, bool shows_counters)
{
    struct comparison time = compare_time(span);
    table_cell(table, "%.2f us", time.measured);
    table_cell(table, "%.2f us", time.predicted);
    table_cell(table, "%+.1f%%", time.error_percent);
    table_cell(table, "%+.0f%%", time.baseline_error_percent);
    table_cell(table, "%s", limiter_rows[main_limiter(span)].name);
    if (shows_counters)
        add_counters(table, span);
}

static void add_launches(struct table *table, const struct validation_case *one, bool shows_counters)
{
    for (size_t i = 0; i < one->launches.count; i++) {
        char *name = shown_name(one->launches.items[i].kernel, KERNEL_COLUMNS);
        table_cells(table, "|");
        table_cell(table, "  %zu %s", i, name);
        free(name);
        add_span(table, (struct launch_span){one, i, 1}, shows_counters);
    }
}

static void print_cases(const struct validation_report *report)
{
    struct table table = {.alignment = "lllrrrrl"};
    table_cells(&table, "card|suite|case|measured|predicted|error|roofline|limiter");
    FOR_EACH (one, &report->list->cases) {
        if (one->outcome != CASE_PREDICTED)
            continue;
        table_cell(&table, "%s", one->arch->name);
        table_cell(&table, "%s", one->suite);
        table_cell(&table, "%s", one->label);
        add_span(&table, whole_case(one), report->shows_counters && !report->shows_launches);
        if (report->shows_launches)
            add_launches(&table, one, report->shows_counters);
    }
    table_print(&table, stdout);
}

static void print_energies(const struct validation_report *report)
{
    struct table table = {.alignment = "lllrrrr"};
    table_cells(&table, "card|suite|case|measured|predicted|error|loop");
    FOR_EACH (one, &report->list->cases) {
        if (one->outcome != CASE_PREDICTED)
            continue;
        struct comparison energy = compare_energy(one);
        table_cell(&table, "%s", one->arch->name);
        table_cell(&table, "%s", one->suite);
        table_cell(&table, "%s", one->label);
        table_cell(&table, "%.2f mJ", energy.measured * 1e3);
        table_cell(&table, "%.2f mJ", energy.predicted * 1e3);
        table_cell(&table, "%+.1f%%", energy.error_percent);
        table_cell(&table, "%.0f W", one->loop.watts);
    }
    table_print(&table, stdout);
}

static void print_knees(const struct curve_list *list)
{
    struct table table = {.alignment = "llrrrrrrrr"};
    if (!list->curves.count)
        return;
    table_cells(&table, "card|curve|points|MAPE|foot|predicted|error|shoulder|predicted|error");
    FOR_EACH (curve, &list->curves) {
        table_cell(&table, "%s", curve->arch->name);
        table_cell(&table, "%s", curve->name);
        table_cell(&table, "%zu", curve->points.count);
        table_cell(&table, "%.1f%%", curve->mape_percent);
        for (const struct comparison *knee = curve->knees; knee < curve->knees + KNEE_COUNT; knee++) {
            table_cell(&table, isnan(knee->measured) ? "none" : "%.1f", knee->measured);
            table_cell(&table, isnan(knee->predicted) ? "none" : "%.1f", knee->predicted);
            table_cell(&table, isnan(knee->error_percent) ? "-" : "%+.1f%%", knee->error_percent);
        }
    }
    putchar('\n');
    table_print(&table, stdout);
}

static void add_summary_row(struct table *table, const struct summary_row *row)
{
    table_cell(table, "%s", summary_subject(row));
    table_cell(table, "%s", row->suite);
    if (row->quantity == QUANTITY_SPEEDUP)
        table_cell(table, "speed-up over %s", row->reference->name);
    else if (row->quantity == QUANTITY_ENERGY)
        table_cell(table, "energy");
    else if (row->quantity == QUANTITY_SAMPLING)
        table_cell(table, "--fast against full replay");
    else
        table_cell(table, "%s", row->quantity == QUANTITY_TIME ? "time" : counter_rows[row->counter].name);
    table_cell(table, "%zu", row->case_count);
    table_cell(table, "%.1f%%", row->mape_percent);
    table_cell(table, "%.1f%%", row->p90_percent);
    table_cell(table, "%.1f%%", row->worst_percent);
    table_cell(table, "%s", row->worst_case);
    if (row->quantity == QUANTITY_COUNTER)
        table_end_row(table);
    else if (row->quantity == QUANTITY_SAMPLING)
        table_cell(table, "%.1fx", row->replay_cost_s / row->fast_cost_s);
    else
        table_cell(table, "%.1f%%", row->baseline_mape_percent);
}

static void print_summary(const struct validation_report *report, enum quantity quantity, const char *baseline_heading)
{
    struct table table = {.alignment = "lllrrrrlr"};
    FOR_EACH (row, &report->summary->rows) {
        bool is_hidden = quantity == QUANTITY_COUNTER && !report->shows_counters && !is_main_counter[row->counter];
        if (row->quantity != quantity || is_hidden)
            continue;
        if (table.cells.count == 0) {
            putchar('\n');
            table_cells(&table, "card|suite|quantity|cases|MAPE|90th pct|worst|worst case");
            table_cell(&table, "%s", baseline_heading);
        }
        add_summary_row(&table, row);
    }
    table_print(&table, stdout);
}

void validation_print_table(const struct validation_report *report)
{
    (report->shows_energy ? print_energies : print_cases)(report);
    print_knees(report->curves);
    print_summary(report, QUANTITY_COUNTER, "");
    print_summary(report, QUANTITY_ENERGY, "MAPE at fixed watts");
    print_summary(report, QUANTITY_SAMPLING, "faster by");
    print_summary(report, QUANTITY_SPEEDUP, "MAPE if none");
    print_summary(report, QUANTITY_TIME, "roofline MAPE");
    if (*report->list->cases.items[0].source)
        puts("\nPredictions include the source's timing overhead: 3 us between CUDA events, 10 us on a host clock.\n"
             "Long launches are extrapolated from two excerpts; --json marks them as sampled.");
}
