/* Dropout's masks. A mask follows from its key and is never stored, so a gradient finds the same one again. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_DROPOUT_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_DROPOUT_H

#include "common/numbers.h"

/* What dropout multiplies an element by: 0 with this probability, and otherwise what keeps the mean. */
static inline double dropout_factor(double probability, uint64_t key, int64_t index)
{
    if (probability == 0)
        return 1;
    uint64_t bits = mix_bits(mix_bits(mix_bits(key + 1) + (uint64_t)index + 1));
    return (double)(bits >> 11) * 0x1p-53 < probability ? 0 : 1 / (1 - probability);
}

#endif
