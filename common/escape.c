#include "common/escape.h"

#include "common/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_BYTES = 4 };

/* Characters that reorder or break a line, or that cannot be seen, so that a name could pass for another. */
static bool is_deceptive(unsigned code)
{
    static const unsigned ranges[][2] = {
        {0x0080, 0x009f},   /* C1 controls */
        {0x061c, 0x061c},   /* the Arabic letter mark */
        {0x200b, 0x200b},   /* a space of no width */
        {0x200e, 0x200f},   /* left-to-right and right-to-left marks */
        {0x2028, 0x202e},   /* line and paragraph separators; embeddings and overrides of direction */
        {0x2060, 0x206f},   /* invisible operators, isolates of direction, and old controls of shaping */
        {0xfeff, 0xfeff},   /* a byte-order mark */
        {0xfff9, 0xfffb},   /* annotations between lines */
        {0xe0000, 0xe007f}, /* tags */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

/* The bytes of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t decode_character(const unsigned char *text, unsigned *code)
{
    static const unsigned least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (text[0] < 0x80)
        return 1;
    size_t bytes = (size_t)__builtin_clz(~((unsigned)text[0] << 24));
    if (bytes < 2 || bytes > 4)
        return 0;
    *code &= 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least_code[bytes] && *code <= 0x10ffff && !is_surrogate ? bytes : 0;
}

char *text_escape(const char *text, bool keeps_ascii_controls)
{
    char *escaped = malloc(ESCAPE_BYTES * strlen(text) + 1), *end = escaped;
    if (!escaped)
        return NULL;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code;
        size_t bytes = decode_character(at, &code);
        bool is_control = code < ' ' || code == 0x7f;
        if (!bytes || (is_control && !keeps_ascii_controls)) {
            end += snprintf(end, ESCAPE_BYTES + 1, "\\x%02x", *at++);
            continue;
        }
        if (is_deceptive(code))
            end += snprintf(end, ESCAPE_BYTES * bytes + 1, "<U+%04X>", code);
        else
            end = mempcpy(end, at, bytes);
        at += bytes;
    }
    *end = '\0';
    return escaped;
}
