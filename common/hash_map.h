/* Hash maps that grow: `HASH_MAP(uint64_t, struct thing) things = {0};`, then hash_map_insert, hash_map_find and
 * hash_map_free. Keys are passed by address. They are compared byte by byte, so a struct must have no padding.
 * No single key is removed. An insertion moves the values, so pointers to them last only until the next one. */
#ifndef COMMON_HASH_MAP_H
#define COMMON_HASH_MAP_H

#include "common/numbers.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* `slot` only carries the types, for the macros below. */
#define HASH_MAP(key_type, value_type)                                                                   \
    union {                                                                                              \
        struct hash_table table;                                                                         \
        struct {                                                                                         \
            key_type key;                                                                                \
            bool is_used;                                                                                \
            value_type value;                                                                            \
        } * slot;                                                                                        \
        _Static_assert(sizeof(key_type) % sizeof(uint64_t) == 0, "a key is made of whole 64-bit words"); \
    }

/* A pointer to the key's value, or NULL if the map does not have the key. */
#define hash_map_find(map, key_address) HASH_CALL(hash_table_find, map, key_address)

/* A pointer to the key's value, which starts zeroed. NULL when memory ran out; the map is then unchanged. */
#define hash_map_insert(map, key_address) HASH_CALL(hash_table_insert, map, key_address)

/* Empties the map, and keeps its room. */
#define hash_map_clear(map)                                                                                  \
    ((map)->table.count ? memset((map)->table.slots, 0, (map)->table.capacity * sizeof *(map)->slot) : NULL, \
     (map)->table.count = 0)

#define hash_map_free(map) (free((map)->table.slots), (map)->table = (struct hash_table){0})

/* ---- What the macros are made of: open addressing with linear probing, in a table that is at most half full. ---- */

struct hash_table {
    char *slots;
    size_t count, capacity; /* the capacity is 0 or a power of two */
};

struct slot_layout {
    size_t key_bytes, value_offset, bytes;
};

#define HASH_SLOT(map) __typeof__(*(map)->slot)

/* The conditional makes the compiler check the key's type. */
#define HASH_CALL(function, map, key_address)                                                                    \
    ((__typeof__((map)->slot->value) *)function(                                                                 \
        &(map)->table,                                                                                           \
        (struct slot_layout){sizeof((map)->slot->key), offsetof(HASH_SLOT(map), value), sizeof(HASH_SLOT(map))}, \
        true ? (key_address) : &(map)->slot->key))

/* The slot that holds the key, or else the free one where it belongs. Inline, so that the layout is a constant. */
static inline char *hash_table_probe(const struct hash_table *table, struct slot_layout layout, const void *key)
{
    uint64_t hash = 0, word;
    for (size_t offset = 0; offset < layout.key_bytes; offset += sizeof word) {
        memcpy(&word, (const char *)key + offset, sizeof word);
        hash = mix_bits(hash ^ word);
    }
    for (;; hash++) {
        char *slot = table->slots + (hash & (table->capacity - 1)) * layout.bytes;
        bool is_used = slot[layout.key_bytes];
        if (!is_used || !memcmp(slot, key, layout.key_bytes))
            return slot;
    }
}

static inline void *hash_table_find(const struct hash_table *table, struct slot_layout layout, const void *key)
{
    char *slot = table->count ? hash_table_probe(table, layout, key) : NULL;
    return slot && slot[layout.key_bytes] ? slot + layout.value_offset : NULL;
}

/* For a key that the table does not have. */
void *hash_table_add(struct hash_table *table, struct slot_layout layout, const void *key);

static inline void *hash_table_insert(struct hash_table *table, struct slot_layout layout, const void *key)
{
    void *value = hash_table_find(table, layout, key);
    return value ? value : hash_table_add(table, layout, key);
}

#endif
