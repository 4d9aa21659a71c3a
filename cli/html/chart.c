#include "cli/html/chart.h"

#include "cli/html/page.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 280, LEFT = 74, RIGHT = WIDTH - 30, TOP = 26, BOTTOM = HEIGHT - 46 };
enum { CHARACTER_WIDTH = 8, USUAL_TICKS = 5, MAX_TICKS = 40 };

void scale_fit(struct scale *scale, double value)
{
    if (!(value > 0) || !isfinite(value))
        return;
    scale->least = scale->least > 0 ? fmin(scale->least, value) : value;
    scale->most = fmax(scale->most, value);
}

static double tick_step(const struct scale *scale)
{
    if (scale->is_logarithmic)
        return pow(10, ceil(log10(scale->most / scale->least) / (USUAL_TICKS + 2)));
    double rough = (scale->is_signed ? 2 : 1) * scale->most / USUAL_TICKS, power = pow(10, floor(log10(rough)));
    return power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
}

static void round_range(struct scale *scale)
{
    if (scale->most <= 0)
        scale->least = scale->most = 1;
    if (scale->is_logarithmic && !scale->has_own_ticks) {
        scale->least = pow(10, floor(log10(scale->least)));
        scale->most = fmax(pow(10, ceil(log10(scale->most))), 10 * scale->least);
        scale->step = tick_step(scale);
    } else if (!scale->is_logarithmic) {
        scale->step = tick_step(scale);
        if (!scale->has_own_ticks)
            scale->most = ceil(scale->most / scale->step) * scale->step;
        scale->least = scale->is_signed ? -scale->most : 0;
    }
}

static double share_of(const struct scale *scale, double value)
{
    double share = scale->is_logarithmic ? log(value / scale->least) / log(scale->most / scale->least)
                                         : (value - scale->least) / (scale->most - scale->least);
    return fmin(fmax(share, 0), 1);
}

static struct xy place(const struct chart *chart, struct xy point)
{
    return (struct xy){LEFT + share_of(&chart->x, point.x) * (RIGHT - LEFT),
                       BOTTOM - share_of(&chart->y, point.y) * (BOTTOM - TOP)};
}

void chart_x_tick(struct chart *chart, double x, const char *label)
{
    double at = place(chart, (struct xy){x, 0}).x, half_width = CHARACTER_WIDTH * (double)strlen(label) / 2;
    if (at - half_width < chart->last_tick_end)
        return;
    markup(chart->page, "<path class='grid' d='M%.1f %dV%d'/>", at, TOP, BOTTOM);
    chart->last_tick_end = at + half_width + CHARACTER_WIDTH;
    markup(chart->page, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", fmin(at, WIDTH - half_width),
           BOTTOM + 18, label);
}

static void y_tick(struct chart *chart, double y, const char *label)
{
    double at = place(chart, (struct xy){0, y}).y;
    markup(chart->page, "<path class='grid' d='M%d %.1fH%d'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>\n", LEFT,
           at, RIGHT, LEFT - 6, at + 4, label);
}

static void draw_ticks(struct chart *chart, const struct scale *scale,
                       void (*draw)(struct chart *, double, const char *))
{
    double step = scale->step;
    for (int i = 0; !scale->has_own_ticks && i < MAX_TICKS; i++) {
        double tick = scale->is_logarithmic ? scale->least * pow(step, i) : (round(scale->least / step) + i) * step;
        if (tick > scale->most * 1.001)
            break;
        draw(chart, tick, (scale->format && tick > 0 ? scale->format(tick) : brief("%g", tick)).text);
    }
}

struct short_text format_time_tick(double us)
{
    return us >= 1e6 ? brief("%g s", us / 1e6) : us >= 1e3 ? brief("%g ms", us / 1e3) : brief("%g us", us);
}

void chart_begin(struct chart *chart, const char *description)
{
    round_range(&chart->x);
    round_range(&chart->y);
    markup(chart->page, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>\n", WIDTH, HEIGHT, description);
    markup(chart->page, "<text x='0' y='12'>%s</text><text x='%d' y='%d' text-anchor='middle'>%s</text>\n",
           chart->y.title, (LEFT + RIGHT) / 2, HEIGHT - 6, chart->x.title);
    draw_ticks(chart, &chart->x, chart_x_tick);
    draw_ticks(chart, &chart->y, y_tick);
}

void chart_end(const struct chart *chart)
{
    markup(chart->page, "</svg>\n");
}

void chart_line(const struct chart *chart, const struct xy *points, size_t count, int series)
{
    markup(chart->page, "<polyline class='%s' style='--series:var(--s%d)' points='", series < 0 ? "guide" : "line",
           series < 0 ? 0 : series % SERIES_COLOURS);
    for (size_t i = 0; i < count; i++)
        markup(chart->page, "%.1f,%.1f ", place(chart, points[i]).x, place(chart, points[i]).y);
    markup(chart->page, "'/>\n");
}

void chart_dot(const struct chart *chart, struct xy point, int series, const char *tooltip)
{
    markup(chart->page,
           "<circle class='dot' style='--series:var(--s%d)' cx='%.1f' cy='%.1f' r='4'><title>%s</title></circle>\n",
           series % SERIES_COLOURS, place(chart, point).x, place(chart, point).y, tooltip);
}

void chart_label(const struct chart *chart, struct xy point, const char *text)
{
    markup(chart->page, "<text x='%.1f' y='%.1f' text-anchor='end'>%s</text>\n", place(chart, point).x - 4,
           place(chart, point).y - 5, text);
}

void legend_begin(FILE *page)
{
    markup(page, "<div class='legend'>");
}

void legend_entry(FILE *page, int series, const char *text)
{
    markup(page, "<span><i style='--series:var(--s%d)'></i>%s</span>", series % SERIES_COLOURS, text);
}

void legend_end(FILE *page)
{
    markup(page, "</div>\n");
}
