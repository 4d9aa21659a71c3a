/* Index functions, which give a line its set. Each is a function and a row in index.c. */
#ifndef SIM_MEMORY_INDEX_H
#define SIM_MEMORY_INDEX_H

#include "common/error.h"

#include <stdint.h>

/* `line` is the address over the line size. The answer is less than `sets`, which need not be a power of two. */
typedef uint32_t index_function(uint32_t line, uint32_t sets);

struct set_index {
    const char *name;
    index_function *set_of;               /* NULL for the cache's own hash */
    uint32_t (*sets_used)(uint32_t sets); /* NULL for all */
};

const struct set_index *set_index_named(const char *cache_key, const char *name, struct error *error);

#endif
