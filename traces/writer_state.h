/* What the files behind writer.h share. */
#ifndef TRACES_WRITER_STATE_H
#define TRACES_WRITER_STATE_H

#include "common/new_file.h"
#include "traces/directory.h"
#include "traces/patterns.h"
#include "traces/sites.h"
#include "traces/warp_store.h"
#include "traces/writer.h"

struct written_code {
    struct fingerprint fingerprint;
    uint64_t offset;
};

struct written_operation {
    struct operation operation; /* points into `bytes` */
    uint64_t directory_offset;
    struct sink bytes;
};

struct trace_writer {
    struct record_output output;
    char *path, *device;
    uint32_t sm_count;
    struct memory_peaks memory;
    unsigned features; /* enum required_feature, that its operations need */
    bool is_part;
    struct new_file file; /* unless it is a part */
    ARRAY(struct written_code) codes;
    ARRAY(struct written_operation *) operations;
    size_t operation_bytes;
    uint32_t given_devices[LIMIT_DEVICES], device_count; /* for each GPU, the number that the writer was given */
};

bool writer_add_code(struct trace_writer *writer, const struct code *code, bool with_listing, uint32_t *code_id,
                     struct error *error);
bool writer_add_operation(struct trace_writer *writer, const struct operation *operation, uint64_t directory_offset,
                          struct error *error);

enum { PAGE_BUCKETS = 1 << 14 };

struct launch_writer {
    struct trace_writer *writer;
    const struct code *code;
    struct dimensions grid, block;
    struct site_table sites;
    struct pattern_table *patterns;
    struct warp_store *warps;
    struct warp_recorder *dud; /* takes the calls for a warp that could not begin */

    pthread_mutex_t lock; /* guards the rest */
    ARRAY(struct warp_recorder *) recorders, idle_recorders;
    struct directory directory;
    uint32_t page_buckets[PAGE_BUCKETS]; /* by offset: a page's number plus 1 */
    uint64_t warp_instructions;
    bool failed;
    struct error failure;
};

/* Any thread may call these three. A failure is kept in the launch. */
void launch_writer_fail(struct launch_writer *launch, const struct error *error);
bool launch_writer_add_page(struct launch_writer *launch, const struct sink *page, uint32_t *number);
void launch_writer_add_warp(struct launch_writer *launch, uint64_t warp_index, const struct sink *warp);

/* It ignores every call until recorder_begin hands it out. */
struct warp_recorder *recorder_create(struct launch_writer *launch);
void recorder_free(struct warp_recorder *recorder);

#endif
