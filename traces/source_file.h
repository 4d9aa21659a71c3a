/* Reads a source file that a trace names, and gives its hash. A trace can name any path, so nothing else is opened. */
#ifndef TRACES_SOURCE_FILE_H
#define TRACES_SOURCE_FILE_H

#include "traces/instruction.h"

#include <limits.h>
#include <stddef.h>
#include <sys/stat.h>

struct source_file {
    char real_path[PATH_MAX]; /* with every link resolved */
    struct stat status;
    char *text; /* followed by a zero; the caller frees it */
    size_t bytes;
};

/* Whether the name ends as CUDA, C, C++ or Python source does. */
bool path_has_source_ending(const char *path);

/* False unless it is a regular file of at most 16 MiB that has a source ending, both before and after its links are
 * resolved. */
bool source_file_read(const char *path, struct source_file *file);

/* It is not known if memory ran out. */
struct source_hash source_hash_of(const char *text, size_t bytes);

#endif
