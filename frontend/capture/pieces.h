/* The sections that hold a kernel's code: its own and, under -rdc or -G, those of the functions that it calls. A trace
 * lists them one after another. */
#ifndef FRONTEND_CAPTURE_PIECES_H
#define FRONTEND_CAPTURE_PIECES_H

#include "common/array.h"
#include "frontend/sass/cubin.h"
#include "frontend/sass/listing.h"

struct code_piece {
    uint32_t symbol, section;
    uint32_t first, count; /* its instructions in the listing */
};

typedef ARRAY(struct code_piece) code_pieces;

/* The kernel comes first. These fail, with a reason, for a kernel that would run code which a trace cannot show. */
bool pieces_find(code_pieces *pieces, const struct cubin *cubin, const char *kernel, struct error *error);
bool pieces_disassemble(const code_pieces *pieces, const struct cubin *cubin, struct sass_listing *listing,
                        struct error *error);

#endif
