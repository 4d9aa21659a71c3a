/* A launch's dictionary of lane patterns. A pattern also serves any subset of its lanes. */
#ifndef TRACES_PATTERNS_H
#define TRACES_PATTERNS_H

#include "traces/operands.h"
#include "traces/records.h"

struct pattern {
    struct lane_pattern lanes; /* its id is its number in the dictionary */
    uint32_t mask;
    bool is_affine; /* known only while writing */
};

bool pattern_matches(const struct pattern *pattern, uint32_t mask, const uint64_t *addresses);

struct pattern_table;

struct pattern_table *pattern_table_create(void);
void pattern_table_free(struct pattern_table *table);

/* A pattern that matches, or NULL if these lanes are better stored inline. Any thread may call it, and only the
 * first sight of a pattern takes a lock. */
const struct pattern *pattern_table_find(struct pattern_table *table, uint32_t mask, const uint64_t *addresses);
bool pattern_table_write(const struct pattern_table *table, struct record_output *output, uint64_t *offset,
                         struct error *error);

/* Indexed by number. The caller frees it. */
struct pattern *patterns_read(const struct record_input *input, uint64_t offset, uint32_t *count, struct error *error);

#endif
