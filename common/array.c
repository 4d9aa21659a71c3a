#include "common/array.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (wanted > SIZE_MAX / 2 / item_bytes)
        return false;
    size_t grown = *capacity ? *capacity : 8;
    while (grown < wanted)
        grown *= 2;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_bytes);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void free_each(const void *pointers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(((void *const *)pointers)[i]);
}
