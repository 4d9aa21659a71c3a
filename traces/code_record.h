/* A kernel's code as a record: one column for each field, since like values compress better together. */
#ifndef TRACES_CODE_RECORD_H
#define TRACES_CODE_RECORD_H

#include "traces/coding.h"
#include "traces/instruction.h"

/* What is out of range, or NULL. `instruction` is then the culprit's index. */
const char *code_fault(const struct code *code, uint32_t *instruction);

void code_encode(const struct code *code, bool with_listing, struct sink *content);

/* Its strings point into `content`. */
struct stored_code {
    struct code code;
    struct sink content;
    ARRAY(struct instruction) instructions;
    ARRAY(const char *) files, mnemonics;
    ARRAY(struct source_hash) file_hashes;
};

/* Fills in the rest from `content`. False if it is malformed or memory ran out. */
bool code_decode(struct stored_code *stored);
void stored_code_free(struct stored_code *stored);

#endif
