/* One instruction line, of any tracer version. */
#ifndef FRONTEND_ACCELSIM_LINE_H
#define FRONTEND_ACCELSIM_LINE_H

#include "common/numbers.h"
#include "frontend/accelsim/header.h"

#include <stddef.h>

/* A raw line starts with its block's x, y and z and its warp. Tracer 2.0 goes on with the cluster's place in the grid,
 * the block's place in the cluster, and its rank. */
enum { ID_FIELDS = 4, FIRST_PLACE_IN_CLUSTER = 7, CLUSTER_ID_FIELDS = 11 };

/* What all lines of a file share. */
struct line_layout {
    unsigned prefix_fields; /* before the PC */
    bool has_line_number;   /* as the last of them */
    uint64_t tracer_version;
};

struct trace_line {
    uint64_t ids[CLUSTER_ID_FIELDS];
    uint32_t source_line, pc, mask;
    const char *spelling; /* destinations, opcode and sources, as in the line; not terminated */
    size_t spelling_bytes;
    bool is_marker;     /* of a replayed loop, and no instruction */
    bool commits_group; /* of a wgmma */
    unsigned destination_count, source_count;
    unsigned immediate_count; /* 2 from tracer 2.0 on */
    uint64_t immediates[2];
    bool has_values;                  /* of its registers */
    uint64_t first_value, last_value; /* of the first and last register listed, in the lowest executing lane */
    unsigned address_count;           /* the bits of the mask, or 0 */
    uint64_t addresses[WARP_LANES];
    const char *bulk_fields; /* of a bulk copy, what follows its width; or NULL */
    uint64_t width_bytes;
    bool has_extra_fields;
};

/* From a file's first instruction line. False if it is none. */
bool line_layout_find(const char *text, const struct kernel_header *header, struct line_layout *layout);

/* NULL, or the part that could not be read. */
const char *trace_line_parse(const char *text, const struct line_layout *layout, struct trace_line *line);

#endif
