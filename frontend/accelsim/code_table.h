/* Rebuilds a kernel's code from the lines that ran. An instruction has an id, in the order first seen, and later an
 * index, in the order of the code. */
#ifndef FRONTEND_ACCELSIM_CODE_TABLE_H
#define FRONTEND_ACCELSIM_CODE_TABLE_H

#include "common/array.h"
#include "common/hash_map.h"
#include "frontend/accelsim/line.h"
#include "traces/instruction.h"
#include "traces/opcode.h"

struct seen_instruction {
    char *spelling;
    uint32_t pc;
    uint32_t layer; /* how many others had this PC first: called functions count from 0 again */
    uint32_t index;
    struct opcode opcode;
    struct instruction instruction;
};

/* Starts zeroed. */
struct code_table {
    ARRAY(struct seen_instruction) seen; /* by id */
    HASH_MAP(uint64_t, uint32_t) ids;    /* by layer, in the high word, and PC */
    uint32_t registers_used;
    ARRAY(struct instruction) instructions; /* by index */
};

/* `file` is for messages. */
bool code_table_find(struct code_table *table, const struct trace_line *line, const struct text_file *file,
                     uint32_t *id, struct error *error);

/* Gives out the indices, and fills in all of `code` but its name and target. */
bool code_table_finish(struct code_table *table, struct code *code, struct error *error);
void code_table_free(struct code_table *table);

#endif
