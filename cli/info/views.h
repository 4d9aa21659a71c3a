/* The views that `warpclock info` gives of a trace. */
#ifndef CLI_INFO_VIEWS_H
#define CLI_INFO_VIEWS_H

#include "traces/reader.h"

struct selection {
    const char *path;
    struct trace *trace;
    const bool *shows; /* for each operation */
};

bool print_overview_table(const struct selection *selection, struct error *error);
bool print_overview_json(const struct selection *selection, struct error *error);

/* Each kernel of the selection once, with counts summed over its selected launches. */
bool print_code(const struct selection *selection, struct error *error);
bool print_warp(struct trace *trace, uint32_t operation_index, uint64_t block_index, unsigned warp,
                struct error *error);

#endif
