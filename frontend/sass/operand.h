/* Parses one operand as nvdisasm spells it. */
#ifndef FRONTEND_SASS_OPERAND_H
#define FRONTEND_SASS_OPERAND_H

#include "frontend/sass/listing.h"

/* Reads the operand at `text`, which is not empty, and returns where it ends. What it does not understand is a name. */
const char *sass_parse_operand(const char *text, struct sass_operand *operand);

#endif
