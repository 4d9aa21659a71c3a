#include "common/text.h"

#include "common/numbers.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_COMPARED_WORD = 63, SHORTEST_TELLING_PART = 3 };

bool text_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

size_t text_mark_bytes(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text_starts_with(text, mark) ? strlen(mark) : 0;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

void text_append(char *buffer, size_t buffer_bytes, const char *format, ...)
{
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, buffer_bytes - used, format, arguments);
    va_end(arguments);
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_COMPARED_WORD), b_length = strnlen(b, LONGEST_COMPARED_WORD);
    uint8_t edits[LONGEST_COMPARED_WORD + 1][LONGEST_COMPARED_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            uint64_t least = i + j;
            if (i && j)
                least = min_u64(min_u64(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                least = min_u64(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)least;
        }
    return edits[a_length][b_length];
}

void nearest_consider(struct nearest *nearest, const char *name)
{
    size_t length = strlen(nearest->word), distance = edit_distance(nearest->word, name);
    bool is_part = min_u64(length, strlen(name)) >= SHORTEST_TELLING_PART &&
                   (strcasestr(name, nearest->word) || text_starts_with(nearest->word, name));
    bool is_close = is_part || distance <= max_u64(1, (length + 1) / 3);
    if (is_close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
