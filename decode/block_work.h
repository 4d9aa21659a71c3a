/* What a few blocks of a launch show about how its work is dealt out to them. */
#ifndef DECODE_BLOCK_WORK_H
#define DECODE_BLOCK_WORK_H

#include "decode/program.h"
#include "traces/reader.h"

struct block_work {
    /* A piece is what one turn of a block's outer loop takes on: a tile, a row, or an element for each thread. */
    double pieces;         /* of the average block, and 1 or more; between two waits, if blocks wait */
    bool has_whole_pieces; /* they are equal and large, so a last round that is partly empty costs a whole one */
    uint64_t waits;        /* the most times that a block waits for others */
    bool first_block_waits;
    bool strides_by_grid;   /* blocks loop, and read the size of the grid */
    bool is_dealt_in_turn;  /* the first blocks have one piece more than the last */
    bool claims_pieces;     /* from a counter */
    bool has_tile_pipeline; /* TMA or wgmma, as in the persistent kernels of libraries */
};

bool survey_block_work(struct trace *trace, uint32_t operation, const struct program *program, struct block_work *work,
                       struct error *error);

#endif
