/* The long form: one launch, with its counters, bounds and stalls. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/explain.h"
#include "cli/report/operator.h"
#include "cli/report/parts.h"
#include "common/text.h"
#include "results/grid.h"

#include <math.h>

enum { BAR_COLUMNS = 20, HEADING_NAME_BYTES = 116, INDENT = 2 };

static void add_launch_row(struct table *table, const struct launch *launch)
{
    bool has_clusters = dimensions_volume(launch->cluster) > 1;
    table_cell(table, "Launch");
    table_cell(table, "grid %s, block %s%s%s, %u registers a thread, %s of shared memory",
               format_dimensions(shown_grid(launch)).text, format_dimensions(launch->block).text,
               has_clusters ? ", cluster " : "", has_clusters ? format_dimensions(launch->cluster).text : "",
               launch->registers_per_thread, format_quantity(launch->shared_bytes, DIMENSION_BYTES).text);
}

static void add_measured_row(struct table *table, const struct prediction *prediction,
                             const struct kernel_result *kernel)
{
    const char *device = measured_device(prediction);
    bool has_error = measures_same_gpu(prediction) && kernel_is_explained(kernel);
    table_cell(table, "Measured");
    table_cell(table, "%s%s%s%s%s", format_time(kernel->measured_us).text, *device ? " on " : "", device,
               has_error ? ", error " : "", has_error ? format_error(kernel->time_us, kernel->measured_us).text : "");
}

static void add_sm_rows(struct table *table, const struct kernel_result *kernel)
{
    const double *counters = kernel->counters;
    table_cell(table, "Issue");
    table_cell(table, "%s warp instructions of %.1f lanes, in %.0f%% of the issue slots",
               format_count((double)kernel->warp_instructions).text, counters[COUNTER_THREADS_PER_INSTRUCTION],
               counters[COUNTER_ISSUE_ACTIVE]);
    table_cell(table, "Occupancy");
    table_cell(table, "%.0f%% achieved, %.0f%% possible (%s), %.2f waves", counters[COUNTER_ACHIEVED_OCCUPANCY],
               counters[COUNTER_POSSIBLE_OCCUPANCY], explain_occupancy(kernel).text, counters[COUNTER_WAVES]);
    if (shared_passes(kernel) > 0) {
        table_cell(table, "Shared");
        table_cell(table, "%s passes, %.0f%% of them from bank conflicts", format_count(shared_passes(kernel)).text,
                   bank_conflict_percent(kernel));
    }
}

static struct sentence describe_requests(double global_sectors, double requests, double local_sectors)
{
    struct sentence traffic = {""};
    text_append(traffic.text, sizeof traffic.text, "%s",
                format_bytes((global_sectors + local_sectors) * BYTES_PER_SECTOR).text);
    if (local_sectors > 0)
        text_append(traffic.text, sizeof traffic.text, " (%s local%s",
                    format_bytes(local_sectors * BYTES_PER_SECTOR).text, requests > 0 ? "; " : ")");
    if (requests > 0)
        text_append(traffic.text, sizeof traffic.text,
                    local_sectors > 0 ? "%.1f sectors a global request)" : " (%.1f sectors a request)",
                    global_sectors / requests);
    return traffic;
}

static void add_memory_rows(struct table *table, const struct kernel_result *kernel, const struct arch *arch)
{
    const double *counters = kernel->counters;
    struct sentence atomics = {""};
    if (atomic_sectors(counters) > 0)
        text_append(atomics.text, sizeof atomics.text, ", %s of atomics",
                    format_bytes(atomic_sectors(counters) * BYTES_PER_SECTOR).text);
    table_cell(table, "L1");
    table_cell(table, "%s read, %s written%s, %.0f%% hits",
               describe_requests(counters[COUNTER_L1_LOAD_SECTORS], counters[COUNTER_L1_LOAD_REQUESTS],
                                 counters[COUNTER_L1_LOCAL_LOAD_SECTORS])
                   .text,
               describe_requests(counters[COUNTER_L1_STORE_SECTORS], counters[COUNTER_L1_STORE_REQUESTS],
                                 counters[COUNTER_L1_LOCAL_STORE_SECTORS])
                   .text,
               atomics.text, counters[COUNTER_L1_HIT_RATE]);
    table_cell(table, "L2");
    table_cell(table, "%s read, %s written%s, %.0f%% hits",
               format_bytes(counters[COUNTER_L2_READ_SECTORS] * BYTES_PER_SECTOR).text,
               format_bytes(counters[COUNTER_L2_WRITE_SECTORS] * BYTES_PER_SECTOR).text, atomics.text,
               counters[COUNTER_L2_HIT_RATE]);
    table_cell(table, "DRAM");
    table_cell(table, "%s read, %s written, %.0f GB/s (%.0f%% of the peak)",
               format_bytes(counters[COUNTER_DRAM_READ_BYTES]).text,
               format_bytes(counters[COUNTER_DRAM_WRITE_BYTES]).text, dram_bytes_per_s(kernel) / 1e9,
               percent_of(dram_bytes_per_s(kernel), arch->dram.bandwidth_bytes_per_s));
}

static void add_share_cells(struct table *table, double percent)
{
    table_cell(table, "%.0f%%", percent);
    table_cell(table, "%.*s", (int)lround(fmin(percent, 100) * BAR_COLUMNS / 100), "####################");
}

static void print_bounds(const struct kernel_result *kernel)
{
    struct table table = {.alignment = "lrrl", .indent = INDENT};
    table_cells(&table, "Least time that each resource allows|||");
    for (int i = -1; (i = next_largest(kernel->bounds_us, LIMITER_COUNT, i)) >= 0;) {
        double percent = percent_of(kernel->bounds_us[i], kernel->time_us);
        if (percent < LEAST_SHOWN_PERCENT)
            break;
        table_cell(&table, "  %s", limiter_rows[i].phrase);
        table_cell(&table, "%s", format_time(kernel->bounds_us[i]).text);
        add_share_cells(&table, percent);
    }
    putchar('\n');
    table_print(&table, stdout);
}

static void print_stalls(const struct kernel_result *kernel)
{
    const double *stalls = &kernel->counters[COUNTER_FIRST_STALL];
    struct table table = {.alignment = "lrll", .indent = INDENT};
    table_cells(&table, "Warp time by stall reason|||");
    for (int i = -1; (i = next_largest(stalls, COUNTER_COUNT - COUNTER_FIRST_STALL, i)) >= 0;) {
        double percent = percent_of(stalls[i], stalled_warp_cycles(kernel));
        if (percent < LEAST_SHOWN_PERCENT)
            break;
        table_cell(&table, "  %s", stall_name(COUNTER_FIRST_STALL + i).text);
        add_share_cells(&table, percent);
        table_cell(&table, "%s", counter_rows[COUNTER_FIRST_STALL + i].help);
    }
    putchar('\n');
    table_print(&table, stdout);
}

static void add_time_row(struct table *table, const struct prediction *prediction, const struct kernel_result *kernel)
{
    const char *reason = untraced_reason_of(prediction, kernel);
    table_cell(table, "Time");
    if (kernel_is_untraced(kernel))
        table_cell(table, "not predicted: the launch is untraced%s%s", reason ? ": " : "", reason ? reason : "");
    else if (kernel_is_scaled(kernel))
        table_cell(table, "%s, scaled from its recorded time", format_time(kernel->time_us).text);
    else if (!strcmp(kernel->method, "bounded"))
        table_cell(table, "at least %s: no rule explains it", format_time(kernel->time_us).text);
    else
        table_cell(table, "%s (%s cycles at %.0f MHz)", format_time(kernel->time_us).text,
                   format_count((double)kernel->cycles).text, kernel->clock_mhz);
}

void print_kernel_details(const struct prediction *prediction, const struct kernel_result *kernel)
{
    char *name = shown_name(kernel->name, HEADING_NAME_BYTES);
    struct table heading = {.alignment = "l"}, table = {.alignment = "ll", .indent = INDENT};
    table_cell(&heading, "%s%s%s", name, kernel->range ? "  in " : "", kernel->range ? kernel->range : "");
    putchar('\n');
    table_print(&heading, stdout);
    free(name);

    add_time_row(&table, prediction, kernel);
    if (kernel->operator_name || kernel->module) {
        table_cell(&table, "PyTorch");
        table_cell(&table, "%s%s%s%s", kernel->operator_name ? kernel->operator_name : "",
                   !kernel->module         ? ""
                   : kernel->operator_name ? " in "
                                           : "in ",
                   kernel->module ? kernel->module : "", kernel->is_backward ? ", backward" : "");
    }
    if (kernel->measured_us > 0)
        add_measured_row(&table, prediction, kernel);
    if (!kernel_is_explained(kernel)) {
        table_print(&table, stdout);
        return;
    }
    table_cell(&table, "Why");
    table_cell(&table, "%s", explain_limiter(prediction->card, kernel).text);
    table_cell(&table, "Energy");
    table_cell(&table, "%s%s", explain_energy(kernel).text,
               card_energy_is_measured(prediction->card) ? "" : " (estimate)");
    if (launch_of(prediction, kernel) && !kernel->is_call)
        add_launch_row(&table, launch_of(prediction, kernel));
    if (kernel->op.text) {
        add_operator_rows(&table, kernel, &prediction->card->arch);
    } else {
        add_sm_rows(&table, kernel);
        add_memory_rows(&table, kernel, &prediction->card->arch);
    }
    table_print(&table, stdout);
    print_bounds(kernel);
    if (stalled_warp_cycles(kernel) > 0)
        print_stalls(kernel);
}
