/* The three-way comparison that qsort and bsearch ask for. */
#ifndef COMMON_ORDER_H
#define COMMON_ORDER_H

#include <stdint.h>

/* -1, 0 or 1 as `a` is below, equal to or above `b`, for numbers of any type. Each is evaluated twice. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static inline int compare_u64s(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

#endif
