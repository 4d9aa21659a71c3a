/* Turns a listing into the code that a trace holds: control bits, registers with their true widths, and which
 * instructions are recorded. An opcode that it does not know is never an error. */
#ifndef FRONTEND_SASS_CODE_H
#define FRONTEND_SASS_CODE_H

#include "frontend/sass/lines.h"
#include "frontend/sass/listing.h"
#include "traces/instruction.h"

/* Its strings point into the listing and the lines, which must outlive it. */
struct sass_code {
    struct code code;
    struct instruction *instructions; /* the same as code.instructions, for adding the flags of polling loops */
};

/* `lines` may be NULL; if not, it covers the listing. */
bool sass_code_build(const char *name, const struct sass_listing *listing, const struct sass_lines *lines,
                     struct sass_code *code, struct error *error);
void sass_code_free(struct sass_code *code);

/* One instruction, without its source line. */
void sass_describe(const struct sass_instruction *from, struct instruction *to);

/* Flags the instruction as recorded, and says how many addresses and values each execution leaves. */
void sass_mark_recorded(struct instruction *instruction, enum opcode_record record);

#endif
