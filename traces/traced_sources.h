/* Decides, when a trace is made, which of the files that its code names are that code's source. A #line directive can
 * name any file. Only true sources get a hash, and a report shows only text that matches one. */
#ifndef TRACES_TRACED_SOURCES_H
#define TRACES_TRACED_SOURCES_H

#include "common/array.h"
#include "traces/instruction.h"

#include <sys/stat.h>

/* The files that a compiler read, as they were then. Free with array_free. */
struct compiled_files {
    struct stat *items;
    size_t count, capacity;
    /* Not zero for a program that may compile Python as it runs: when it started. The files are then those that it
     * read, and only matter for one that was written since. */
    struct timespec run_start;
};

/* Both skip what does not exist, and give false if memory ran out. `rules` are in make's syntax, as gcc writes them. */
bool compiled_files_add(struct compiled_files *files, const char *path);
bool compiled_files_add_rules(struct compiled_files *files, const char *rules);

/* With compiled files, a source is one of them that has not changed. Without, as for a program that came compiled,
 * it is a source file that declares GPU code, unless that is Python and has changed since the program read it. */
struct source_hash traced_source_hash(const char *path, const struct compiled_files *compiled);

#endif
