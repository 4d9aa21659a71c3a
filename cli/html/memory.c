/* The memory hierarchy from top to bottom, with arrows as wide as their traffic; and L2's miss-ratio curve. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "common/text.h"

#include <math.h>

enum { SECTOR_BYTES = 32, WIDTH = 480, BOX_LEFT = 40, BOX_HEIGHT = 42, GAP = 44, LEVEL_COUNT = 4 };
enum { READ_X = 200, WRITE_X = 280, WIDEST_ARROW = 44, HEAD_HEIGHT = 12 };

struct level {
    const char *name;
    char detail[96];
    double read_bytes, written_bytes; /* by the level above */
    bool is_limiter;
};

static void draw_arrow(FILE *page, double x, double from_y, double to_y, double share)
{
    double half = fmax(share * WIDEST_ARROW, 2) / 2, head_half = half + 6;
    double neck_y = to_y + copysign(HEAD_HEIGHT, from_y - to_y);
    markup(page, "<path class='flow' opacity='%g' d='M%.1f %.1fV%.1fH%.1fL%.1f %.1fL%.1f %.1fH%.1fV%.1fZ'/>",
           share > 0 ? 1 : 0.25, x - half, from_y, neck_y, x - head_half, x, to_y, x + head_half, neck_y, x + half,
           from_y);
}

static void draw_level(FILE *page, const struct level *level, int top, double most_bytes)
{
    markup(page,
           "<rect class='box %s' x='%d' y='%d' width='%d' height='%d' rx='6'/>"
           "<text class='strong' x='%d' y='%d'>%s</text><text x='%d' y='%d' text-anchor='end'>%s</text>\n",
           level->is_limiter ? "marked" : "", BOX_LEFT, top + 1, WIDTH - 2 * BOX_LEFT, BOX_HEIGHT - 2, BOX_LEFT + 12,
           top + 26, level->name, WIDTH - BOX_LEFT - 12, top + 26, level->detail);
    if (!top)
        return;
    draw_arrow(page, READ_X, top - 3, top - GAP + 3, level->read_bytes / most_bytes);
    draw_arrow(page, WRITE_X, top - GAP + 3, top - 3, level->written_bytes / most_bytes);
    markup(page, "<text x='%d' y='%d' text-anchor='end'>%s read</text><text x='%d' y='%d'>%s written</text>\n",
           READ_X - 34, top - 17, format_bytes(level->read_bytes).text, WRITE_X + 34, top - 17,
           format_bytes(level->written_bytes).text);
}

static void write_access_quality(FILE *page, const double *counters)
{
    double passes = counters[COUNTER_SHARED_LOAD_WAVEFRONTS] + counters[COUNTER_SHARED_STORE_WAVEFRONTS];
    double conflicts = counters[COUNTER_SHARED_LOAD_CONFLICTS] + counters[COUNTER_SHARED_STORE_CONFLICTS];
    double loads = counters[COUNTER_L1_LOAD_REQUESTS], stores = counters[COUNTER_L1_STORE_REQUESTS];
    markup(page, "<p>");
    if (loads > 0)
        markup(page, "A load takes %.1f sectors. ", counters[COUNTER_L1_LOAD_SECTORS] / loads);
    if (stores > 0)
        markup(page, "A store takes %.1f sectors. ", counters[COUNTER_L1_STORE_SECTORS] / stores);
    if (loads + stores > 0)
        markup(page, "32 consecutive floats take 4. ");
    if (passes > 0)
        markup(page, "Bank conflicts cause %.0f%% of shared memory's %s passes.", percent_of(conflicts, passes),
               format_count(passes).text);
    markup(page, "</p>");
}

#define describe(level, ...) text_append((level).detail, sizeof(level).detail, __VA_ARGS__)

void write_memory_diagram(FILE *page, const struct arch *arch, const struct kernel_result *kernel)
{
    const double *counters = kernel->counters;
    struct level levels[LEVEL_COUNT] = {
        {.name = "SMs"},
        {"L1", "", SECTOR_BYTES * counters[COUNTER_L1_LOAD_SECTORS], SECTOR_BYTES * counters[COUNTER_L1_STORE_SECTORS],
         kernel->limiter == LIMITER_L1},
        {"L2", "", SECTOR_BYTES * counters[COUNTER_L2_READ_SECTORS], SECTOR_BYTES * counters[COUNTER_L2_WRITE_SECTORS],
         kernel->limiter == LIMITER_L2 || kernel->limiter == LIMITER_ATOMICS},
        {"DRAM", "", counters[COUNTER_DRAM_READ_BYTES], counters[COUNTER_DRAM_WRITE_BYTES],
         kernel->limiter == LIMITER_DRAM},
    };
    double dram_bytes_per_s =
        kernel->time_us > 0 ? (levels[3].read_bytes + levels[3].written_bytes) / kernel->time_us * 1e6 : 0;
    describe(levels[0], "%u, issuing in %.0f%% of their slots", arch->sm.count, counters[COUNTER_ISSUE_ACTIVE]);
    describe(levels[1], "%s each, %.0f%% hits",
             format_quantity((double)arch->l1.cache.size_bytes, DIMENSION_BYTES).text, counters[COUNTER_L1_HIT_RATE]);
    describe(levels[2], "%s, %.0f%% hits", format_quantity((double)arch->l2.cache.size_bytes, DIMENSION_BYTES).text,
             counters[COUNTER_L2_HIT_RATE]);
    describe(levels[3], "%.0f GB/s, %.0f%% of the peak", dram_bytes_per_s / 1e9,
             percent_of(dram_bytes_per_s, arch->dram.bandwidth_bytes_per_s));
    double most_bytes = 1;
    for (int i = 0; i < LEVEL_COUNT; i++)
        most_bytes = fmax(most_bytes, fmax(levels[i].read_bytes, levels[i].written_bytes));
    panel_begin(page, "Where the bytes go");
    markup(page, "<svg viewBox='0 0 %d %d' role='img' aria-label='Traffic between the levels of memory'>\n", WIDTH,
           LEVEL_COUNT * (BOX_HEIGHT + GAP) - GAP);
    for (int i = 0; i < LEVEL_COUNT; i++)
        draw_level(page, &levels[i], i * (BOX_HEIGHT + GAP), most_bytes);
    markup(page, "</svg>\n");
    write_access_quality(page, counters);
    panel_end(page);
}

static struct xy miss_point(const struct prediction *point)
{
    return (struct xy){(double)point->card->arch.l2.cache.size_bytes,
                       100 - hit_rate_of(&point->result, COUNTER_L2_HITS, COUNTER_L2_SECTORS)};
}

static void draw_miss_dot(const struct chart *chart, const struct prediction *point, int series)
{
    char tooltip[128] = "";
    text_append(tooltip, sizeof tooltip, "%s: %.1f%% misses, %s",
                format_quantity(miss_point(point).x, DIMENSION_BYTES).text, miss_point(point).y,
                format_time(point->result.time_us).text);
    chart_dot(chart, miss_point(point), series, tooltip);
}

void write_miss_curve(FILE *page, const struct prediction *actual, const struct report *points)
{
    struct chart chart = {.page = page,
                          .x = {"Size of L2", .is_logarithmic = true, .has_own_ticks = true},
                          .y = {.title = "Misses, % of sectors"}};
    struct xy *curve = allocated(calloc(points->count, sizeof *curve));
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        if (points->predictions[i].failure)
            continue;
        curve[count] = miss_point(&points->predictions[i]);
        scale_fit(&chart.x, curve[count].x);
        scale_fit(&chart.y, curve[count++].y);
    }
    panel_begin(page, "Would another L2 matter?");
    chart_begin(&chart, "L2's miss ratio against its size");
    for (size_t i = 0; i < count; i++)
        chart_x_tick(&chart, curve[i].x, format_quantity(curve[i].x, DIMENSION_BYTES).text);
    chart_line(&chart, curve, count, 0);
    for (size_t i = 0; i < points->count; i++)
        if (!points->predictions[i].failure)
            draw_miss_dot(&chart, &points->predictions[i], 0);
    draw_miss_dot(&chart, actual, 1);
    chart_end(&chart);
    markup(page, "<p>Each dot is a simulation of all the launches. The orange one is %s as it is.</p>",
           actual->card->arch.name);
    panel_end(page);
    free(curve);
}
