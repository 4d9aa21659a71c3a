/* Source lines of a cubin's code, from its DWARF line table. */
#ifndef FRONTEND_SASS_LINES_H
#define FRONTEND_SASS_LINES_H

#include "common/array.h"
#include "frontend/sass/cubin.h"

struct sass_line {
    uint32_t file; /* index into sass_lines.files */
    uint32_t line; /* 0 if unknown */
};

struct sass_lines {
    ARRAY(struct sass_line) lines; /* one for each instruction */
    ARRAY(char *) files;           /* only those in use */
};

/* Appends the lines of one code section to `lines`, which starts as {0}. Code inlined from the toolkit's headers
 * gets the line that called it. A missing or damaged table leaves lines unknown, so only memory can fail. */
bool sass_lines_append(struct sass_lines *lines, const struct cubin *cubin, uint32_t section, struct error *error);
void sass_lines_free(struct sass_lines *lines);

#endif
