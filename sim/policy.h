/* Finds the row of a policy table that a config names. */
#ifndef SIM_POLICY_H
#define SIM_POLICY_H

#include "common/error.h"

#include <stddef.h>

struct policy_table {
    const char *group, *key; /* the parameter: "sm", "scheduler" */
    const void *rows;        /* each starts with its name */
    size_t row_count, row_bytes;
};

/* Any letter case. The error lists the choices. */
const void *policy_named(struct policy_table table, const char *name, struct error *error);

#endif
