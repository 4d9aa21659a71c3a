/* What data sheets leave open: how near libraries come to the hardware's limits. One set serves every card. */
#ifndef MODEL_CONSTANTS_H
#define MODEL_CONSTANTS_H

#include <stddef.h>

struct constants {
#define CONSTANT(name, kinds, fitted, guess, most, help) double name;
#include "model/constants.def"
#undef CONSTANT
};

struct constant_row {
    const char *name;
    size_t offset;  /* in struct constants */
    unsigned kinds; /* a bit for each enum op_kind that it can affect */
    double guess;   /* what a fit starts from, and returns to where no measurement says otherwise */
    double most;
    const char *help;
};

enum { CONSTANT_COUNT = sizeof(struct constants) / sizeof(double) };

extern const struct constant_row constant_rows[CONSTANT_COUNT];
extern const struct constants fitted_constants;

static inline double *constant_in(struct constants *constants, size_t index)
{
    return (double *)((char *)constants + constant_rows[index].offset);
}

#endif
