/* L2's miss ratio against its size, and what that does to the time. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "common/numbers.h"

#include <math.h>

/* Writes count as hits in Nsight Compute's hit rate, which would hide what a smaller cache sends on to DRAM. */
static const struct traffic {
    const char *name;
    enum counter dram_bytes, l2_sectors;
    int colour;
} traffics[] = {{"Reads that miss", COUNTER_DRAM_READ_BYTES, COUNTER_L2_READ_SECTORS, 0},
                {"Writes that reach DRAM", COUNTER_DRAM_WRITE_BYTES, COUNTER_L2_WRITE_SECTORS, 2}};

/* NAN if there is no such traffic. Whole lines from DRAM can be more than was asked for. */
static double miss_percent(const struct prediction *point, const struct traffic *traffic)
{
    double percent = counter_percent(&point->result, traffic->dram_bytes, traffic->l2_sectors) / BYTES_PER_SECTOR;
    return percent > 100 ? 100 : percent;
}

static double size_of(const struct prediction *point)
{
    return (double)point->card->arch.l2.cache.size_bytes;
}

static struct short_text format_size(double bytes)
{
    return bytes >= MIB ? brief("%.3g MiB", bytes / MIB) : brief("%.0f KiB", bytes / KIB);
}

static void draw_curve(const struct chart *chart, const struct report *points, const struct traffic *traffic)
{
    struct xy *curve = allocated(calloc(points->count + 1, sizeof *curve));
    size_t count = 0;
    for (const struct prediction *point = points->predictions; point < points->predictions + points->count; point++) {
        curve[count] = (struct xy){size_of(point), miss_percent(point, traffic)};
        if (isnan(curve[count].y))
            continue;
        chart_dot(chart, curve[count], traffic->colour,
                  brief("%s: %.1f%%, %s", format_size(size_of(point)).text, curve[count].y,
                        format_time(point->result.time_us).text)
                      .text);
        count++;
    }
    chart_line(chart, curve, count, traffic->colour);
    free(curve);
}

/* Against the curve's own point at the actual size, since another engine may have made the curve. */
static void write_verdict(FILE *page, const struct prediction *actual, const struct report *points)
{
    const struct prediction *least = NULL, *same = NULL, *most = NULL;
    for (const struct prediction *point = points->predictions; point < points->predictions + points->count; point++) {
        if (point->failure)
            continue;
        least = least ? least : point;
        same = size_of(point) == size_of(actual) ? point : same;
        most = point;
    }
    if (same)
        markup(page, "<p>The time changes by %s with %s, and by %s with %s. Each dot is %s of all the launches.</p>",
               format_error(least->result.time_us, same->result.time_us).text, format_size(size_of(least)).text,
               format_error(most->result.time_us, same->result.time_us).text, format_size(size_of(most)).text,
               is_modelled(same) ? "the analytic model's estimate" : "a simulation");
}

void write_miss_curve(FILE *page, const struct prediction *actual, const struct report *points)
{
    struct chart chart = {.page = page,
                          .x = {"Size of L2", .is_logarithmic = true, .has_own_ticks = true},
                          .y = {.title = "Miss ratio, %"}};
    for (const struct prediction *point = points->predictions; point < points->predictions + points->count; point++) {
        scale_fit(&chart.x, size_of(point));
        for (size_t i = 0; i < COUNT_OF(traffics); i++)
            scale_fit(&chart.y, miss_percent(point, &traffics[i]));
    }
    scale_fit(&chart.y, 5); /* so that next to no misses look like that */
    panel_begin(page, "Would another L2 matter?");
    chart_begin(&chart, "L2's miss ratio against its size");
    for (size_t i = 0; i < points->count; i++)
        chart_x_tick(&chart, size_of(&points->predictions[i]), format_size(size_of(&points->predictions[i])).text);
    struct xy now[] = {{size_of(actual), 0}, {size_of(actual), chart.y.most}};
    chart_line(&chart, now, COUNT_OF(now), -1);
    chart_label(&chart, now[1], "as it is");
    for (size_t i = 0; i < COUNT_OF(traffics); i++)
        draw_curve(&chart, points, &traffics[i]);
    chart_end(&chart);
    legend_begin(page);
    for (size_t i = 0; i < COUNT_OF(traffics); i++)
        legend_entry(page, traffics[i].colour, traffics[i].name);
    legend_end(page);
    write_verdict(page, actual, points);
    panel_end(page);
}
