#include "traces/tensor_map_table.h"

#include "common/array.h"
#include "common/numbers.h"

#include <stdatomic.h>
#include <string.h>

enum { SLOT_COUNT = 2 * MAX_TENSOR_MAPS };

struct tensor_map_table {
    atomic_flag is_locked;
    uint32_t count;
    _Atomic uint32_t slots[SLOT_COUNT]; /* an index plus 1, so that maps seen before need no lock */
    struct tensor_map maps[MAX_TENSOR_MAPS];
};

struct tensor_map_table *tensor_map_table_create(void)
{
    return calloc(1, sizeof(struct tensor_map_table));
}

/* The slot that holds the map, or else the first that was free. */
static _Atomic uint32_t *slot_for(struct tensor_map_table *table, const struct tensor_map *map)
{
    uint64_t words[TENSOR_MAP_BYTES / sizeof(uint64_t)], hash = 0;
    memcpy(words, map, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = mix_bits(hash ^ words[i]);
    for (;; hash++) {
        uint32_t number = table->slots[hash % SLOT_COUNT];
        if (!number || memcmp(&table->maps[number - 1], map, sizeof *map) == 0)
            return &table->slots[hash % SLOT_COUNT];
    }
}

bool tensor_map_table_find(struct tensor_map_table *table, const struct tensor_map *map, uint32_t *index)
{
    uint32_t number = *slot_for(table, map);
    *index = number - 1;
    return number && memcmp(&table->maps[number - 1], map, sizeof *map) == 0;
}

bool tensor_map_table_add(struct tensor_map_table *table, const struct tensor_map *map, uint32_t *index)
{
    if (tensor_map_table_find(table, map, index))
        return true;
    while (atomic_flag_test_and_set(&table->is_locked))
        continue;
    _Atomic uint32_t *slot = slot_for(table, map);
    if (!*slot && table->count < MAX_TENSOR_MAPS) {
        table->maps[table->count++] = *map;
        *slot = table->count;
    }
    uint32_t number = *slot;
    atomic_flag_clear(&table->is_locked);
    *index = number ? number - 1 : 0;
    return number != 0;
}

void tensor_map_table_lend(const struct tensor_map_table *table, struct launch *launch)
{
    launch->tensor_map_count = table ? table->count : 0;
    launch->tensor_maps = table ? table->maps : NULL;
}
