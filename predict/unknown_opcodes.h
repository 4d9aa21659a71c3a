/* The note on instructions that the opcode table lacks. */
#ifndef PREDICT_UNKNOWN_OPCODES_H
#define PREDICT_UNKNOWN_OPCODES_H

#include "common/result.h"
#include "traces/reader.h"

/* If decoding met any, counts them over the code of all the result's launches, and names them in one note. */
bool note_unknown_opcodes(struct trace *trace, struct result *result, struct error *error);

#endif
