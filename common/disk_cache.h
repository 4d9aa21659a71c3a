/* Keeps what slow tools made, in $XDG_CACHE_HOME/warpclock/tools or ~/.cache/warpclock/tools. Any number of processes
 * may share it. It only saves time, so it never fails: what cannot be stored or read is made again. */
#ifndef COMMON_DISK_CACHE_H
#define COMMON_DISK_CACHE_H

#include "common/numbers.h"

#include <stddef.h>

/* The cache has this many folders. When one is full, the entries that were used longest ago leave it. */
enum { DISK_CACHE_FOLDERS = 64 };
#define DISK_CACHE_FOLDER_BYTES (8 * MIB)

struct disk_cache_key {
    const char *recipe; /* all but the input that decides the result: the tool, its version and its options */
    const void *input;
    size_t input_bytes;
};

/* The stored bytes and a final zero, to be freed. NULL if the entry is absent or damaged. */
char *disk_cache_get(const struct disk_cache_key *key, size_t *bytes);
void disk_cache_put(const struct disk_cache_key *key, const void *value, size_t bytes);

#endif
