/* A temporary folder of files. */
#ifndef FRONTEND_EMULATE_FOLDER_H
#define FRONTEND_EMULATE_FOLDER_H

#include "common/error.h"

#include <limits.h>
#include <stddef.h>

struct path {
    char text[PATH_MAX];
};

/* Under TMPDIR. */
bool folder_create(struct path *folder, struct error *error);
void folder_remove(const struct path *folder);

struct path folder_file(const struct path *folder, const char *name);
bool folder_write(const struct path *folder, const char *name, const void *bytes, size_t count, struct error *error);

/* A file's bytes and a final zero, to be freed. */
char *file_contents(const char *path, size_t *count, struct error *error);

#endif
