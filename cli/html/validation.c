/* The page of a validation: predicted against measured, for each card. */
#include "cli/output/validation.h"
#include "cli/html/chart.h"
#include "cli/html/html.h"
#include "cli/html/page.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

static const double BAND = 1.25;

static void write_summary(FILE *page, const struct summary *summary)
{
    table_begin(page, "<GPU|<Suite|Cases|Mean error|90th percentile|Worst|<Worst case|Roofline's mean error");
    for (const struct summary_row *row = summary->rows.items; row < summary->rows.items + summary->rows.count; row++)
        if (row->quantity == QUANTITY_TIME)
            markup(page,
                   "<tr><td class='text'>%s</td><td class='text'>%s</td><td>%zu</td><td>%.1f%%</td><td>%.1f%%</td>"
                   "<td>%.1f%%</td><td class='text'>%s</td><td>%.1f%%</td></tr>\n",
                   summary_subject(row), row->suite, row->case_count, row->mape_percent, row->p90_percent,
                   row->worst_percent, row->worst_case, row->baseline_mape_percent);
    table_end(page);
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

static void write_card(FILE *page, const struct validation_case *cases, size_t count)
{
    struct chart chart = {.page = page, .x = {"Measured", true, .format = format_time_tick}};
    const char *suites[SERIES_COLOURS] = {0};
    for (size_t i = 0; i < count; i++) {
        if (cases[i].outcome != CASE_PREDICTED)
            continue;
        scale_fit(&chart.x, compare_time(whole_case(&cases[i])).measured);
        scale_fit(&chart.x, compare_time(whole_case(&cases[i])).predicted);
    }
    if (chart.x.most <= 0)
        return;
    chart.y = chart.x;
    chart.y.title = "Predicted";
    panel_begin(page, cases->arch->title);
    chart_begin(&chart, "Predicted against measured time");
    draw_guides(&chart);
    for (size_t i = 0; i < count; i++) {
        if (cases[i].outcome != CASE_PREDICTED)
            continue;
        struct comparison time = compare_time(whole_case(&cases[i]));
        char tooltip[4 * CASE_NAME_BYTES] = "";
        text_append(tooltip, sizeof tooltip, "%s: %s measured, error %+.1f%%", cases[i].label,
                    format_time(time.measured).text, time.error_percent);
        chart_dot(&chart, (struct xy){time.measured, time.predicted}, colour_of(suites, cases[i].suite), tooltip);
    }
    chart_end(&chart);
    legend_begin(page);
    for (int colour = 0; colour < SERIES_COLOURS && suites[colour]; colour++)
        legend_entry(page, colour, suites[colour]);
    legend_end(page);
    panel_end(page);
}

void write_html_validation(const struct validation_report *report, FILE *page)
{
    const struct validation_case *cases = report->list->cases.items;
    size_t count = report->list->cases.count, predicted_count = 0;
    double error_sum_percent = 0;
    for (size_t i = 0; i < count; i++) {
        predicted_count += cases[i].outcome == CASE_PREDICTED;
        error_sum_percent +=
            cases[i].outcome == CASE_PREDICTED ? fabs(compare_time(whole_case(&cases[i])).error_percent) : 0;
    }
    page_begin(page, "Predicted against measured");
    markup(page,
           "<p class='lead'>%zu of %zu cases were predicted, with a mean absolute error of %.1f%%.</p>\n"
           "<p class='soft'>The outer lines are a factor of %g from exact. Point at a dot for its case.</p>\n",
           predicted_count, count, error_sum_percent / (double)predicted_count, BAND);
    panels_begin(page);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && cases[end].arch == cases[first].arch)
            end++;
        write_card(page, cases + first, end - first);
    }
    panels_end(page);
    write_summary(page, report->summary);
    page_end(page);
}
