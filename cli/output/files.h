/* What commands that write files share. */
#ifndef CLI_OUTPUT_FILES_H
#define CLI_OUTPUT_FILES_H

#include "common/new_file.h"

/* Fails if writing `output` would replace `other`, by whatever name. Either may be NULL. A failure is wrong usage. */
bool check_apart(const char *option, const char *output, const char *other, struct error *error);

/* Commits `to`, which has been begun. */
bool copy_file(const char *from, struct new_file *to, struct error *error);

#endif
