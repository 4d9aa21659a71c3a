/* The page of a sweep: for each input and GPU, curves and a heat map, or the ranking of nudges. */
#include "cli/report/sweep.h"
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "common/numbers.h"
#include "common/order.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

/* With more columns than this, a curve has no dots. */
enum { MAX_DOTS = 40, MAX_FAILURES = 20 };

/* A series as a table. A row has every value of one key, and one of each other key. */
struct layout {
    const struct report *report;
    struct series series;
    size_t key, rows, columns;
    const struct prediction *fastest, *slowest; /* NULL if no point has a result */
};

static const struct prediction *point_at(const struct layout *layout, size_t row, size_t column)
{
    size_t stride = key_stride(layout->report, layout->key);
    return &layout->series.points[(row / stride * layout->columns + column) * stride + row % stride];
}

static struct layout across(struct layout layout, size_t key)
{
    layout.key = key;
    layout.columns = layout.report->varied[key].value_count;
    layout.rows = layout.series.count / layout.columns;
    return layout;
}

/* The last key that makes a curve runs across; or else the last of all. */
static struct layout lay_out(const struct report *report, struct series series)
{
    struct layout layout = {report, .series = series};
    bool any_is_ranked = first_ranked(series.points, series.count) != NULL;
    for (const struct prediction *point = series.points; point < series.points + series.count; point++) {
        bool is_candidate = any_is_ranked ? is_ranked(point) : !point->failure && point->result.time_us > 0;
        if (is_candidate && (!layout.fastest || point->result.time_us < layout.fastest->result.time_us))
            layout.fastest = point;
        if (is_candidate && (!layout.slowest || point->result.time_us > layout.slowest->result.time_us))
            layout.slowest = point;
    }
    for (size_t key = report->varied_count; key-- > 0;)
        if (parameter_is_quantity(report->varied[key].parameter) && report->varied[key].value_count > 1)
            return across(layout, key);
    return report->varied_count ? across(layout, report->varied_count - 1) : layout;
}

static const struct parameter *key_across(const struct layout *layout)
{
    return layout->report->varied[layout->key].parameter;
}

static struct value_text row_label(const struct layout *layout, size_t row)
{
    struct value_text label = {""};
    for (size_t key = 0; key < layout->report->varied_count; key++) {
        const struct parameter *parameter = layout->report->varied[key].parameter;
        if (key != layout->key)
            text_append(label.text, sizeof label.text, "%s%s=%s", *label.text ? "; " : "", parameter->key,
                        parameter_format(parameter, &point_at(layout, row, 0)->card->arch).text);
    }
    return label;
}

static struct value_text column_label(const struct layout *layout, size_t column)
{
    return parameter_format(key_across(layout), &point_at(layout, 0, column)->card->arch);
}

static double time_of(const struct result *result)
{
    return result->time_us;
}

static double energy_of(const struct result *result)
{
    return result->energy_j;
}

static double dram_bytes_of(const struct result *result)
{
    return group_all(result).dram_bytes;
}

static double l1_hits_of(const struct result *result)
{
    return counter_percent(result, COUNTER_L1_HITS, COUNTER_L1_SECTORS);
}

static double l2_hits_of(const struct result *result)
{
    return counter_percent(result, COUNTER_L2_HITS, COUNTER_L2_SECTORS);
}

/* All but the first are drawn only where they move. */
static const struct figure {
    const char *title;
    double (*of)(const struct result *result);
    struct short_text (*format)(double value), (*format_tick)(double value);
} figures[] = {
    {"GPU time", time_of, format_time, format_time_tick},
    {"Energy", energy_of, format_energy, format_energy},
    {"DRAM traffic", dram_bytes_of, format_bytes, format_bytes},
    {"L1 hits", l1_hits_of, format_percent, format_percent},
    {"L2 hits", l2_hits_of, format_percent, format_percent},
};

static bool moves(const struct layout *layout, const struct figure *figure)
{
    static const double LEAST_MOVE = 0.02;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < layout->series.count; i++) {
        double value = layout->series.points[i].failure || layout->series.points[i].result.was_interrupted
                           ? NAN
                           : figure->of(&layout->series.points[i].result);
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most - least > LEAST_MOVE * most && strcmp(figure->format(least).text, figure->format(most).text) != 0;
}

struct column {
    double x;
    size_t index;
};

static int compare_columns(const void *first, const void *second)
{
    const struct column *a = first, *b = second;
    return ORDER(a->x, b->x);
}

static void draw_curve(const struct chart *chart, const struct layout *layout, const struct figure *figure,
                       const struct column *columns, size_t row, int colour)
{
    struct xy *curve = allocated(calloc(layout->columns, sizeof *curve));
    size_t count = 0;
    for (const struct column *column = columns; column < columns + layout->columns; column++) {
        const struct prediction *point = point_at(layout, row, column->index);
        if (point->failure)
            continue;
        curve[count] = (struct xy){column->x, figure->of(&point->result)};
        struct value_text tooltip = describe_varied(point->card);
        text_append(tooltip.text, sizeof tooltip.text, ": %s", figure->format(curve[count].y).text);
        if (layout->columns <= MAX_DOTS)
            chart_dot(chart, curve[count], colour, tooltip.text);
        count++;
    }
    chart_line(chart, curve, count, colour);
    free(curve);
}

/* If the steps grow, the values were meant as factors. */
static bool is_spread_by_factors(const struct column *columns, size_t count)
{
    return count > 2 && columns->x > 0 && columns[count - 1].x > 5 * columns->x &&
           columns[count - 1].x - columns[count - 2].x > 2 * (columns[1].x - columns->x);
}

/* With more rows than colours, evenly spaced ones stand for the rest. */
static void write_chart(FILE *page, const struct layout *layout, const struct figure *figure,
                        const struct column *columns)
{
    struct chart chart = {
        .page = page,
        .x = {key_across(layout)->key, is_spread_by_factors(columns, layout->columns), .has_own_ticks = true},
        .y = {"", .format = figure->format_tick}};
    scale_fit(&chart.x, columns[0].x);
    scale_fit(&chart.x, columns[layout->columns - 1].x);
    for (size_t i = 0; i < layout->series.count; i++)
        scale_fit(&chart.y, figure->of(&layout->series.points[i].result));
    size_t step = divide_up(layout->rows, SERIES_COLOURS);
    panel_begin(page, figure->title);
    chart_begin(&chart, figure->title);
    for (size_t i = 0; i < layout->columns; i++)
        chart_x_tick(&chart, columns[i].x, column_label(layout, columns[i].index).text);
    for (size_t row = 0; row < layout->rows; row += step)
        draw_curve(&chart, layout, figure, columns, row, (int)(row / step));
    chart_end(&chart);
    legend_begin(page);
    for (size_t row = 0; layout->rows > 1 && row < layout->rows; row += step)
        legend_entry(page, (int)(row / step), row_label(layout, row).text);
    legend_end(page);
    if (step > 1)
        markup(page, "<p>One row in %zu is drawn; the table has them all.</p>", step);
    panel_end(page);
}

static void write_charts(FILE *page, const struct layout *layout)
{
    struct column *columns = allocated(calloc(layout->columns, sizeof *columns));
    for (size_t i = 0; i < layout->columns; i++)
        columns[i] = (struct column){parameter_number(key_across(layout), &point_at(layout, 0, i)->card->arch), i};
    qsort(columns, layout->columns, sizeof *columns, compare_columns);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (!i || moves(layout, &figures[i]))
            write_chart(page, layout, &figures[i], columns);
    free(columns);
}

/* The slowest over the fastest as one key changes, at most. */
static double sway_of(struct layout layout)
{
    double sway = 1;
    for (size_t row = 0; row < layout.rows; row++) {
        double least_us = INFINITY, most_us = 0;
        for (size_t column = 0; column < layout.columns; column++) {
            double time_us = point_at(&layout, row, column)->result.time_us;
            least_us = time_us > 0 ? fmin(least_us, time_us) : least_us;
            most_us = fmax(most_us, time_us);
        }
        sway = fmax(sway, most_us / least_us);
    }
    return sway;
}

static void write_sways(FILE *page, const struct layout *layout)
{
    double most = 1;
    for (size_t key = 0; key < layout->report->varied_count; key++)
        most = fmax(most, sway_of(across(*layout, key)));
    panel_begin(page, "How much each key matters");
    for (size_t key = 0; key < layout->report->varied_count; key++) {
        double sway = sway_of(across(*layout, key));
        bar_row(page, layout->report->varied[key].parameter->key, NULL, percent_of(sway - 1, most - 1),
                brief("%.2fx", sway).text, sway == most);
    }
    markup(page, "<p>The most that the time changes with that key alone.</p>");
    panel_end(page);
}

static void write_heat_cell(FILE *page, const struct layout *layout, const struct prediction *point)
{
    double least_us = layout->fastest->result.time_us;
    double span = fmax(log(layout->slowest->result.time_us / least_us), 0.1); /* so that noise stays pale */
    struct group all = group_all(&point->result);
    if (point->failure)
        markup(page, "<td class='soft' title='%s'>none</td>", point_failure(point));
    else
        markup(page, "<td class='heat %s' style='--heat:%.0f'>%s<small>%s</small></td>",
               point == layout->fastest ? "best" : "", percent_of(log(point->result.time_us / least_us), span),
               format_total(point).text, group_limiter_name(&all));
}

static void write_heat_map(FILE *page, const struct layout *layout)
{
    panel_begin(page, "Every point, with its limiter");
    table_begin(page, "map", brief("<%s \u2192", key_across(layout)->key).text);
    for (size_t column = 0; column < layout->columns; column++)
        markup(page, "<th>%s</th>", column_label(layout, column).text);
    for (size_t row = 0; row < layout->rows; row++) {
        markup(page, "<tr><td class='text'>%s</td>", row_label(layout, row).text);
        for (size_t column = 0; column < layout->columns; column++)
            write_heat_cell(page, layout, point_at(layout, row, column));
        markup(page, "</tr>\n");
    }
    table_end(page);
    markup(page, "<p>More colour is slower, and the fastest has a frame.</p>");
    panel_end(page);
}

static void write_bars(FILE *page, const struct layout *layout)
{
    panel_begin(page, "Every point, with its limiter");
    markup(page, "<div class='scroll'>");
    for (size_t column = 0; column < layout->columns; column++) {
        const struct prediction *point = point_at(layout, 0, column);
        bar_row(page, column_label(layout, column).text, point->failure ? NULL : limiter_phrase_of(&point->result),
                percent_of(point->result.time_us, layout->slowest->result.time_us),
                point->failure ? "none" : format_total(point).text, point == layout->fastest);
    }
    markup(page, "</div>");
    panel_end(page);
}

static void write_grid(FILE *page, const struct layout *layout)
{
    bool has_one_key = layout->report->varied_count == 1;
    if (!has_one_key)
        write_heat_map(page, layout);
    panels_begin(page);
    if (layout->columns > 1 && parameter_is_quantity(key_across(layout)))
        write_charts(page, layout);
    (has_one_key ? write_bars : write_sways)(page, layout);
    panels_end(page);
}

static void write_ranking(FILE *page, const struct layout *layout)
{
    const struct prediction *base = layout->series.points, *end = base + layout->series.count;
    panel_begin(page, "Time saved by making one part 25% better");
    for (const struct prediction *point = base + 1; point < end; point++) {
        double percent = time_saved_percent(point);
        if (fabs(percent) >= LEAST_SHOWN_GAIN_PERCENT)
            bar_row(page, point->nudged_part, describe_varied(point->card).text,
                    percent_of(percent, fmax(time_saved_percent(layout->fastest), 1)), brief("%.1f%%", percent).text,
                    point == layout->fastest);
    }
    size_t idle_count = 0;
    for (const struct prediction *point = base + 1; point < end; point++)
        if (fabs(time_saved_percent(point)) < LEAST_SHOWN_GAIN_PERCENT)
            markup(page, idle_count++ ? ", %s" : "<p>These change nothing: %s", point->nudged_part);
    if (idle_count)
        markup(page, ".</p>");
    panel_end(page);
}

static void write_verdict(FILE *page, const struct layout *layout)
{
    const struct prediction *base = layout->series.points, *best = layout->fastest, *worst = layout->slowest;
    if (!best) {
        markup(page, "<p class='lead'>No point has a result.</p>\n");
    } else if (layout->report->kind == REPORT_GRID) {
        markup(page, "<p class='lead'>At best it takes <b>%s</b>, with %s, limited by %s. ", format_total(best).text,
               describe_varied(best->card).text, limiter_phrase_of(&best->result));
        markup(page, "At worst it takes <b>%s</b>, limited by %s.</p>\n", format_total(worst).text,
               limiter_phrase_of(&worst->result));
    } else if (!base->failure) {
        markup(page, "<p class='lead'>It takes %s, limited by %s. ", format_total(base).text,
               limiter_phrase_of(&base->result));
        if (time_saved_percent(best) >= LEAST_SHOWN_GAIN_PERCENT)
            markup(page, "What helps most: <b>%s</b>, which saves %.1f%%.", best->nudged_part,
                   time_saved_percent(best));
        markup(page, "</p>\n");
    }
}

static void write_failures(FILE *page, struct series series)
{
    size_t count = 0;
    for (const struct prediction *point = series.points; point < series.points + series.count; point++)
        if (point->failure && count++ < MAX_FAILURES)
            markup(page, "<p class='soft'>No result for %s: %s</p>\n", describe_point(point).text,
                   point_failure(point));
    if (count > MAX_FAILURES)
        markup(page, "<p class='soft'>And %zu more, which --csv lists.</p>\n", count - MAX_FAILURES);
}

/* The first series has the header, and each other one a heading. */
void write_sweep_page(FILE *page, const struct report *report)
{
    for (struct series series = {0}; series_next(report, &series);) {
        struct layout layout = lay_out(report, series);
        const struct card *card = series.points->card;
        struct value_text settings = describe_settings(card);
        bool is_first = series.points == report->predictions;
        char *title = allocated(text_format("%s on a changed %s%s%s", path_base_name(series_subject(series)),
                                            card->arch.title, *settings.text ? ", with " : "", settings.text));
        if (is_first)
            page_begin(page, brief("A sweep of %s points", format_count((double)report->count).text).text, title);
        else
            markup(page, "<h2>%s</h2>\n", title);
        free(title);
        write_verdict(page, &layout);
        if (layout.fastest && *describe_caveats(layout.fastest).text)
            markup(page, "<p class='lead'>At the fastest point, %s.</p>\n", describe_caveats(layout.fastest).text);
        if (is_first)
            page_end_header(page);
        if (layout.fastest)
            (report->kind == REPORT_GRID ? write_grid : write_ranking)(page, &layout);
        write_failures(page, series);
    }
}
