/* Codes consecutive blocks as a chunk: each distinct strand once, and each warp as what its neighbours do not imply. */
#ifndef TRACES_CHUNK_WRITER_H
#define TRACES_CHUNK_WRITER_H

#include "traces/coding.h"
#include "traces/operation.h"

struct chunk_writer;

struct chunk_writer *chunk_writer_create(struct dimensions grid, unsigned block_warps);
void chunk_writer_free(struct chunk_writer *chunk);

/* A warp as a recorder leaves it: a section for each strand's sequence, then its starts as 64-bit words. */
void chunk_writer_add(struct chunk_writer *chunk, struct source warp);

/* Whether to start another chunk at the next block. */
bool chunk_writer_is_full(const struct chunk_writer *chunk);

/* Running out of memory at any point shows as `content` having failed. */
void chunk_writer_finish(struct chunk_writer *chunk, struct sink *content);

#endif
