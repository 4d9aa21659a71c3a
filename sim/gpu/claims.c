#include "sim/gpu/claims.h"

#include <math.h>

/* Shares of the variance of the blocks' ends that their counts explain. */
#define RELATED_FIT 0.5
#define EQUAL_PIECES_FIT 0.9

void claims_add(struct claims *claims, uint64_t address, uint32_t count, double end_ns)
{
    claims->has_other_address |= claims->blocks > 0 && claims->address != address;
    claims->address = address;
    claims->blocks++;
    claims->counts += count;
    claims->counts_squared += (double)count * count;
    claims->ends_ns += end_ns;
    claims->ends_squared += end_ns * end_ns;
    claims->products += count * end_ns;
}

double claims_fair_end_ns(const struct claims *claims, double end_ns)
{
    if (claims->has_other_address || claims->blocks < 2)
        return end_ns;
    double mean_count = claims->counts / claims->blocks, mean_ns = claims->ends_ns / claims->blocks;
    double count_variance = claims->counts_squared / claims->blocks - mean_count * mean_count;
    double end_variance = claims->ends_squared / claims->blocks - mean_ns * mean_ns;
    double covariance = claims->products / claims->blocks - mean_count * mean_ns;
    if (count_variance <= 0 || end_variance <= 0 || covariance <= 0)
        return end_ns;
    double piece_ns = covariance / count_variance, fit = piece_ns * covariance / end_variance;
    if (fit < RELATED_FIT || piece_ns * mean_count < mean_ns / 2)
        return end_ns;
    /* Equal pieces go in whole rounds. Of unequal ones, about half of one sticks out. */
    double last_pieces = fit >= EQUAL_PIECES_FIT ? ceil(mean_count) - mean_count : 0.5;
    bool was_fair = end_ns < mean_ns + (last_pieces + 0.5) * piece_ns;
    return was_fair ? end_ns : mean_ns + last_pieces * piece_ns;
}
