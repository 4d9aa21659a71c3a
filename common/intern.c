#include "common/intern.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

const void *intern(void **tree, const void *item, size_t bytes, int (*compare)(const void *, const void *))
{
    void **found = tfind(item, tree, compare);
    if (found)
        return *found;
    void *copy = malloc(bytes);
    if (copy && tsearch(memcpy(copy, item, bytes), tree, compare))
        return copy;
    free(copy);
    return NULL;
}
