/* A sweep's points as a table, and the ranking of a sensitivity study. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/groups.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 5 };

size_t study_end(const struct report *report, size_t first)
{
    size_t end = first + 1;
    while (end < report->count && are_of_one_study(&report->predictions[first], &report->predictions[end]) &&
           (!report->is_sensitivity || *describe_varied(report->predictions[end].card).text))
        end++;
    return end;
}

static void print_heading(const struct prediction *first)
{
    print_text("%s on %s: %s\n\n", input_name_of(first), first->card->arch.name, first->card->arch.title);
}

static void add_point_row(struct table *table, const struct report *report, const struct prediction *point,
                          double reference_us)
{
    for (size_t i = 0; i < report->varied_count; i++)
        table_cell(table, "%s", parameter_format(report->varied[i], &point->card->arch).text);
    const struct result *result = &point->result;
    table_cell(table, "%s", point->failure ? "no result" : format_time(result->time_us).text);
    if (result->time_us > 0) {
        struct group all = group_all(result);
        table_cell(table, "%.2fx", reference_us / result->time_us);
        table_cell(table, "%s", format_energy(result->energy_j).text);
        table_cell(table, "%.0f%%", hit_rate_of(result, COUNTER_L1_HITS, COUNTER_L1_SECTORS));
        table_cell(table, "%.0f%%", hit_rate_of(result, COUNTER_L2_HITS, COUNTER_L2_SECTORS));
        table_cell(table, "%s", format_bytes(all.dram_bytes).text);
        table_cell(table, "%s", limiter_rows[group_limiter(&all)].name);
    }
    table_end_row(table);
}

static void print_failures(const struct prediction *points, size_t count)
{
    size_t failure_count = 0;
    for (size_t i = 0; i < count; i++)
        if (points[i].failure && failure_count++ < MAX_FAILURES_SHOWN)
            print_text("%sNo result for %s: %s\n", failure_count == 1 ? "\n" : "",
                       *describe_varied(points[i].card).text ? describe_varied(points[i].card).text
                                                             : "the GPU as it is",
                       points[i].failure);
    if (failure_count > MAX_FAILURES_SHOWN)
        printf("And %zu more, which --csv lists.\n", failure_count - MAX_FAILURES_SHOWN);
}

static void print_grid(const struct report *report, const struct prediction *points, size_t count)
{
    char alignment[64] = "";
    struct table table = {.alignment = alignment};
    for (size_t i = 0; i < report->varied_count; i++) {
        text_append(alignment, sizeof alignment, "r");
        table_cell(&table, "%s", report->varied[i]->key);
    }
    text_append(alignment, sizeof alignment, "rrrrrrl");
    table_cells(&table, "GPU time|Speed|Energy|L1 hits|L2 hits|DRAM traffic|Limiter");
    double reference_us = 0;
    for (size_t i = 0; i < count; i++) {
        reference_us = reference_us > 0 ? reference_us : points[i].result.time_us;
        add_point_row(&table, report, &points[i], reference_us);
    }
    table_print(&table, stdout);
}

double time_saved_percent(const struct prediction *base, const struct prediction *point)
{
    return percent_of(base->result.time_us - point->result.time_us, base->result.time_us);
}

static void print_ranking(const struct prediction *points, size_t count)
{
    struct table table = {.alignment = "rrl"};
    table_cells(&table, "Time saved|GPU time|Change");
    table_cells(&table, "");
    table_cell(&table, "%s", format_time(points->result.time_us).text);
    table_cell(&table, "none");
    size_t idle_count = 0;
    for (const struct prediction *point = points + 1; point < points + count && !point->failure; point++) {
        if (fabs(time_saved_percent(points, point)) < LEAST_SHOWN_GAIN_PERCENT) {
            idle_count++;
            continue;
        }
        table_cell(&table, "%.1f%%", time_saved_percent(points, point));
        table_cell(&table, "%s", format_time(point->result.time_us).text);
        table_cell(&table, "%s", describe_varied(point->card).text);
    }
    table_print(&table, stdout);
    printf("\nEach change makes one part 25%% better. %zu others moved the time by under %.1f%%.\n", idle_count,
           LEAST_SHOWN_GAIN_PERCENT);
}

void print_sweep(const struct report *report)
{
    for (size_t first = 0, end; first < report->count; first = end) {
        const struct prediction *points = &report->predictions[first];
        end = study_end(report, first);
        fputs(first ? "\n" : "", stdout);
        print_heading(points);
        if (!report->is_sensitivity)
            print_grid(report, points, end - first);
        else if (!points->failure)
            print_ranking(points, end - first);
        print_failures(points, end - first);
    }
}
