/* A sweep's points as a table, and the ranking of a sensitivity study. */
#include "cli/report/sweep.h"

#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/groups.h"
#include "cli/report/operator.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 5 };

size_t key_stride(const struct report *report, size_t key)
{
    size_t stride = 1;
    for (size_t later = key + 1; later < report->varied_count; later++)
        stride *= report->varied[later].value_count;
    return stride;
}

bool series_next(const struct report *report, struct series *series)
{
    const struct prediction *end = report->predictions + report->count;
    series->points = series->points ? series->points + series->count : report->predictions;
    series->count = report->varied_count ? report->varied->value_count * key_stride(report, 0) : 1;
    while (series->points < end && series->points + series->count < end && series->points[series->count].nudged_part)
        series->count++;
    return series->points < end;
}

const char *series_subject(struct series series)
{
    for (const struct prediction *point = series.points; point < series.points + series.count; point++)
        if (point->input->operators && point->result.kernels.count == 1 && point->result.kernels.items->op.text)
            return point->result.kernels.items->op.text;
    return series.points->input->name;
}

bool key_is_idle(const struct report *report, size_t key)
{
    size_t stride = key_stride(report, key), value_count = report->varied[key].value_count, pair_count = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct prediction *point = &report->predictions[i], *before = point;
        for (size_t value = i / stride % value_count; value && (before == point || before->failure); value--)
            before -= stride;
        if (before == point || before->failure || point->failure || before->result.was_interrupted ||
            point->result.was_interrupted)
            continue;
        if (before->result.time_us != point->result.time_us)
            return false;
        pair_count++;
    }
    return pair_count > 0;
}

double time_saved_percent(const struct prediction *point)
{
    const struct prediction *base = point;
    while (base->nudged_part)
        base--;
    if (base->failure || point->failure || base->result.was_interrupted || point->result.was_interrupted)
        return NAN;
    return percent_of(base->result.time_us - point->result.time_us, base->result.time_us);
}

struct value_text describe_point(const struct prediction *point)
{
    struct value_text varied = describe_varied(point->card);
    return *varied.text ? varied : (struct value_text){"the GPU as it is"};
}

const char *point_failure(const struct prediction *point)
{
    static const char prefix[] = VARY_PLACE ": ";
    return point->failure + (text_starts_with(point->failure, prefix) ? strlen(prefix) : 0);
}

static void print_heading(struct series series)
{
    const struct card *card = series.points->card;
    struct value_text settings = describe_settings(card);
    struct value_text caveats = describe_caveats(series.points);
    print_text("%s on %s: %s%s%s; trust: what-if\n", series_subject(series), card->arch.name, card->arch.title,
               *settings.text ? ", with " : "", settings.text);
    if (*caveats.text)
        print_text("At the first point, %s\n", caveats.text);
    putchar('\n');
}

static void add_point_row(struct table *table, const struct report *report, const struct prediction *point,
                          const struct prediction *reference)
{
    for (size_t i = 0; i < report->varied_count; i++)
        table_cell(table, "%s", parameter_format(report->varied[i].parameter, &point->card->arch).text);
    const struct result *result = &point->result;
    table_cell(table, "%s", point->failure ? "no result" : format_total(point).text);
    if (result->time_us > 0) {
        struct group all = group_all(result);
        table_cell(table, is_ranked(point) ? "%.2fx" : "-",
                   reference ? reference->result.time_us / result->time_us : 0);
        table_cell(table, "%s", format_energy(result->energy_j).text);
        if (point->input->operators) {
            table_cell(table, "%s", format_activity(&all, true).text);
            table_cells(table, "");
        } else {
            table_cell(table, "%s", format_percent(counter_percent(result, COUNTER_L1_HITS, COUNTER_L1_SECTORS)).text);
            table_cell(table, "%s", format_percent(counter_percent(result, COUNTER_L2_HITS, COUNTER_L2_SECTORS)).text);
        }
        table_cell(table, "%s", format_bytes(all.dram_bytes).text);
        table_cell(table, "%s", group_limiter_name(&all));
    }
    table_end_row(table);
}

static void print_failures(const struct prediction *points, size_t count)
{
    size_t failure_count = 0;
    for (size_t i = 0; i < count; i++)
        if (points[i].failure && failure_count++ < MAX_FAILURES_SHOWN)
            print_text("%sNo result for %s: %s\n", failure_count == 1 ? "\n" : "", describe_point(&points[i]).text,
                       point_failure(&points[i]));
    if (failure_count > MAX_FAILURES_SHOWN)
        printf("And %zu more, which --csv lists.\n", failure_count - MAX_FAILURES_SHOWN);
}

static void print_grid(const struct report *report, const struct prediction *points, size_t count)
{
    char alignment[64] = "";
    struct table table = {.alignment = alignment};
    for (size_t i = 0; i < report->varied_count; i++) {
        text_append(alignment, sizeof alignment, "r");
        table_cell(&table, "%s", report->varied[i].parameter->key);
    }
    text_append(alignment, sizeof alignment, "rrrrrrl");
    table_cells(&table, "GPU time|Speed|Energy");
    table_cells(&table, points->input->operators ? "TFLOP/s|" : "L1 hits|L2 hits");
    table_cells(&table, "DRAM traffic|Limiter");
    const struct prediction *reference = first_ranked(points, count);
    for (size_t i = 0; i < count; i++)
        add_point_row(&table, report, &points[i], reference);
    table_print(&table, stdout);
}

static void print_ranking(const struct prediction *points, size_t count)
{
    struct table table = {.alignment = "rrll"};
    table_cells(&table, "Time saved|GPU time|Part|Change|");
    table_cell(&table, "%s", format_total(points).text);
    table_cell(&table, "none");
    table_cell(&table, "limited by %s", limiter_phrase_of(&points->result));
    size_t idle_count = 0;
    for (const struct prediction *point = points + 1; point < points + count && !point->failure; point++) {
        if (isnan(time_saved_percent(point)))
            continue;
        if (fabs(time_saved_percent(point)) < LEAST_SHOWN_GAIN_PERCENT) {
            idle_count++;
            continue;
        }
        table_cell(&table, "%.1f%%", time_saved_percent(point));
        table_cell(&table, "%s", format_time(point->result.time_us).text);
        table_cell(&table, "%s", point->nudged_part);
        table_cell(&table, "%s", describe_varied(point->card).text);
    }
    table_print(&table, stdout);
    printf("\nEach change makes one part 25%% better. %zu others moved the time by under %.1f%%.\n", idle_count,
           LEAST_SHOWN_GAIN_PERCENT);
}

void print_sweep(const struct report *report)
{
    for (struct series series = {0}; series_next(report, &series);) {
        fputs(series.points == report->predictions ? "" : "\n", stdout);
        print_heading(series);
        if (report->kind == REPORT_GRID)
            print_grid(report, series.points, series.count);
        else if (!series.points->failure)
            print_ranking(series.points, series.count);
        print_failures(series.points, series.count);
    }
}
