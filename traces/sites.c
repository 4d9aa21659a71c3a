#include "traces/sites.h"

#include <stdlib.h>

bool site_table_build(struct site_table *table, const struct code *code)
{
    size_t entries = (size_t)code->instruction_count + 1;
    *table = (struct site_table){calloc(entries, sizeof *table->sites), calloc(entries, sizeof(uint32_t)), 0};
    if (!table->sites || !table->sites_before)
        return false;
    uint32_t count = 0;
    uint32_t slot = 0;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        if (instruction->flags & INSTRUCTION_RECORDED) {
            unsigned slots = instruction->address_set_count + instruction->value_count;
            if (slot + slots > SLOT_WRAP)
                slot = 0;
            table->sites[count++] =
                (struct site){i, (uint16_t)slot, instruction->address_set_count, instruction->value_count};
            slot += slots;
            if (slot > table->slot_count)
                table->slot_count = slot;
        }
        table->sites_before[i + 1] = count;
    }
    return true;
}

void site_table_free(struct site_table *table)
{
    free(table->sites);
    free(table->sites_before);
}
