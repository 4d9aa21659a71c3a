/* What a listing leaves unsaid about operands: which are written, and how many registers each spans. */
#ifndef FRONTEND_SASS_WIDTHS_H
#define FRONTEND_SASS_WIDTHS_H

#include "frontend/sass/listing.h"

/* Counts of 32-bit registers. Sources are numbered among those that are not predicates. */
struct sass_widths {
    uint8_t destinations[2];
    uint8_t sources[SASS_MAX_OPERANDS];
};

/* The destinations are this many leading operands. */
unsigned sass_destination_count(const struct sass_instruction *instruction);
struct sass_widths sass_widths(const struct sass_instruction *instruction);

/* The shape and the element sizes of a warp's or a warpgroup's matrix instruction. */
struct sass_matrix_shape {
    unsigned m, n, k, input_bits, accumulator_bits;
};

struct sass_matrix_shape sass_matrix_shape(const struct sass_instruction *instruction);

#endif
