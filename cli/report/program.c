/* The short form, for many launches: sums by kernel and by range, the copies, and the program's totals. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/groups.h"
#include "cli/report/operator.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <string.h>

enum { MAX_KERNEL_ROWS = 40, MAX_ROWS_BESIDE_OPERATORS = 10, MAX_RANGE_ROWS = 20, MAX_COPY_KINDS = 8 };

/* The cells from "Launches" to "Error". */
static void add_time_cells(struct table *table, const struct group *group, double total_us, bool shows_error)
{
    table_cell(table, "%zu", group->launches);
    if (group->untraced_launches == group->launches) {
        table_cells(table, "untraced|");
    } else if (group->time_us <= 0) { /* with --ops, a call's time stands with its main kernel */
        table_cells(table, "in its call|");
        shows_error = false;
    } else {
        table_cell(table, "%s", format_time(group->time_us).text);
        table_cell(table, "%.1f%%", percent_of(group->time_us, total_us));
    }
    bool is_measured = group->measured_us > 0;
    table_cell(table, "%s", is_measured ? format_time(group->measured_us).text : "");
    table_cell(table, "%s", shows_error ? group_error(group).text : "");
}

static void add_time_headings(struct table *table, const struct group *all, bool shows_error)
{
    table_cells(table, "Launches|Time|Share");
    table_cells(table, all->measured_us > 0 ? "Measured" : "");
    table_cells(table, all->measured_us > 0 && shows_error ? "Error" : "");
}

static void add_kernel_row(struct table *table, const struct group *group, double total_us, bool shows_error,
                           bool is_of_operators)
{
    char *name = shown_name(group->key, SHOWN_NAME_BYTES);
    table_cell(table, "%s", name);
    free(name);
    add_time_cells(table, group, total_us, shows_error);
    if (group->time_us > 0) {
        table_cell(table, "%s", format_activity(group, is_of_operators).text);
        table_cell(table, "%s", format_dram_rate(group, group->time_us).text);
        table_cell(table, "%s", group_limiter_name(group));
        if (group->untraced_launches)
            table_cell(table, "%zu untraced", group->untraced_launches);
    }
    table_end_row(table);
}

static void print_kernels(const struct result *result, const struct group *all, bool shows_error)
{
    struct group_list list = group_by_name(result);
    struct table table = {.alignment = "lrrrrrrrll"};
    struct group rest = {0};
    size_t rest_count = 0,
           max_rows = result_has_marks(result, BY_OPERATOR) ? MAX_ROWS_BESIDE_OPERATORS : MAX_KERNEL_ROWS;
    bool is_of_operators = result_is_of_operators(result);
    table_cells(&table, is_of_operators ? "Operator" : "Kernel");
    add_time_headings(&table, all, shows_error);
    table_cells(&table, is_of_operators ? "TFLOP/s" : "Occupancy");
    table_cells(&table, "DRAM GB/s|Limiter|");
    for (size_t i = 0; i < list.groups.count; i++) {
        const struct group *group = &list.groups.items[i];
        if (i < max_rows || group->untraced_launches) {
            add_kernel_row(&table, group, all->time_us, shows_error, is_of_operators);
            continue;
        }
        rest_count++;
        rest.launches += group->launches;
        rest.time_us += group->time_us;
    }
    if (rest_count) {
        table_cell(&table, "and %zu more, which --csv lists", rest_count);
        add_time_cells(&table, &rest, all->time_us, false);
    }
    putchar('\n');
    table_print(&table, stdout);
    group_list_free(&list);
}

/* The outer ranges go first, and then the end of the innermost. */
static void add_range_cell(struct table *table, const char *path)
{
    const char *shown = path;
    while (strlen(shown) > SHOWN_NAME_BYTES && strchr(shown, '/'))
        shown = strchr(shown, '/') + 1;
    table_cell(table, "%s%.*s%s", shown == path ? "" : ".../", SHOWN_NAME_BYTES, shown,
               strlen(shown) > SHOWN_NAME_BYTES ? "..." : "");
}

static void print_ranges(const struct result *result, const struct group *all, bool shows_error)
{
    struct group_list list = group_by_range(result);
    if (!list.groups.count)
        return;
    struct table table = {.alignment = "lrrrrr"};
    table_cells(&table, result_is_of_operators(result) && !result->kernels.items->is_call ? "Phase" : "NVTX range");
    add_time_headings(&table, all, shows_error);
    for (size_t i = 0; i < list.groups.count && i < MAX_RANGE_ROWS; i++) {
        const struct group *group = &list.groups.items[i];
        add_range_cell(&table, group->key);
        add_time_cells(&table, group, all->time_us, shows_error);
    }
    if (list.groups.count > MAX_RANGE_ROWS)
        table_cell(&table, "and %zu more, which --csv lists", list.groups.count - MAX_RANGE_ROWS);
    putchar('\n');
    table_print(&table, stdout);
    group_list_free(&list);
}

void print_kernel_groups(const struct prediction *prediction)
{
    struct group all = group_all(&prediction->result);
    print_kernels(&prediction->result, &all, measures_same_gpu(prediction));
    print_ranges(&prediction->result, &all, measures_same_gpu(prediction));
}

static void add_copy_rows(struct table *table, const struct result *result)
{
    struct {
        const char *kind;
        size_t count;
        double bytes, time_us;
    } sums[MAX_COPY_KINDS] = {0};
    FOR_EACH (copy, &result->copies) {
        size_t at = 0;
        while (at + 1 < MAX_COPY_KINDS && sums[at].kind && strcmp(sums[at].kind, copy->kind) != 0)
            at++;
        sums[at].kind = copy->kind;
        sums[at].count++;
        sums[at].bytes += (double)copy->bytes;
        sums[at].time_us += copy->time_us;
    }
    for (size_t at = 0; at < MAX_COPY_KINDS && sums[at].kind; at++) {
        table_cells(table, at ? "" : "Copies");
        table_cell(table, "%s", format_time(sums[at].time_us).text);
        table_cell(table, "%zu %s, %s", sums[at].count, sums[at].kind, format_bytes(sums[at].bytes).text);
    }
}

static void add_kernel_total_rows(struct table *table, const struct prediction *prediction)
{
    const struct result *result = &prediction->result;
    struct group all = group_all(result);
    const char *mark = total_mark(result);
    char untraced[64] = "";
    if (all.untraced_launches)
        text_append(untraced, sizeof untraced, "; %zu untraced, and not in this time", all.untraced_launches);
    table_cell(table, "GPU time");
    table_cell(table, "%s", format_time(result->time_us).text);
    table_cell(table, "%s%s%zu launch%s%s", mark, *mark ? "; " : "", all.launches, all.launches == 1 ? "" : "es",
               untraced);
    if (result->profiler_steps > 1) {
        table_cell(table, "One step");
        table_cell(table, "%s", format_time(result->time_us / result->profiler_steps).text);
        table_cell(table, "the mean of the profile's %u steps", result->profiler_steps);
    }
    if (all.measured_us <= 0)
        return;
    const char *device = measured_device(prediction);
    struct short_text error = measures_same_gpu(prediction) ? group_error(&all) : (struct short_text){""};
    table_cell(table, "Measured");
    table_cell(table, "%s", format_time(all.measured_us).text);
    table_cell(table, "summed over launches%s%s%s%s", *device ? " on " : "", device, *error.text ? ", error " : "",
               error.text);
}

static void add_memory_row(struct table *table, const struct prediction *prediction)
{
    static const char *const verdicts[] = {
        [FIT_UNKNOWN] = "which may not fit in", [FIT_YES] = "which fit in", [FIT_NO] = "which do not fit in"};
    if (prediction->result.peak_memory_bytes <= 0 ||
        (prediction->result.memory_is_bound && fit_of(prediction) != FIT_NO))
        return;
    table_cell(table, "Memory");
    table_cell(table, "%s", format_bytes(prediction->result.peak_memory_bytes).text);
    table_cell(table, "%s at once, %s the card's %s",
               prediction->result.memory_is_allocated ? "allocated" : "of tensors", verdicts[fit_of(prediction)],
               format_quantity((double)prediction->card->arch.dram.size_bytes, DIMENSION_BYTES).text);
}

void print_program_totals(const struct prediction *prediction)
{
    const struct result *result = &prediction->result;
    const struct arch *arch = &prediction->card->arch;
    struct table table = {.alignment = "lrl"};
    add_kernel_total_rows(&table, prediction);
    table_cell(&table, "Energy");
    table_cell(&table, "%s", format_energy(result->energy_j).text);
    table_cell(&table, "of the kernels%s", card_energy_is_measured(prediction->card) ? "" : " (estimate)");
    add_memory_row(&table, prediction);
    add_copy_rows(&table, result);
    table_cell(&table, "Wall clock");
    table_cell(&table, "%s", format_time(result->wall_us).text);
    table_cell(&table, "if the host takes %s a launch (host.launch_cost): %s",
               format_quantity(duration_ns(arch->host.launch_cost, arch->sm.clock_hz), DIMENSION_TIME).text,
               result->is_launch_bound ? "launch-bound, so the GPU often waits for the host" : "not launch-bound");
    putchar('\n');
    table_print(&table, stdout);
}
