/* Waste that a kernel's author can often remove, and the source line with the most of it. */
#include "cli/html/sections.h"
#include "cli/report/lines.h"
#include "results/grid.h"

#include <math.h>

/* What it takes to be worth a word. */
static const double LEAST_CONFLICT_PERCENT = 25, LEAST_L1_PERCENT = 25, MOST_LANES = 20, MOST_OCCUPANCY_PERCENT = 35;
static const double MOST_WAVES_WITH_TAIL = 3, MOST_TAIL = 0.4;

struct findings {
    FILE *page;
    const struct prediction *prediction;
    const struct kernel_result *kernel;
    bool has_any;
};

static void begin_finding(struct findings *findings, const char *name)
{
    if (!findings->has_any)
        markup(findings->page, "<ul class='findings'>\n");
    findings->has_any = true;
    markup(findings->page, "<li><b>%s.</b> ", name);
}

static double conflicts_in(const struct instruction_profile *profile)
{
    return (double)profile->bank_conflicts;
}

static double spare_sectors_in(const struct instruction_profile *profile)
{
    return (double)profile->sectors - COALESCED_SECTORS * (double)profile->requests;
}

static void name_worst_line(const struct findings *findings, double (*waste_in)(const struct instruction_profile *))
{
    const struct code_profile *profile = profile_of(findings->prediction, findings->kernel);
    if (!profile)
        return;
    struct line_list list = lines_of(findings->prediction, profile);
    const struct line_profile *worst = list.lines.items;
    for (size_t i = 1; i < list.lines.count; i++)
        if (waste_in(&list.lines.items[i].sum) > waste_in(&worst->sum))
            worst = &list.lines.items[i];
    if (worst && worst->line)
        markup(findings->page, ", above all at %s", describe_line(list.code, worst->file, worst->line).text);
    array_free(&list.lines);
}

static void find_in_accesses(struct findings *findings)
{
    const struct kernel_result *kernel = findings->kernel;
    if (bank_conflict_percent(kernel) >= LEAST_CONFLICT_PERCENT &&
        percent_of(kernel->bounds_us[LIMITER_L1], kernel->time_us) >= LEAST_L1_PERCENT) {
        begin_finding(findings, "Bank conflicts");
        markup(findings->page, "They cause %.0f%% of shared memory's passes", bank_conflict_percent(kernel));
        name_worst_line(findings, conflicts_in);
        markup(findings->page, ". Padding a tile's rows often removes them.\n");
    }
    const double *counters = kernel->counters;
    double per_load = counters[COUNTER_L1_LOAD_SECTORS] / fmax(counters[COUNTER_L1_LOAD_REQUESTS], 1);
    double per_store = counters[COUNTER_L1_STORE_SECTORS] / fmax(counters[COUNTER_L1_STORE_REQUESTS], 1);
    if (fmax(per_load, per_store) > COALESCED_SECTORS) {
        begin_finding(findings, "Scattered accesses");
        markup(findings->page, "A warp's %s takes %.1f sectors", per_load >= per_store ? "load" : "store",
               fmax(per_load, per_store));
        name_worst_line(findings, spare_sectors_in);
        markup(findings->page, ". Neighbouring floats would take 4.\n");
    }
}

static void find_in_shape(struct findings *findings, const struct launch *launch)
{
    const double *counters = findings->kernel->counters;
    double waves = counters[COUNTER_WAVES], lanes = counters[COUNTER_THREADS_PER_INSTRUCTION];
    uint32_t sm_count = findings->prediction->card->arch.sm.count;
    if (lanes > 0 && lanes <= MOST_LANES) {
        begin_finding(findings, "Idle lanes");
        markup(findings->page, "An instruction has %.1f of its 32 lanes active, on average.\n", lanes);
    }
    if (2 * dimensions_volume(shown_grid(launch)) <= sm_count) {
        begin_finding(findings, "Idle SMs");
        markup(findings->page, "The grid has work for only %u of the %u SMs.\n",
               (unsigned)dimensions_volume(shown_grid(launch)), sm_count);
    } else if (waves > 1 && waves < MOST_WAVES_WITH_TAIL && fmod(waves, 1) > 0 && fmod(waves, 1) <= MOST_TAIL) {
        begin_finding(findings, "A thin last wave");
        markup(findings->page, "The grid is %.2f times what the GPU holds at once.\n", waves);
    }
    if (findings->kernel->limiter == LIMITER_LATENCY && waves >= 1 &&
        counters[COUNTER_POSSIBLE_OCCUPANCY] <= MOST_OCCUPANCY_PERCENT) {
        begin_finding(findings, "Few warps to hide latency");
        markup(findings->page, "There is room for %s.\n", explain_occupancy(findings->kernel).text);
    }
}

void write_findings(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    if (kernel->op.text)
        return;
    struct findings findings = {page, prediction, kernel, false};
    find_in_accesses(&findings);
    find_in_shape(&findings, launch_of(prediction, kernel));
    if (findings.has_any)
        markup(page, "</ul>\n");
}
