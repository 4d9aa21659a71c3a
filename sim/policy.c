#include "sim/policy.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const void *policy_named(struct policy_table table, const char *name, struct error *error)
{
    char choices[256] = "";
    for (size_t i = 0; i < table.row_count; i++) {
        const void *row = (const char *)table.rows + i * table.row_bytes;
        const char *row_name = *(const char *const *)row;
        if (!strcasecmp(row_name, name))
            return row;
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", row_name);
    }
    error_set(error, "%s.%s is \"%s\", which is no policy; choose from %s", table.group, table.key, name, choices);
    return NULL;
}
