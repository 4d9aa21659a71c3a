/* Why one launch takes its time, as panels of bars. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/report/explain.h"
#include "cli/report/operator.h"
#include "results/grid.h"

#include <math.h>

enum { MAX_STALL_ROWS = 8 };

static void write_bounds(FILE *page, const struct kernel_result *kernel)
{
    panel_begin(page, "Least time that each resource allows");
    bar_row(page, "Predicted", NULL, 100, format_time(kernel->time_us).text, kernel->limiter == LIMITER_LATENCY);
    for (int i = -1; (i = next_largest(kernel->bounds_us, LIMITER_COUNT, i)) >= 0;) {
        double percent = percent_of(kernel->bounds_us[i], kernel->time_us);
        if (percent >= LEAST_SHOWN_PERCENT)
            bar_row(page, limiter_rows[i].phrase, NULL, percent, format_time(kernel->bounds_us[i]).text,
                    (enum limiter)i == kernel->limiter);
    }
    panel_end(page);
}

static void write_stalls(FILE *page, const struct kernel_result *kernel)
{
    const double *stalls = &kernel->counters[COUNTER_FIRST_STALL];
    if (stalled_warp_cycles(kernel) <= 0)
        return;
    panel_begin(page, "What warps spend their time on");
    for (int i = -1, rank = 0; (i = next_largest(stalls, COUNTER_COUNT - COUNTER_FIRST_STALL, i)) >= 0; rank++) {
        double percent = percent_of(stalls[i], stalled_warp_cycles(kernel));
        if (percent >= LEAST_SHOWN_PERCENT && rank < MAX_STALL_ROWS)
            bar_row(page, stall_name(COUNTER_FIRST_STALL + i).text, counter_rows[COUNTER_FIRST_STALL + i].help, percent,
                    format_percent(percent).text, rank == 0);
    }
    panel_end(page);
}

/* A square for each of an SM's warp slots. */
static void write_slots(FILE *page, const struct kernel_result *kernel, uint32_t slots)
{
    long used = lround(slots * kernel->counters[COUNTER_ACHIEVED_OCCUPANCY] / 100);
    long possible = lround(slots * kernel->counters[COUNTER_POSSIBLE_OCCUPANCY] / 100);
    markup(page, "<div class='slots' role='img' aria-label='Warp slots'>");
    for (long slot = 0; slot < slots; slot++)
        markup(page, "<i style='--series:var(--%s)'></i>", slot < used ? "s0" : slot < possible ? "s7" : "track");
    markup(page, "</div>\n");
    legend_begin(page);
    legend_entry(page, 0, brief("%.0f%% of the warp slots in use", kernel->counters[COUNTER_ACHIEVED_OCCUPANCY]).text);
    legend_entry(page, SERIES_GREY, brief("%.0f%% possible", kernel->counters[COUNTER_POSSIBLE_OCCUPANCY]).text);
    legend_end(page);
}

static void write_occupancy(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    const double *counters = kernel->counters;
    const struct launch *launch = launch_of(prediction, kernel);
    const struct short_text needs[OCCUPANCY_LIMIT_COUNT] = {
        brief("%s threads a block", format_count((double)dimensions_volume(launch->block)).text),
        brief("%s blocks, in %.2f waves", format_count((double)dimensions_volume(shown_grid(launch))).text,
              counters[COUNTER_WAVES]),
        brief("%u a thread", launch->registers_per_thread),
        brief("%s a block, of %s", format_quantity(launch->shared_bytes, DIMENSION_BYTES).text,
              format_quantity(counters[COUNTER_CARVEOUT], DIMENSION_BYTES).text),
        prediction->card->arch.sm.barriers ? brief("%u for all of an SM's blocks", prediction->card->arch.sm.barriers)
                                           : brief("no limit on this GPU")};
    for (size_t i = 0; i < OCCUPANCY_LIMIT_COUNT; i++) {
        double blocks = counters[occupancy_limits[i].counter];
        bar_row(page, occupancy_limits[i].name, needs[i].text,
                fmin(100, percent_of(blocks, counters[COUNTER_LIMIT_BLOCKS])), format_count(blocks).text,
                i == tightest_limit(kernel));
    }
    write_slots(page, kernel, prediction->card->arch.sm.max_warps);
}

/* The rows that the terminal shows. */
static void write_plan(FILE *page, const struct arch *arch, const struct kernel_result *kernel)
{
    struct table table = {.alignment = "ll"};
    add_operator_rows(&table, kernel, arch);
    for (size_t i = 0; i + 1 < table.cells.count; i += 2)
        markup(page, "<p><b>%s:</b> %s</p>\n", table.cells.items[i], table.cells.items[i + 1]);
    table_free(&table);
}

static void write_energy(FILE *page, const struct card *card, const struct kernel_result *kernel)
{
    int ranked[SERIES_GREY], count = 0;
    for (int i = -1; count < SERIES_GREY && (i = next_largest(kernel->energy_parts_j, ENERGY_PART_COUNT, i)) >= 0;)
        if (percent_of(kernel->energy_parts_j[i], kernel->energy_j) >= LEAST_SHOWN_PERCENT)
            ranked[count++] = i;
    markup(page, "<h3>Energy%s: %s at %.0f W</h3>\n<span class='track stack'>",
           card_energy_is_measured(card) ? "" : " (estimate)", format_energy(kernel->energy_j).text,
           kernel_watts(kernel));
    for (int rank = 0; rank < count; rank++)
        markup(page, "<i style='width:%.1f%%;--series:var(--s%d)'></i>",
               percent_of(kernel->energy_parts_j[ranked[rank]], kernel->energy_j), rank);
    markup(page, "</span>\n");
    legend_begin(page);
    for (int rank = 0; rank < count; rank++)
        legend_entry(page, rank,
                     brief("%s %.0f%%", energy_part_names[ranked[rank]],
                           percent_of(kernel->energy_parts_j[ranked[rank]], kernel->energy_j))
                         .text);
    legend_end(page);
    if (is_slowed_by_power(kernel))
        markup(page, "<p>That is in a loop, which the power limit slows to %s.</p>",
               format_time(kernel->sustained_us).text);
}

void add_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    write_bounds(page, kernel);
    write_stalls(page, kernel);
    write_memory_diagram(page, &prediction->card->arch, kernel);
    panel_begin(page, kernel->op.text ? "How a library would run it" : "Blocks that fit an SM");
    if (kernel->op.text)
        write_plan(page, &prediction->card->arch, kernel);
    else
        write_occupancy(page, prediction, kernel);
    write_energy(page, prediction->card, kernel);
    panel_end(page);
}

void write_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    panels_begin(page);
    add_kernel_panels(page, prediction, kernel);
    panels_end(page);
}
