#include "cli/report/explain.h"

#include "cli/output/format.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

static const double LEAST_NAMED_ENERGY_PERCENT = 5;

#define say(sentence, ...) text_append((sentence)->text, sizeof((sentence)->text), __VA_ARGS__)

struct short_text stall_name(enum counter stall)
{
    static const char marker[] = "stalled_";
    const char *name = strstr(counter_rows[stall].name, marker) + strlen(marker);
    struct short_text text = {""};
    say(&text, "%.*s", (int)strcspn(name, "."), name);
    return text;
}

double shared_passes(const struct kernel_result *kernel)
{
    return kernel->counters[COUNTER_SHARED_LOAD_WAVEFRONTS] + kernel->counters[COUNTER_SHARED_STORE_WAVEFRONTS];
}

double bank_conflict_percent(const struct kernel_result *kernel)
{
    return percent_of(kernel->counters[COUNTER_SHARED_LOAD_CONFLICTS] +
                          kernel->counters[COUNTER_SHARED_STORE_CONFLICTS],
                      shared_passes(kernel));
}

double dram_bytes_per_s(const struct kernel_result *kernel)
{
    double bytes = kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
    return kernel->time_us > 0 ? bytes / kernel->time_us * 1e6 : 0;
}

/* In a tie the first is named: a program cannot lift the slots' limits. */
const struct occupancy_limit occupancy_limits[OCCUPANCY_LIMIT_COUNT] = {{COUNTER_LIMIT_WARPS, "warp slots"},
                                                                        {COUNTER_LIMIT_BLOCKS, "block slots"},
                                                                        {COUNTER_LIMIT_REGISTERS, "registers"},
                                                                        {COUNTER_LIMIT_SHARED, "shared memory"},
                                                                        {COUNTER_LIMIT_BARRIERS, "barriers"}};

size_t tightest_limit(const struct kernel_result *kernel)
{
    size_t tightest = 0;
    for (size_t i = 1; i < OCCUPANCY_LIMIT_COUNT; i++)
        if (kernel->counters[occupancy_limits[i].counter] < kernel->counters[occupancy_limits[tightest].counter])
            tightest = i;
    return tightest;
}

struct sentence explain_occupancy(const struct kernel_result *kernel)
{
    size_t tightest = tightest_limit(kernel);
    double blocks = kernel->counters[occupancy_limits[tightest].counter];
    struct sentence sentence = {""};
    say(&sentence, "%.0f block%s an SM, limited by %s", blocks, blocks == 1 ? "" : "s",
        occupancy_limits[tightest].name);
    return sentence;
}

int next_largest(const double *values, int count, int previous)
{
    int next = -1;
    for (int i = 0; i < count; i++) {
        bool is_left = previous < 0 || values[i] < values[previous] || (values[i] == values[previous] && i > previous);
        if (is_left && (next < 0 || values[i] > values[next]))
            next = i;
    }
    return next;
}

bool is_slowed_by_power(const struct kernel_result *kernel)
{
    return kernel->sustained_us > 1.005 * kernel->time_us;
}

struct sentence explain_energy(const struct kernel_result *kernel)
{
    struct sentence sentence = {""};
    say(&sentence, "%s, %.0f W", format_energy(kernel->energy_j).text, kernel_watts(kernel));
    for (int i = -1, rank = 0; (i = next_largest(kernel->energy_parts_j, ENERGY_PART_COUNT, i)) >= 0; rank++) {
        double percent = percent_of(kernel->energy_parts_j[i], kernel->energy_j);
        if (percent >= LEAST_NAMED_ENERGY_PERCENT)
            say(&sentence, "%s%s %.0f%%", rank ? ", " : ": ", energy_part_names[i], percent);
    }
    if (is_slowed_by_power(kernel))
        say(&sentence, "; in a loop, which the power limit slows to %s", format_time(kernel->sustained_us).text);
    return sentence;
}
