/* The page of a validation: predicted against measured, for each card. */
#include "cli/html/chart.h"
#include "cli/html/html.h"
#include "cli/html/page.h"
#include "cli/output/format.h"
#include "cli/output/terminal.h"
#include "cli/report/explain.h"
#include "cli/validate/report.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

static const double BAND = 1.25;
enum { MAX_WORST_CASES = 10 };

static void write_summary(FILE *page, const struct summary *summary)
{
    panel_begin(page, "By suite");
    table_begin(page, "", "<GPU|<Suite|Cases|Mean error|90th percentile|Worst|<Worst case|Roofline's mean error");
    FOR_EACH (row, &summary->rows)
        if (row->quantity == QUANTITY_TIME)
            markup(page,
                   "<tr><td class='text'>%s</td><td class='text'>%s</td><td>%zu</td><td>%.1f%%</td><td>%.1f%%</td>"
                   "<td>%.1f%%</td><td class='text'>%s</td><td>%.1f%%</td></tr>\n",
                   summary_subject(row), row->suite, row->case_count, row->mape_percent, row->p90_percent,
                   row->worst_percent, row->worst_case, row->baseline_mape_percent);
    table_end(page);
    panel_end(page);
}

static void draw_guides(const struct chart *chart)
{
    double least = chart->x.least, most = chart->x.most;
    chart_line(chart, (struct xy[]){{least, least}, {most, most}}, 2, -1);
    chart_line(chart, (struct xy[]){{least, least * BAND}, {most / BAND, most}}, 2, -1);
    chart_line(chart, (struct xy[]){{least * BAND, least}, {most, most / BAND}}, 2, -1);
}

/* The last colour serves all further suites. */
static int colour_of(const char **suites, const char *suite)
{
    int colour = 0;
    while (colour + 1 < SERIES_COLOURS && suites[colour] && strcmp(suites[colour], suite) != 0)
        colour++;
    suites[colour] = suites[colour] && strcmp(suites[colour], suite) != 0 ? "others" : suite;
    return colour;
}

/* Up the chart goes the predicted time, or else its error. */
static void write_scatter(FILE *page, const struct validation_case *cases, size_t count, bool shows_errors)
{
    struct chart chart = {
        .page = page, .x = {"Measured", true, .format = format_time_tick}, .y = {"Error, %", .is_signed = true}};
    const char *suites[SERIES_COLOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        if (cases[i].outcome != CASE_PREDICTED)
            continue;
        struct comparison time = compare_time(whole_case(&cases[i]));
        scale_fit(&chart.x, time.measured);
        scale_fit(&chart.x, time.predicted);
        scale_fit(&chart.y, fabs(time.error_percent));
    }
    if (chart.x.most <= 0)
        return;
    if (!shows_errors) {
        chart.y = chart.x;
        chart.y.title = "Predicted";
    }
    panel_begin(page, cases->arch->title);
    chart_begin(&chart, shows_errors ? "Error against measured time" : "Predicted against measured time");
    if (!shows_errors)
        draw_guides(&chart);
    for (size_t i = 0; i < count; i++) {
        if (cases[i].outcome != CASE_PREDICTED)
            continue;
        struct comparison time = compare_time(whole_case(&cases[i]));
        char tooltip[4 * CASE_NAME_BYTES] = "";
        text_append(tooltip, sizeof tooltip, "%s: %s measured, error %+.1f%%", cases[i].label,
                    format_time(time.measured).text, time.error_percent);
        chart_dot(&chart, (struct xy){time.measured, shows_errors ? time.error_percent : time.predicted},
                  colour_of(suites, cases[i].suite), tooltip);
    }
    chart_end(&chart);
    legend_begin(page);
    for (int colour = 0; colour < SERIES_COLOURS && suites[colour]; colour++)
        legend_entry(page, colour, suites[colour]);
    legend_end(page);
    panel_end(page);
}

static void draw_times(const struct chart *chart, const struct curve *curve, bool is_predicted)
{
    struct xy *line = allocated(calloc(curve->points.count + 1, sizeof *line));
    for (size_t i = 0; i < curve->points.count; i++) {
        const struct curve_point *point = &curve->points.items[i];
        line[i] = (struct xy){point->x, is_predicted ? point->predicted_us : point->measured_us};
        chart_dot(chart, line[i], is_predicted, brief("%g: %s", line[i].x, format_time(line[i].y).text).text);
    }
    chart_line(chart, line, curve->points.count, is_predicted);
    free(line);
}

static void write_curve(FILE *page, const struct curve *curve)
{
    const char *by = strstr(curve->name, "_by_");
    struct chart chart = {.page = page,
                          .x = {by ? by + strlen("_by_") : "", .is_logarithmic = true, .has_own_ticks = true},
                          .y = {curve->arch->name, .format = format_time_tick}};
    for (size_t i = 0; i < curve->points.count; i++) {
        scale_fit(&chart.x, curve->points.items[i].x);
        scale_fit(&chart.y, fmax(curve->points.items[i].measured_us, curve->points.items[i].predicted_us));
    }
    panel_begin(page, curve->name);
    chart_begin(&chart, "Measured and predicted time");
    for (size_t i = 0; i < curve->points.count; i++)
        chart_x_tick(&chart, curve->points.items[i].x, brief("%g", curve->points.items[i].x).text);
    draw_times(&chart, curve, false);
    draw_times(&chart, curve, true);
    chart_end(&chart);
    legend_begin(page);
    legend_entry(page, 0, "measured");
    legend_entry(page, 1, brief("predicted, %.1f%% off on average", curve->mape_percent).text);
    legend_end(page);
    panel_end(page);
}

static void write_worst_cases(FILE *page, const struct validation_case *cases, const double *errors_percent, int count)
{
    panel_begin(page, "The largest errors");
    table_begin(page, "", "<GPU|<Case|Measured|Predicted|Error|<Limiter");
    for (int i = -1, rows = 0; rows < MAX_WORST_CASES && (i = next_largest(errors_percent, count, i)) >= 0 &&
                               cases[i].outcome == CASE_PREDICTED;
         rows++) {
        struct comparison time = compare_time(whole_case(&cases[i]));
        markup(page,
               "<tr><td class='text'>%s</td><td class='text'>%s</td><td>%s</td><td>%s</td><td>%+.1f%%</td>"
               "<td class='text'>%s</td></tr>\n",
               cases[i].arch->name, cases[i].label, format_time(time.measured).text, format_time(time.predicted).text,
               time.error_percent, limiter_rows[main_limiter(whole_case(&cases[i]))].phrase);
    }
    table_end(page);
    panel_end(page);
}

void write_html_validation(const struct validation_report *report, FILE *page)
{
    const struct validation_case *cases = report->list->cases.items;
    size_t count = report->list->cases.count, predicted_count = 0;
    double *errors_percent = allocated(calloc(count + 1, sizeof *errors_percent)), sum_percent = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_predicted = cases[i].outcome == CASE_PREDICTED;
        errors_percent[i] = is_predicted ? fabs(compare_time(whole_case(&cases[i])).error_percent) : -1;
        predicted_count += is_predicted;
        sum_percent += fmax(errors_percent[i], 0);
    }
    page_begin(page, "Validation", "Predicted against measured");
    markup(page,
           "<p class='lead'>%zu of %zu cases were predicted, with a mean absolute error of <b>%.1f%%</b>.</p>\n"
           "<p class='soft'>The outer lines are a factor of %g from exact. Point at a dot for its case.</p>\n",
           predicted_count, count, sum_percent / (double)predicted_count, BAND);
    page_end_header(page);
    panels_begin(page);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && cases[end].arch == cases[first].arch)
            end++;
        write_scatter(page, cases + first, end - first, false);
        write_scatter(page, cases + first, end - first, true);
    }
    for (size_t i = 0; i < report->curves->curves.count; i++)
        write_curve(page, &report->curves->curves.items[i]);
    panels_end(page);
    write_summary(page, report->summary);
    write_worst_cases(page, cases, errors_percent, (int)count);
    page_end(page);
    free(errors_percent);
}
