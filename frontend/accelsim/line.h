/* One instruction line, of any tracer version. */
#ifndef FRONTEND_ACCELSIM_LINE_H
#define FRONTEND_ACCELSIM_LINE_H

#include "common/numbers.h"
#include "frontend/accelsim/header.h"

#include <stddef.h>

enum { ID_FIELDS = 4 }; /* block x, y, z and warp */

/* What all lines of a file share. */
struct line_layout {
    unsigned prefix_fields; /* before the PC */
    bool has_line_number;   /* as the last of them */
    uint64_t tracer_version;
};

struct trace_line {
    uint64_t ids[ID_FIELDS];
    uint32_t source_line, pc, mask;
    const char *spelling; /* destinations, opcode and sources, as in the line; not terminated */
    size_t spelling_bytes;
    bool is_marker;     /* of a replayed loop, and no instruction */
    bool commits_group; /* of a wgmma */
    uint64_t immediate;
    unsigned address_count; /* the bits of the mask, or 0; for a bulk copy, 1 */
    uint64_t addresses[WARP_LANES];
    uint32_t bulk_bytes;
    bool has_extra_fields;
};

/* From a file's first instruction line. False if it is none. */
bool line_layout_find(const char *text, const struct kernel_header *header, struct line_layout *layout);

/* NULL, or the part that could not be read. */
const char *trace_line_parse(const char *text, const struct line_layout *layout, struct trace_line *line);

#endif
