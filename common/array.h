/* Growable arrays: `ARRAY(struct thing) things = {0};`, then array_push and array_free. */
#ifndef COMMON_ARRAY_H
#define COMMON_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

#define ARRAY(type)             \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* `items_address` points at the array's pointer. False when memory ran out; the array is then unchanged. */
bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes);

#define array_reserve(array, wanted)  \
    ((wanted) <= (array)->capacity || \
     array_grow(&(array)->items, &(array)->capacity, (wanted), sizeof(__typeof__(*(array)->items))))

#define array_push(array, ...) \
    (array_reserve((array), (array)->count + 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

#define array_free(array) (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#endif
