/* Keeps a temporary file's contents under a name of their own. */
#ifndef CLI_OUTPUT_COPY_H
#define CLI_OUTPUT_COPY_H

#include "common/new_file.h"

/* Commits `to`, which has been begun. */
bool copy_file(const char *from, struct new_file *to, struct error *error);

#endif
