#include "cli/report/explain.h"

#include "archs/stock.h"
#include "archs/values.h"
#include "cli/output/format.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Another resource is worth a mention when its bound is this close to the limiter's. */
static const double CLOSE_SECOND = 0.9;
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

double stalled_warp_cycles(const struct kernel_result *kernel)
{
    double sum = 0;
    for (enum counter stall = COUNTER_FIRST_STALL; stall < COUNTER_COUNT; stall++)
        sum += kernel->counters[stall];
    return sum;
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

/* Issuing, and waiting for one's turn to, are not waits that could explain idle issue slots. */
static enum counter longest_wait(const struct kernel_result *kernel)
{
    enum counter longest = COUNTER_STALL_WAIT;
    for (enum counter stall = COUNTER_FIRST_STALL; stall < COUNTER_COUNT; stall++)
        if (stall != COUNTER_STALL_SELECTED && stall != COUNTER_STALL_NOT_SELECTED &&
            kernel->counters[stall] > kernel->counters[longest])
            longest = stall;
    return longest;
}

static void explain_latency(const struct kernel_result *kernel, struct sentence *sentence)
{
    enum counter wait = longest_wait(kernel);
    const char *cause = counter_rows[wait].help;
    double waves = kernel->counters[COUNTER_WAVES];
    say(sentence, ": no resource is near its limit.");
    if (kernel->counters[wait] > 0)
        say(sentence, " Warps mostly wait for %c%s (%.0f%% of their time), at %.0f%% occupancy.",
            tolower((unsigned char)*cause), cause + 1, percent_of(kernel->counters[wait], stalled_warp_cycles(kernel)),
            kernel->counters[COUNTER_ACHIEVED_OCCUPANCY]);
    if (waves > 0 && waves < 0.5)
        say(sentence, " The grid is too small to fill the GPU.");
}

static void explain_bound(const struct kernel_result *kernel, struct sentence *sentence)
{
    double bound_us = kernel->bounds_us[kernel->limiter];
    say(sentence, ", which alone needs %s (%.0f%% of the time).", format_time(bound_us).text,
        percent_of(bound_us, kernel->time_us));
    for (enum limiter other = 0; other < LIMITER_COUNT; other++)
        if (other != kernel->limiter && bound_us > 0 && kernel->bounds_us[other] >= CLOSE_SECOND * bound_us)
            say(sentence, " Close to it: %s.", limiter_rows[other].phrase);
}

static void explain_key(const struct card *card, const struct kernel_result *kernel, struct sentence *sentence)
{
    struct error unknown;
    const struct parameter *parameter = kernel->limiter_key ? parameter_find(kernel->limiter_key, &unknown) : NULL;
    if (!parameter)
        return;
    enum footing footing = card_footing(card, parameter);
    const char *place = card->origins[parameter - parameters].place;
    say(sentence, " The key that binds is %s (%s%s)", parameter->key, parameter_format(parameter, &card->arch).text,
        !strcmp(parameter->key, "power.limit") ? " W" : "");
    if (footing == FOOTING_INHERITED)
        say(sentence, ", which is only an estimate on this card, inherited from %.*s", (int)strcspn(place, ":"), place);
    else if (footing != FOOTING_OWN)
        say(sentence, ", which is only an estimate on this card%s",
            footing == FOOTING_FITTED ? ", fitted to public timings" : "");
    say(sentence, ".");
}

struct sentence explain_limiter(const struct card *card, const struct kernel_result *kernel)
{
    struct sentence sentence = {""};
    say(&sentence, "Limited by %s", limiter_rows[kernel->limiter].phrase);
    (kernel->limiter == LIMITER_LATENCY ? explain_latency : explain_bound)(kernel, &sentence);
    explain_key(card, kernel, &sentence);
    return sentence;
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
