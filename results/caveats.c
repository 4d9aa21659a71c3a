#include "results/caveats.h"

#include "archs/stock.h"
#include "common/text.h"

#include <math.h>

bool kernel_is_untraced(const struct kernel_result *kernel)
{
    return !strcmp(kernel->method, "untraced");
}

bool kernel_is_explained(const struct kernel_result *kernel)
{
    return !kernel_is_untraced(kernel) && !kernel_is_scaled(kernel);
}

bool total_is_whole(const struct result *result)
{
    return result_coverage(result) >= FULL_COVERAGE && !result->was_interrupted;
}

/* A bound may be far below the truth, so it makes a total partial as missing work does. */
const char *total_mark(const struct result *result)
{
    if (total_is_whole(result))
        return "";
    bool lacks_work = result->was_interrupted || result_coverage(result) + result->shortfall.scaled < FULL_COVERAGE;
    return lacks_work || result->shortfall.scaled == 0 ? "partial" : "scaled";
}

enum fit result_fit(const struct result *result, const struct arch *arch)
{
    double size_bytes = (double)arch->dram.size_bytes;
    if (result->peak_memory_bytes > size_bytes || result->too_little_memory_bytes >= size_bytes)
        return FIT_NO;
    return result->enough_memory_bytes > 0 && result->enough_memory_bytes <= size_bytes ? FIT_YES : FIT_UNKNOWN;
}

double result_peak_memory_bytes(const struct result *result, const struct arch *arch)
{
    bool is_counted = result_fit(result, arch) == FIT_NO || (result->peak_memory_bytes > 0 && !result->memory_is_bound);
    return is_counted ? round(result->peak_memory_bytes) : NAN;
}

bool card_energy_is_measured(const struct card *card)
{
    const struct origin *origin = card_origin_of(card, &card->arch.power.active_w);
    const char *trust = card_trust(card);
    bool was_measured_here = text_starts_with(origin->comment, "measured") && origin->remoteness == 0;
    return was_measured_here && (!strcmp(trust, "measured") || !strcmp(trust, CALIBRATED_EVIDENCE));
}
