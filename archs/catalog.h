/* The built-in configs, and the names that users may call them by. */
#ifndef ARCHS_CATALOG_H
#define ARCHS_CATALOG_H

#include "common/error.h"

#include <stddef.h>

struct builtin_config {
    const char *name; /* the file's, without .cfg */
    const char *text;
    bool is_card; /* it has a `name` line; the others are generations, which only serve as bases */
};

/* The build makes these from the .cfg files of this folder. */
extern const struct builtin_config builtin_configs[];
extern const size_t builtin_config_count;

/* The file of exactly this name, or NULL. */
const struct builtin_config *catalog_file(const char *name);

/* The card that a name, a short form or a generation stands for, in any letter case. Fails with the nearest name. */
const struct builtin_config *catalog_card(const char *name, struct error *error);

#endif
