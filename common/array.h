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

/* For an array of pointers that it owns. */
#define array_free_all(array) (free_each((array)->items, (array)->count), array_free(array))
void free_each(const void *pointers, size_t count);

/* An empty array's `items` is NULL, which C allows neither in arithmetic nor in qsort and bsearch. These take care of
 * that. The body of a FOR_EACH must not grow its array. */
#define array_end(array) ((array)->count ? (array)->items + (array)->count : (array)->items)
#define FOR_EACH(item, array) \
    for (__auto_type item = (array)->items; item != array_end(array); item++) /* NOLINT: declares it */

#define array_sort(array, compare) \
    ((array)->count ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare) : (void)0)

/* The item of a sorted array that equals `*key`, or NULL. */
#define array_search(array, key, compare) \
    ((array)->count ? bsearch(key, (array)->items, (array)->count, sizeof *(array)->items, compare) : NULL)

#endif
