#include "model/constants.h"

#include "model/op.h"

#include <math.h>

enum {
    ALL = (1 << OP_KIND_COUNT) - 1,
    GEMM = 1 << OP_GEMM,
    PRODUCT = GEMM | CONV_KINDS,
    CONV = CONV_KINDS,
    ATTENTION = ATTENTION_KINDS,
    ROW = ROW_KINDS,
};

#define ANY INFINITY

const struct constant_row constant_rows[CONSTANT_COUNT] = {
#define CONSTANT(name, kinds, fitted, guess, most, help) \
    {#name, offsetof(struct constants, name), kinds, guess, most, help},
#include "model/constants.def"
#undef CONSTANT
};

const struct constants fitted_constants = {
#define CONSTANT(name, kinds, fitted, guess, most, help) .name = (fitted),
#include "model/constants.def"
#undef CONSTANT
};
