#include "results/limiter.h"

#include "archs/stock.h"
#include "archs/values.h"
#include "common/percent.h"
#include "common/text.h"
#include "common/units.h"

#include <ctype.h>

/* Another resource is worth a mention when its bound is this close to the limiter's. */
static const double CLOSE_SECOND = 0.9;

#define say(sentence, ...) text_append((sentence)->text, sizeof((sentence)->text), __VA_ARGS__)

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
