/* Why one launch takes its time, as panels of bars. */
#include "cli/html/sections.h"
#include "cli/report/explain.h"

#include <math.h>

static void write_bounds(FILE *page, const struct card *card, const struct kernel_result *kernel)
{
    panel_begin(page, "Least time that each resource allows");
    bar_row(page, "Predicted", NULL, 100, format_time(kernel->time_us).text, kernel->limiter == LIMITER_LATENCY);
    for (int i = -1; (i = next_largest(kernel->bounds_us, LIMITER_COUNT, i)) >= 0;) {
        double percent = percent_of(kernel->bounds_us[i], kernel->time_us);
        if (percent >= LEAST_SHOWN_PERCENT)
            bar_row(page, limiter_rows[i].phrase, NULL, percent, format_time(kernel->bounds_us[i]).text,
                    (enum limiter)i == kernel->limiter);
    }
    markup(page, "<p>Energy%s: %s.</p>", energy_is_measured(card) ? "" : " (estimate)", explain_energy(kernel).text);
    panel_end(page);
}

static void write_stalls(FILE *page, const struct kernel_result *kernel)
{
    const double *stalls = &kernel->counters[COUNTER_FIRST_STALL];
    panel_begin(page, "What warps spend their time on");
    for (int i = -1, rank = 0; (i = next_largest(stalls, COUNTER_COUNT - COUNTER_FIRST_STALL, i)) >= 0; rank++) {
        double percent = percent_of(stalls[i], stalled_warp_cycles(kernel));
        if (percent >= LEAST_SHOWN_PERCENT)
            bar_row(page, stall_name(COUNTER_FIRST_STALL + i).text, counter_rows[COUNTER_FIRST_STALL + i].help, percent,
                    format_percent(percent).text, rank == 0);
    }
    panel_end(page);
}

static void write_occupancy(FILE *page, const struct kernel_result *kernel, const struct launch *launch)
{
    const double *counters = kernel->counters;
    double least = INFINITY, slots = counters[COUNTER_LIMIT_BLOCKS];
    for (size_t i = 0; i < OCCUPANCY_LIMIT_COUNT; i++)
        least = fmin(least, counters[occupancy_limits[i].counter]);
    panel_begin(page, "Blocks that fit an SM");
    for (size_t i = 0; i < OCCUPANCY_LIMIT_COUNT; i++) {
        double blocks = counters[occupancy_limits[i].counter];
        bar_row(page, occupancy_limits[i].name, NULL, percent_of(blocks, slots), format_count(blocks).text,
                blocks == least);
    }
    markup(page, "<p>Occupancy is %.0f%% of a possible %.0f%%, over %.2f waves.", counters[COUNTER_ACHIEVED_OCCUPANCY],
           counters[COUNTER_POSSIBLE_OCCUPANCY], counters[COUNTER_WAVES]);
    if (launch)
        markup(page, " %s blocks of %s threads, with %u registers a thread and %s of shared memory.",
               format_count((double)dimensions_volume(launch->grid)).text,
               format_count((double)dimensions_volume(launch->block)).text, launch->registers_per_thread,
               format_quantity(launch->shared_bytes, DIMENSION_BYTES).text);
    markup(page, "</p>");
    panel_end(page);
}

void write_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    panels_begin(page);
    write_bounds(page, prediction->card, kernel);
    if (stalled_warp_cycles(kernel) > 0)
        write_stalls(page, kernel);
    write_memory_diagram(page, &prediction->card->arch, kernel);
    if (kernel->counters[COUNTER_LIMIT_BLOCKS] > 0)
        write_occupancy(page, kernel, launch_of(prediction, kernel));
    panels_end(page);
}
