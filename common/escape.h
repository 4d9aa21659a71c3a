/* Makes users' text safe to show. */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

#include <stdbool.h>

/* A new string, or NULL when memory ran out. Control characters and bytes that are not UTF-8 are written as \xNN, and
 * characters that change the direction of text, break a line or hide in it as <U+NNNN>. `keeps_ascii_controls` is for
 * formats that have their own way to hold those. */
char *text_escape(const char *text, bool keeps_ascii_controls);

#endif
