/* Takes the fields of a line one by one. Each function moves on only if it succeeds, and then past any spaces. */
#ifndef FRONTEND_ACCELSIM_FIELDS_H
#define FRONTEND_ACCELSIM_FIELDS_H

#include "traces/operation.h"

#include <stddef.h>

static inline size_t field_bytes(const char *at)
{
    size_t bytes = 0;
    while ((unsigned char)at[bytes] > ' ')
        bytes++;
    return bytes;
}

bool skip_field(const char **at);

/* With or without "0x". A comma ends a number too, and is taken with it. */
bool take_hex(const char **at, uint64_t *number);

/* A negative number is given in two's complement. */
bool take_decimal(const char **at, uint64_t *number);

/* "1,2,3", with or without brackets. */
bool take_dimensions(const char **at, struct dimensions *size);

/* What follows the sign in "KEY = VALUE", or NULL if the line has another key. */
const char *value_of(const char *line, const char *key);

#endif
