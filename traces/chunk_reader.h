/* Decodes a chunk into a row for each warp, so that any of its blocks can then be had at once. */
#ifndef TRACES_CHUNK_READER_H
#define TRACES_CHUNK_READER_H

#include "traces/coding.h"
#include "traces/prediction.h"

/* One strand of one or more warps: whole pages, then a padded tail. Blocks keep it alive after its chunk is gone. */
struct sequence {
    uint32_t users;
    bool is_checked;
    uint64_t instructions; /* of a checked strand of runs */
    const uint8_t *tail;
    uint32_t tail_bytes, page_count;
    uint32_t pages[];
};

static inline void sequence_release(struct sequence *sequence)
{
    if (--sequence->users == 0)
        free(sequence);
}

struct chunk {
    ARRAY(struct sequence *) sequences[STRAND_COUNT];
    ARRAY(struct row) rows;
    ARRAY(uint64_t) starts;
};

/* Replaces what `chunk` held. `content` is padded. False if it is malformed or memory ran out. */
bool chunk_decode(struct chunk *chunk, struct source content, uint32_t warp_count, unsigned block_warps,
                  size_t page_count);
void chunk_free(struct chunk *chunk);

#endif
