/* The memory hierarchy from top to bottom, with arrows as wide as their traffic. */
#include "cli/html/sections.h"
#include "cli/report/explain.h"

#include <math.h>

enum { WIDTH = 480, BOX_LEFT = 20, BOX_HEIGHT = 36, GAP = 40, LEVEL_COUNT = 4 };
enum { READ_X = 200, WRITE_X = 280, WIDEST_ARROW = 44, HEAD_HEIGHT = 12 };

struct level {
    const char *name;
    struct short_text detail;
    double read_bytes, written_bytes; /* by the level above */
    bool is_limiter;
};

static void draw_arrow(FILE *page, double x, double from_y, double to_y, double share)
{
    double half = fmax(share * WIDEST_ARROW, 2) / 2, head_half = half + 6;
    double neck_y = to_y + copysign(HEAD_HEIGHT, from_y - to_y);
    markup(page,
           "<path class='flow' style='--series:var(--s%d)' opacity='%g' d='M%.1f %.1fV%.1fH%.1fL%.1f %.1fL%.1f "
           "%.1fH%.1fV%.1fZ'/>",
           from_y > to_y ? 0 : 2, share > 0 ? 1 : 0.25, x - half, from_y, neck_y, x - head_half, x, to_y, x + head_half,
           neck_y, x + half, from_y);
}

static void draw_level(FILE *page, const struct level *level, int top, double most_bytes)
{
    markup(page,
           "<rect class='box %s' x='%d' y='%d' width='%d' height='%d' rx='6'/>"
           "<text class='strong' x='%d' y='%d'>%s</text><text x='%d' y='%d' text-anchor='end'>%s</text>\n",
           level->is_limiter ? "marked" : "", BOX_LEFT, top + 1, WIDTH - 2 * BOX_LEFT, BOX_HEIGHT - 2, BOX_LEFT + 12,
           top + 23, level->name, WIDTH - BOX_LEFT - 12, top + 23, level->detail.text);
    if (!top)
        return;
    draw_arrow(page, READ_X, top - 3, top - GAP + 3, level->read_bytes / most_bytes);
    draw_arrow(page, WRITE_X, top - GAP + 3, top - 3, level->written_bytes / most_bytes);
    markup(page, "<text x='%d' y='%d' text-anchor='end'>%s read</text><text x='%d' y='%d'>%s written</text>\n",
           READ_X - 34, top - 15, format_bytes(level->read_bytes).text, WRITE_X + 34, top - 15,
           format_bytes(level->written_bytes).text);
}

static void write_access_quality(FILE *page, const struct kernel_result *kernel)
{
    const double *counters = kernel->counters;
    double loads = counters[COUNTER_L1_LOAD_REQUESTS], stores = counters[COUNTER_L1_STORE_REQUESTS];
    markup(page, "<p>");
    if (loads > 0)
        markup(page, "A load takes %.1f sectors. ", counters[COUNTER_L1_LOAD_SECTORS] / loads);
    if (stores > 0)
        markup(page, "A store takes %.1f sectors. ", counters[COUNTER_L1_STORE_SECTORS] / stores);
    double local_sectors = counters[COUNTER_L1_LOCAL_LOAD_SECTORS] + counters[COUNTER_L1_LOCAL_STORE_SECTORS];
    if (local_sectors > 0)
        markup(page, "Local memory makes %s of L1's traffic. ", format_bytes(BYTES_PER_SECTOR * local_sectors).text);
    if (atomic_sectors(counters) > 0)
        markup(page, "Atomics send another %s through L1 to L2. ",
               format_bytes(BYTES_PER_SECTOR * atomic_sectors(counters)).text);
    if (shared_passes(kernel) > 0)
        markup(page, "Bank conflicts cause %.0f%% of shared memory's %s passes.", bank_conflict_percent(kernel),
               format_count(shared_passes(kernel)).text);
    markup(page, "</p>");
}

static struct short_text describe_cache(const struct arch_cache *cache, const char *per,
                                        const struct kernel_result *kernel, enum counter lookups, enum counter hit_rate)
{
    struct short_text size = format_quantity((double)cache->size_bytes, DIMENSION_BYTES);
    return kernel->counters[lookups] > 0 ? brief("%s%s, %.0f%% hits", size.text, per, kernel->counters[hit_rate])
                                         : brief("%s%s", size.text, per);
}

/* The analytic model knows nothing of an operator above L2. */
void write_memory_diagram(FILE *page, const struct arch *arch, const struct kernel_result *kernel)
{
    const double *counters = kernel->counters;
    struct level levels[LEVEL_COUNT] = {
        {"SMs",
         .detail = brief("%u, issuing in %.0f%% of their slots", arch->sm.count, counters[COUNTER_ISSUE_ACTIVE])},
        {"L1", describe_cache(&arch->l1.cache, " each", kernel, COUNTER_L1_SECTORS, COUNTER_L1_HIT_RATE),
         BYTES_PER_SECTOR * l1_read_sectors(counters), BYTES_PER_SECTOR * l1_written_sectors(counters),
         kernel->limiter == LIMITER_L1},
        {"L2", describe_cache(&arch->l2.cache, "", kernel, COUNTER_L2_SECTORS, COUNTER_L2_HIT_RATE),
         BYTES_PER_SECTOR * counters[COUNTER_L2_READ_SECTORS], BYTES_PER_SECTOR * counters[COUNTER_L2_WRITE_SECTORS],
         kernel->limiter == LIMITER_L2 || kernel->limiter == LIMITER_ATOMICS},
        {"DRAM",
         brief("%.0f GB/s, %.0f%% of the peak", dram_bytes_per_s(kernel) / 1e9,
               percent_of(dram_bytes_per_s(kernel), arch->dram.bandwidth_bytes_per_s)),
         counters[COUNTER_DRAM_READ_BYTES], counters[COUNTER_DRAM_WRITE_BYTES], kernel->limiter == LIMITER_DRAM},
    };
    int first = kernel->op.text ? 1 : 0;
    if (first)
        levels[first] = (struct level){"SMs", .detail = brief("%u", arch->sm.count)};
    double most_bytes = 1;
    for (int i = first; i < LEVEL_COUNT; i++)
        most_bytes = fmax(most_bytes, fmax(levels[i].read_bytes, levels[i].written_bytes));
    panel_begin(page, "Where the bytes go");
    markup(page, "<svg viewBox='0 0 %d %d' role='img' aria-label='Traffic between the levels of memory'>\n", WIDTH,
           (LEVEL_COUNT - first) * (BOX_HEIGHT + GAP) - GAP);
    for (int i = first; i < LEVEL_COUNT; i++)
        draw_level(page, &levels[i], (i - first) * (BOX_HEIGHT + GAP), most_bytes);
    markup(page, "</svg>\n");
    write_access_quality(page, kernel);
    panel_end(page);
}
