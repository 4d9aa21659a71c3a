/* The distinct tensor maps that a launch uses, numbered in the order of their first use. Threads may share a table. */
#ifndef TRACES_TENSOR_MAP_TABLE_H
#define TRACES_TENSOR_MAP_TABLE_H

#include "traces/operation.h"

enum { MAX_TENSOR_MAPS = 1 << 16 };

struct tensor_map_table;

/* NULL if memory ran out. Release it with free. */
struct tensor_map_table *tensor_map_table_create(void);

/* False if the map has not been added. */
bool tensor_map_table_find(struct tensor_map_table *table, const struct tensor_map *map, uint32_t *index);

/* Adds the map if it is new. False if the table is full. */
bool tensor_map_table_add(struct tensor_map_table *table, const struct tensor_map *map, uint32_t *index);

/* Points the launch at the table's maps. A NULL table has none. */
void tensor_map_table_lend(const struct tensor_map_table *table, struct launch *launch);

#endif
