/* The page of a sweep: for each input and GPU, curves and a heat map, or the ranking of nudges. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "cli/report/groups.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

/* A row has every value of the last key, and one of each other key. */
struct study_grid {
    const struct report *report;
    const struct prediction *points;
    size_t count, columns;
    const struct parameter *across;
    const struct prediction *fastest, *slowest;
};

static struct value_text row_label(const struct study_grid *grid, size_t point)
{
    struct value_text label = {""};
    for (size_t i = 0; i + 1 < grid->report->varied_count; i++)
        text_append(label.text, sizeof label.text, "%s%s=%s", i ? "; " : "", grid->report->varied[i]->key,
                    parameter_format(grid->report->varied[i], &grid->points[point].card->arch).text);
    return label;
}

static struct study_grid study_at(const struct report *report, size_t first)
{
    struct study_grid grid = {report, &report->predictions[first], study_end(report, first) - first, .columns = 1};
    grid.across = report->varied_count ? report->varied[report->varied_count - 1] : NULL;
    while (grid.columns < grid.count && !strcmp(row_label(&grid, 0).text, row_label(&grid, grid.columns).text))
        grid.columns++;
    for (const struct prediction *point = grid.points; point < grid.points + grid.count; point++) {
        if (!point->failure && (!grid.fastest || point->result.time_us < grid.fastest->result.time_us))
            grid.fastest = point;
        if (!point->failure && (!grid.slowest || point->result.time_us > grid.slowest->result.time_us))
            grid.slowest = point;
    }
    return grid;
}

static struct xy locate(const struct study_grid *grid, size_t point)
{
    const struct prediction *prediction = &grid->points[point];
    return (struct xy){parameter_number(grid->across, &prediction->card->arch), prediction->result.time_us};
}

static int compare_x(const void *a, const void *b)
{
    return (((const struct xy *)a)->x > ((const struct xy *)b)->x) -
           (((const struct xy *)a)->x < ((const struct xy *)b)->x);
}

static void draw_curve(const struct chart *chart, const struct study_grid *grid, size_t first, int series)
{
    struct xy *curve = allocated(calloc(grid->columns, sizeof *curve));
    size_t count = 0, end = min_u64(first + grid->columns, grid->count);
    for (size_t i = first; i < end; i++)
        if (!grid->points[i].failure)
            curve[count++] = locate(grid, i);
    qsort(curve, count, sizeof *curve, compare_x);
    chart_line(chart, curve, count, series);
    free(curve);
    for (size_t i = first; i < end; i++) {
        struct value_text tooltip = describe_varied(grid->points[i].card);
        text_append(tooltip.text, sizeof tooltip.text, ": %s", format_time(grid->points[i].result.time_us).text);
        if (!grid->points[i].failure)
            chart_dot(chart, locate(grid, i), series, tooltip.text);
    }
}

/* With more rows than colours, evenly spaced ones stand for the rest. */
static void write_curves(FILE *page, const struct study_grid *grid)
{
    struct chart chart = {
        .page = page, .x = {grid->across->key, .has_own_ticks = true}, .y = {"GPU time", .format = format_time_tick}};
    for (size_t i = 0; i < grid->count; i++) {
        scale_fit(&chart.x, locate(grid, i).x);
        scale_fit(&chart.y, locate(grid, i).y);
    }
    bool is_falling = locate(grid, 0).x > locate(grid, grid->columns - 1).x;
    chart.x.is_logarithmic =
        chart.x.most > 10 * chart.x.least && locate(grid, is_falling ? grid->columns - 1 : 0).x > 0;
    size_t step = grid->columns * divide_up(divide_up(grid->count, grid->columns), SERIES_COLOURS);
    panel_begin(page, "Curves");
    chart_begin(&chart, "GPU time against the last key");
    for (size_t i = 0; i < grid->columns; i++) {
        size_t column = is_falling ? grid->columns - 1 - i : i;
        chart_x_tick(&chart, locate(grid, column).x,
                     parameter_format(grid->across, &grid->points[column].card->arch).text);
    }
    for (size_t first = 0; first < grid->count; first += step)
        draw_curve(&chart, grid, first, (int)(first / step));
    chart_end(&chart);
    legend_begin(page);
    for (size_t first = 0; grid->count > grid->columns && first < grid->count; first += step)
        legend_entry(page, (int)(first / step), row_label(grid, first).text);
    legend_end(page);
    panel_end(page);
}

static const char *limiter_phrase_of(const struct prediction *point)
{
    struct group all = group_all(&point->result);
    return limiter_rows[group_limiter(&all)].phrase;
}

static void write_heat_cell(FILE *page, const struct study_grid *grid, const struct prediction *point)
{
    double least_us = grid->fastest->result.time_us;
    double span_us = fmax(grid->slowest->result.time_us - least_us, least_us / 10); /* so that noise stays pale */
    if (point->failure)
        markup(page, "<td class='soft' title='%s'>none</td>", point->failure);
    else
        markup(page, "<td class='heat' style='--heat:%.0f' title='Limited by %s'>%s</td>",
               percent_of(point->result.time_us - least_us, span_us), limiter_phrase_of(point),
               format_time(point->result.time_us).text);
}

static void write_heat_map(FILE *page, const struct study_grid *grid)
{
    panel_begin(page, "Every point");
    markup(page, "<div class='scroll'><table><tr><th class='text'>%s &rarr;</th>", grid->across->key);
    for (size_t i = 0; i < grid->columns; i++)
        markup(page, "<th>%s</th>", parameter_format(grid->across, &grid->points[i].card->arch).text);
    for (size_t first = 0; first < grid->count; first += grid->columns) {
        markup(page, "</tr>\n<tr><td class='text'>%s</td>", row_label(grid, first).text);
        for (size_t i = first; i < min_u64(first + grid->columns, grid->count); i++)
            write_heat_cell(page, grid, &grid->points[i]);
    }
    markup(page, "</tr>\n");
    table_end(page);
    markup(page, "<p>More colour is slower. Point at a cell for its limiter.</p>");
    panel_end(page);
}

static void write_bars(FILE *page, const struct study_grid *grid)
{
    panel_begin(page, "Every point");
    for (const struct prediction *point = grid->points; point < grid->points + grid->count; point++)
        bar_row(page, describe_varied(point->card).text, point->failure ? point->failure : limiter_phrase_of(point),
                percent_of(point->result.time_us, grid->slowest->result.time_us),
                point->failure ? "none" : format_time(point->result.time_us).text, point == grid->fastest);
    panel_end(page);
}

static void write_ranking(FILE *page, const struct study_grid *grid)
{
    panel_begin(page, "Time saved by making one part 25% better");
    for (const struct prediction *point = grid->points + 1; point < grid->points + grid->count && !point->failure;
         point++) {
        double percent = time_saved_percent(grid->points, point);
        char value[32] = "";
        text_append(value, sizeof value, "%.1f%%", percent);
        bar_row(page, describe_varied(point->card).text, NULL,
                percent_of(percent, fmax(time_saved_percent(grid->points, grid->fastest), 1)), value,
                point == grid->fastest);
    }
    panel_end(page);
}

static void write_study(FILE *page, const struct study_grid *grid)
{
    if (!grid->fastest) {
        markup(page, "<p class='lead'>%s</p>\n", grid->points->failure);
        return;
    }
    const struct prediction *fastest = grid->fastest, *other = grid->across ? grid->slowest : grid->points;
    markup(page, "<p class='lead'>Fastest: %s with %s, limited by %s. ", format_time(fastest->result.time_us).text,
           fastest == grid->points && !grid->across ? "no change" : describe_varied(fastest->card).text,
           limiter_phrase_of(fastest));
    markup(page, "%s%s, limited by %s.</p>\n",
           grid->across ? "Slowest: " : "As it is: ", format_time(other->result.time_us).text,
           limiter_phrase_of(other));
    panels_begin(page);
    if (!grid->across)
        write_ranking(page, grid);
    if (grid->across && grid->columns > 1 && parameter_is_quantity(grid->across))
        write_curves(page, grid);
    if (grid->across)
        (grid->report->varied_count > 1 ? write_heat_map : write_bars)(page, grid);
    panels_end(page);
}

void write_sweep_page(FILE *page, const struct report *report)
{
    bool is_single = study_end(report, 0) == report->count;
    if (!is_single)
        page_begin(page, "What if the GPUs were different?");
    for (size_t first = 0; first < report->count;) {
        struct study_grid grid = study_at(report, first);
        char *title = allocated(text_format("%s on a changed %s", path_base_name(input_name_of(grid.points)),
                                            grid.points->card->arch.title));
        if (is_single)
            page_begin(page, title);
        else
            markup(page, "<h2>%s</h2>\n", title);
        free(title);
        write_study(page, &grid);
        first += grid.count;
    }
    write_notes(page, report);
    page_end(page);
}
