/* Whole files in memory, for tests that damage them. */
#ifndef TESTS_TRACES_FILE_BYTES_H
#define TESTS_TRACES_FILE_BYTES_H

#include "traces/coding.h"

#include <stdio.h>

static inline struct sink load_bytes(const char *path)
{
    struct sink bytes = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        abort();
    for (int byte; (byte = fgetc(file)) != EOF;)
        put_byte(&bytes, (unsigned)byte);
    fclose(file);
    if (!bytes.items)
        abort();
    return bytes;
}

static inline void save_bytes(const char *path, const void *bytes, size_t count)
{
    remove(path); /* cutting a file short in place makes some file systems wait for the disk */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        abort();
}

#endif
