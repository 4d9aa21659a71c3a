#include "common/hash_map.h"

enum { FIRST_CAPACITY = 64 };

static bool grow(struct hash_table *table, struct slot_layout layout)
{
    struct hash_table grown = {.count = table->count, .capacity = max_u64(FIRST_CAPACITY, 2 * table->capacity)};
    grown.slots = calloc(grown.capacity, layout.bytes);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        const char *slot = table->slots + i * layout.bytes;
        if (slot[layout.key_bytes])
            memcpy(hash_table_probe(&grown, layout, slot), slot, layout.bytes);
    }
    free(table->slots);
    *table = grown;
    return true;
}

void *hash_table_add(struct hash_table *table, struct slot_layout layout, const void *key)
{
    if (2 * table->count >= table->capacity && !grow(table, layout))
        return NULL;
    char *slot = hash_table_probe(table, layout, key);
    memcpy(slot, key, layout.key_bytes);
    slot[layout.key_bytes] = true;
    table->count++;
    return slot + layout.value_offset;
}
