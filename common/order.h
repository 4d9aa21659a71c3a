/* The three-way comparison that qsort and bsearch ask for. */
#ifndef COMMON_ORDER_H
#define COMMON_ORDER_H

/* -1, 0 or 1 as `a` is below, equal to or above `b`, for numbers of any type. Each is evaluated twice. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
