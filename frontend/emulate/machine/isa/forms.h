/* The instruction tables, one for each file in this folder. Each ends with an empty row. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_FORMS_H
#define FRONTEND_EMULATE_MACHINE_ISA_FORMS_H

#include "frontend/emulate/machine/op.h"

/* A row leaves out the columns that it has no use for. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

extern const struct form INTEGER_FORMS[], BIT_FORMS[], FLOAT_FORMS[], FUNCTION_FORMS[], HALF_FORMS[], CONVERT_FORMS[];
extern const struct form MEMORY_FORMS[], ATOMIC_FORMS[], COPY_FORMS[], TENSOR_COPY_FORMS[];
extern const struct form MATRIX_FORMS[], WARPGROUP_FORMS[];
extern const struct form FLOW_FORMS[], WARP_FORMS[], BARRIER_FORMS[], SYSTEM_FORMS[];

/* For instructions that only matter for timing. */
static inline void only_take_time(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)warp, (void)op, (void)mask;
}

/* Lists that several tables allow. */
#define ROUNDING_MODES "RN RM RP RZ"
#define COMBINING "AND OR XOR"
#define REAL_COMPARISONS "F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T " COMBINING
#define INTEGER_TYPES "U8 S8 U16 S16 U32 S32 U64 S64"
#define ANY_SHAPE "MxNxK" /* such as 64x128x16 */
/* What a memory instruction tells the caches. */
#define CACHE_HINTS "E EF EL EN EU LU NA CONSTANT WEAK STRONG MMIO PRIVATE CTA SM VC GPU SYS LTC64B LTC128B LTC256B"

#endif
