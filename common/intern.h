/* Keeps one copy of equal items, in a tree that starts as NULL and ends with tdestroy(tree, free). */
#ifndef COMMON_INTERN_H
#define COMMON_INTERN_H

#include <stddef.h>

/* The kept copy of an item, or NULL when memory ran out. */
const void *intern(void **tree, const void *item, size_t bytes, int (*compare)(const void *, const void *));

#endif
