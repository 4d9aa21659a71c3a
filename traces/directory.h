/* A launch's index. Only it holds the file offsets of the launch's records, so those can be copied unchanged. */
#ifndef TRACES_DIRECTORY_H
#define TRACES_DIRECTORY_H

#include "traces/records.h"

struct chunk_entry {
    uint64_t first_block, offset;
    uint32_t block_count;
};

struct directory {
    uint64_t patterns_offset;
    ARRAY(uint64_t) page_offsets;
    ARRAY(struct chunk_entry) chunks; /* in order of their blocks, which they cover */
};

bool directory_write(const struct directory *directory, struct record_output *output, uint64_t *offset,
                     struct error *error);
bool directory_read(struct directory *directory, const struct record_input *input, uint64_t offset,
                    const struct launch *launch, struct error *error);
void directory_free(struct directory *directory);

#endif
