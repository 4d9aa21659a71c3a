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

/* What one lane moves in a load, a store or an atomic. */
unsigned sass_access_bytes(const struct sass_instruction *instruction);

/* The shape and the element sizes of a warp's or a warpgroup's matrix instruction. */
struct sass_matrix_shape {
    unsigned m, n, k, input_bits, accumulator_bits;
};

struct sass_matrix_shape sass_matrix_shape(const struct sass_instruction *instruction);

#define SASS_WARPGROUP_MMA "HGMMA IGMMA QGMMA BGMMA"
#define SASS_TEXTURE "TEX TLD TLD4 TXD TXQ TMML"
#define SASS_MEMORY "LD LDG LDS LDL LDSM LDGMC ST STG STS STL STSM ATOM ATOMG ATOMS RED REDG"

#endif
