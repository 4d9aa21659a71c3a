/* A warp's place in its strands: what launch_reader.c sets up and cursor.c advances. */
#ifndef TRACES_CURSOR_H
#define TRACES_CURSOR_H

#include "common/host_cache.h"
#include "traces/chunk_reader.h"
#include "traces/page_cache.h"
#include "traces/patterns.h"
#include "traces/reader.h"
#include "traces/sites.h"

#include <stdalign.h>

enum { MASKED_PATTERNS = 4 };

/* What the cursors of one block share. */
struct cursor_context {
    struct launch_reader *reader;
    const struct launch *moved; /* the launch, if its buffers lie elsewhere than its blocks say; otherwise NULL */
    const struct site *sites;
    const uint32_t *sites_before;
    const struct pattern *patterns;
    uint32_t pattern_count;
    uint32_t held_pages;
    bool overran; /* a warp asked for more than it holds, and got zeros */
    struct lane_pattern inline_patterns[MAX_ADDRESS_SETS];
    struct lane_pattern masked_patterns[MAX_ADDRESS_SETS][MASKED_PATTERNS];
};

struct span {
    const uint8_t *at, *end;
};

struct strand_place {
    struct sequence *sequence;
    struct page *page;  /* the one that the span lies in, if any */
    uint32_t next_page; /* the tail counts as the last page */
};

/* What most calls need comes first. */
struct warp_cursor {
    alignas(HOST_LINE_BYTES) struct cursor_context *context;
    const struct site *site;
    uint64_t *slots;
    uint32_t active_mask, mask_before;
    struct span spans[STRAND_COUNT];
    const uint64_t *next_start;
    uint32_t guard_mask;
    uint16_t starts_left;
    uint8_t paged_strands; /* a bit each; the others are one span */
    uint64_t last_surprise, last_start_address;
    struct strand_place places[STRAND_COUNT];
};

/* Moves a used-up span on to the next page or the tail. False at the strand's end. */
bool cursor_turn_page(struct warp_cursor *cursor, enum strand strand);

/* False unless the span is whole runs inside the code. Adds up their instructions. */
bool check_runs(struct span runs, uint32_t code_instructions, uint64_t *instructions);

/* For a warp at its end: whether its operands took exactly the bytes that it holds. */
bool cursor_is_used_up(struct warp_cursor *cursor);

#endif
