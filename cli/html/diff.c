/* The page of a diff: each figure that changed as a pair of bars, and then each side's explanation. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/report/differences.h"

#include <math.h>
#include <stdlib.h>

enum { COLOUR_OF_A = SERIES_GREY, COLOUR_OF_B = 0 };

/* Totals have units of their own. The rows of any other kind share a scale. */
static double full_scale(const struct difference_list *list, const struct difference *row)
{
    double most = fmax(row->a, row->b);
    for (size_t i = 0; row->kind != DIFFERENCE_TOTAL && i < list->rows.count; i++)
        if (list->rows.items[i].kind == row->kind)
            most = fmax(most, fmax(list->rows.items[i].a, list->rows.items[i].b));
    return most;
}

static void write_row(FILE *page, const struct difference *row, double most)
{
    markup(page, "<div class='bar'><span>%s <small>%s &rarr; %s</small></span><b>%s</b>", row->label,
           format_side(row, row->a).text, format_side(row, row->b).text, format_change(row).text);
    write_track(page, percent_of(row->a, most), COLOUR_OF_A);
    write_track(page, percent_of(row->b, most), COLOUR_OF_B);
    markup(page, "</div>\n");
}

static void write_differences(FILE *page, const struct result *a, const struct result *b)
{
    struct difference_list list = differences_of(a, b);
    panels_begin(page);
    for (size_t i = 0; i < list.rows.count; i++) {
        const struct difference *row = &list.rows.items[i];
        if (!i || row->kind != row[-1].kind)
            panel_begin(page, difference_kinds[row->kind].heading);
        write_row(page, row, full_scale(&list, row));
        if (i + 1 < list.rows.count && row->kind == row[1].kind)
            continue;
        legend_begin(page);
        legend_entry(page, COLOUR_OF_A, "A");
        legend_entry(page, COLOUR_OF_B, "B");
        legend_end(page);
        panel_end(page);
    }
    panels_end(page);
    difference_list_free(&list);
}

static void write_side(FILE *page, const struct prediction *side, const char *letter)
{
    const struct kernel_result *kernel = side->result.kernels.items;
    if (side->result.kernels.count != 1 || !kernel_is_explained(kernel))
        return;
    markup(page, "<h2>Why %s takes %s</h2>\n<p>%s</p>\n", letter, format_time(kernel->time_us).text,
           explain_limiter(side->card, kernel).text);
    write_findings(page, side, kernel);
    write_kernel_panels(page, side, kernel);
}

void write_diff_page(FILE *page, const struct report *report)
{
    const struct prediction *a = &report->predictions[0], *b = &report->predictions[1];
    char *of_a = describe_side(a), *of_b = describe_side(b);
    page_begin(page, "What changed", describe_speed(a, b).text);
    markup(page, "<p class='lead'><b>A</b> is %s.</p>\n<p class='lead'><b>B</b> is %s.</p>\n", of_a, of_b);
    free(of_a);
    free(of_b);
    struct tile tiles[] = {{"A", format_time(a->result.time_us), format_energy(a->result.energy_j)},
                           {"B", format_time(b->result.time_us), format_energy(b->result.energy_j)}};
    write_tiles(page, tiles, COUNT_OF(tiles));
    page_end_header(page);
    write_differences(page, &a->result, &b->result);
    write_side(page, a, "A");
    write_side(page, b, "B");
}
