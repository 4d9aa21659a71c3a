/* Small string helpers. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The length of the UTF-8 byte-order mark that the text starts with, or 0. */
size_t text_mark_bytes(const char *text);

/* What follows the last slash. */
const char *path_base_name(const char *path);

/* A new string for the caller to free, or NULL when memory ran out. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Appends to the string in `buffer`, and cuts off what does not fit. */
void text_append(char *buffer, size_t buffer_bytes, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Finds what a misspelt word meant: start with `struct nearest nearest = {.word = typed}` and consider each name. */
struct nearest {
    const char *word;
    const char *best; /* NULL while no name is close */
    size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *name);

#endif
