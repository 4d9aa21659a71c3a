/* A share as a percentage. */
#ifndef COMMON_PERCENT_H
#define COMMON_PERCENT_H

/* 0 if `whole` is. */
static inline double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

#endif
