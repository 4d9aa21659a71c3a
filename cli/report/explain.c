#include "cli/report/explain.h"

#include "cli/report/parts.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Another resource is worth a mention when its bound is this close to the limiter's. */
static const double CLOSE_SECOND = 0.9;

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

struct sentence explain_limiter(const struct kernel_result *kernel)
{
    struct sentence sentence = {""};
    say(&sentence, "Limited by %s", limiter_rows[kernel->limiter].phrase);
    (kernel->limiter == LIMITER_LATENCY ? explain_latency : explain_bound)(kernel, &sentence);
    return sentence;
}

struct sentence explain_occupancy(const struct kernel_result *kernel)
{
    /* In a tie the first is named: a program cannot lift the slots' limits. */
    static const struct {
        enum counter counter;
        const char *name;
    } limits[] = {{COUNTER_LIMIT_WARPS, "warp slots"},
                  {COUNTER_LIMIT_BLOCKS, "block slots"},
                  {COUNTER_LIMIT_REGISTERS, "registers"},
                  {COUNTER_LIMIT_SHARED, "shared memory"}};
    size_t tightest = 0;
    for (size_t i = 1; i < COUNT_OF(limits); i++)
        if (kernel->counters[limits[i].counter] < kernel->counters[limits[tightest].counter])
            tightest = i;
    double blocks = kernel->counters[limits[tightest].counter];
    struct sentence sentence = {""};
    say(&sentence, "%.0f block%s an SM, limited by %s", blocks, blocks == 1 ? "" : "s", limits[tightest].name);
    return sentence;
}
