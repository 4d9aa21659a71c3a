/* A file that gets its name only once it is whole, so that a full disk or a kill never damages the one that it
 * replaces. What is no regular file, such as /dev/stdout, is written in place. */
#ifndef COMMON_NEW_FILE_H
#define COMMON_NEW_FILE_H

#include "common/error.h"

#include <stdio.h>

/* Starts zeroed, and always needs new_file_free. */
struct new_file {
    FILE *stream;
    char *path, *temporary_path;
    bool is_nameless;
};

bool new_file_begin(struct new_file *file, const char *path, struct error *error);

/* Reports any write that failed. Only needed to hold many files back before committing them. */
bool new_file_close(struct new_file *file, struct error *error);
bool new_file_commit(struct new_file *file, struct error *error);

/* Removes what was not committed. */
void new_file_free(struct new_file *file);

/* A descriptor of a file with no name beside `path`, for data that memory cannot hold. Or -1, with errno set. */
int spill_file_open(const char *path);

#endif
