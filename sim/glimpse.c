#include "sim/glimpse.h"

#include "sim/memory/cache.h"
#include "traces/format.h"

enum { BLOCKS = 4, ACCESSES_PER_WARP = 48, RUNS_PER_WARP = 256, FILTER_WORDS = 256 };

struct look {
    const struct glimpse_source *source;
    uint64_t accesses, cost, places;
    uint64_t seen_lines[FILTER_WORDS]; /* a bit for each, by hash */
};

static void look_at_access(struct look *look, const struct address_set *addresses)
{
    const struct footprint *footprint =
        footprint_of(look->source->footprints, look->source->serial, addresses, FOOTPRINT_GLOBAL_ATOMIC, WORD_BYTES);
    look->accesses++;
    look->cost += footprint->line_count + footprint->passes;
    look->places = mix_bits(look->places + addresses->base);
    for (const struct footprint_line *line = footprint->lines; line < footprint->lines + footprint->line_count;
         line++) {
        uint64_t bit = mix_bits(addresses->base / LINE_BYTES + (uint64_t)line->distance_lines);
        look->seen_lines[bit / 64 % FILTER_WORDS] |= UINT64_C(1) << bit % 64;
        look->cost += line->operations;
    }
}

static void look_at_warp(struct look *look, struct warp_cursor *cursor)
{
    uint64_t enough = look->accesses + ACCESSES_PER_WARP;
    struct run run;
    for (int runs = 0; runs < RUNS_PER_WARP && cursor_next_run(cursor, &run); runs++)
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            if (!(look->source->code->instructions[i].flags & INSTRUCTION_RECORDED))
                continue;
            struct operands operands;
            operands.addresses[0].mask = 0;
            cursor_next_operands(cursor, &operands);
            if (operands.addresses[0].mask)
                look_at_access(look, &operands.addresses[0]);
            if (look->accesses == enough)
                return;
        }
}

bool glimpse_blocks(const struct glimpse_source *source, uint64_t first_block, uint64_t end_block,
                    struct glimpse *glimpse)
{
    struct look look = {.source = source};
    uint64_t count = min_u64(BLOCKS, end_block - first_block);
    unsigned warps = warps_of_block(source->launch->block);
    for (uint64_t i = 0; i < count; i++) {
        struct error ignored;
        struct block_trace *block =
            launch_read_block(source->reader, first_block + (end_block - first_block) / count * i, &ignored);
        if (!block)
            return false;
        look_at_warp(&look, block_warp(block, 0));
        if (warps > 1)
            look_at_warp(&look, block_warp(block, warps / 2));
        block_release(block);
    }
    *glimpse = (struct glimpse){.cost = (double)look.cost / (double)max_u64(1, look.accesses), .places = look.places};
    for (unsigned i = 0; i < FILTER_WORDS; i++)
        glimpse->lines += count_bits(look.seen_lines[i]);
    return true;
}
