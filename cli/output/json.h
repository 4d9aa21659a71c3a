/* JSON for a command, which ends with a message when memory runs out. */
#ifndef CLI_OUTPUT_JSON_H
#define CLI_OUTPUT_JSON_H

#include "cli/output/terminal.h"
#include "results/json_writer.h"

static inline struct json *json_begin(FILE *stream)
{
    return allocated(json_open(stream));
}

static inline void json_end(struct json *json)
{
    if (!json_close(json))
        allocated(NULL);
}

#endif
