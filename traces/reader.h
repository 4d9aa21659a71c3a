/* Reads a .wct trace. Operations are held in memory; code and blocks are read when asked for. */
#ifndef TRACES_READER_H
#define TRACES_READER_H

#include "common/error.h"
#include "traces/operands.h"
#include "traces/operation.h"

struct trace_summary {
    uint32_t format_version;
    const char *producer;          /* "capture", "emulate" or "import" */
    const char *device;            /* the GPU that it ran on or was made for, or "" */
    const char *incomplete_reason; /* NULL if the program ran to its end */
    uint64_t file_bytes;
    uint32_t sm_count;     /* of `device`; 0 if the trace does not say */
    uint32_t device_count; /* of a sealed trace: at least 1 */
    uint32_t operation_count;
    const struct operation *operations;
    struct memory_peaks memory;
};

struct trace;
struct launch_reader;
struct block_trace;
struct warp_cursor;

struct trace *trace_open(const char *path, struct error *error);
/* Takes every whole record of an unsealed part. */
struct trace *trace_open_part(const char *path, struct error *error);
void trace_close(struct trace *trace);
const struct trace_summary *trace_summary(const struct trace *trace);

/* The code stays valid until the trace is closed. */
const struct code *trace_code(struct trace *trace, uint32_t code_id, struct error *error);

/* Several launches may be open at once, and one launch several times. Release its blocks before closing it. */
struct launch_reader *launch_open(struct trace *trace, uint32_t operation_index, struct error *error);
void launch_close(struct launch_reader *reader);

/* Long warps are read from the file again as they run. If it changed or failed meanwhile, they end early and this
 * fails, as does every later launch_read_block. Ask once, after the last block has run. */
bool launch_stayed_intact(struct launch_reader *reader, struct error *error);

/* Blocks are numbered with x fastest. Any order works; a nearly rising one is fast. */
struct block_trace *launch_read_block(struct launch_reader *reader, uint64_t block_index, struct error *error);
void block_release(struct block_trace *block);

/* A block has one cursor for each of its warps. They never fail: a block is checked when it is read. Cursors of
 * different blocks may run on different threads. */
struct warp_cursor *block_warp(struct block_trace *block, unsigned warp);

uint64_t block_warp_instructions(const struct block_trace *block, unsigned warp);

/* False at the end of the warp. Before the next run, take the operands of each recorded instruction of this one. */
bool cursor_next_run(struct warp_cursor *cursor, struct run *run);

/* The patterns stay valid until the next call on any cursor of the same block. */
void cursor_next_operands(struct warp_cursor *cursor, struct operands *operands);

/* Hints for a caller that takes turns among thousands of warps, whose state is never in the host's cache. Each
 * reads what the one before asks for. */
void block_prefetch(const struct block_trace *block);
void cursor_prefetch(const struct warp_cursor *cursor);
void cursor_prefetch_operands(const struct warp_cursor *cursor);

#endif
