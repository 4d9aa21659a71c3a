/* A text file that is small enough to hold in memory. */
#ifndef COMMON_WHOLE_TEXT_H
#define COMMON_WHOLE_TEXT_H

#include "common/error.h"

#include <stddef.h>

/* Gives a new string without a byte-order mark. `kind` is for messages: "a config". */
bool whole_text_read(const char *path, size_t max_bytes, const char *kind, char **text, struct error *error);

#endif
