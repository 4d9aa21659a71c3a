/* A site is a recorded instruction. Each of its addresses and values has a slot, where a warp keeps the last one. */
#ifndef TRACES_SITES_H
#define TRACES_SITES_H

#include "traces/instruction.h"

/* Slot numbers wrap here, which bounds a warp's state however long the code is. */
enum { SLOT_WRAP = 2048 };

struct site {
    uint32_t instruction;
    uint16_t first_slot;
    uint8_t address_set_count, value_count;
};

struct site_table {
    struct site *sites;
    uint32_t *sites_before; /* for each instruction, and for the end of the code */
    uint32_t slot_count;
};

/* False if memory ran out. Free it either way. */
bool site_table_build(struct site_table *table, const struct code *code);
void site_table_free(struct site_table *table);

#endif
