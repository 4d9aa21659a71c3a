/* Code and constants each have a small first cache in the SM. One larger cache backs both. */
#include "sim/sm/units.h"

#include <string.h>

enum { PARAMETER_BANK = 0, BANK_LINES = 1024, BANK_COUNT = 32, FIRST_BANK_LINE = 1 << 15, LINES_PER_PIECE = 4 };

static void read_line(struct sm *sm, struct warp *warp, uint32_t line, uint32_t ticket)
{
    struct request request = {.cycle = warp->ready_cycle,
                              .tally = &warp->grid->tally,
                              .line = line,
                              .ticket = ticket,
                              .kind = REQUEST_FETCH,
                              .sectors = ALL_SECTORS,
                              .repeats = 1};
    read_through(sm, &sm->code_cache, QUEUE_FETCH, &request);
}

/* Holds the scoreboard until the line is in the SM, and for `hit_cycles` at least. False if that is a later time. */
static bool await_line(struct sm *sm, struct warp *warp, uint32_t line, unsigned scoreboard, uint32_t hit_cycles)
{
    uint32_t ticket = ticket_open(sm, warp, (struct ticket){.target = (uint8_t)scoreboard});
    if (ticket == NO_TICKET)
        return false;
    read_line(sm, warp, line, ticket);
    const struct ticket *state = &sm->tickets.items[ticket];
    bool is_there = state->open_requests == 1 && state->done_cycle <= warp->ready_cycle;
    warp->hold_mask |= 1U << HOLD_SCOREBOARD;
    ticket_close(sm, ticket, warp->ready_cycle + hit_cycles);
    return is_there;
}

/* Gives whether the line is in the second cache now. If not, the warp waits for it. */
static bool fetch_from_memory(struct sm *sm, struct warp *warp, uint32_t index, bool has_jumped)
{
    const struct program *program = warp->grid->program;
    const struct arch_fetch *config = &sm->timing->arch->fetch;
    if (index < config->launch_bytes / LINE_BYTES)
        return true;
    bool is_there = await_line(sm, warp, program->first_line + index, HOLD_SCOREBOARD, 0);
    uint32_t last =
        (uint32_t)min_u64(index + config->prefetch_lines, (program->code->instruction_count - 1) / OPS_PER_LINE);
    for (uint32_t ahead = is_there && !has_jumped ? last : index + 1; ahead <= last; ahead++)
        read_line(sm, warp, program->first_line + ahead, NO_TICKET);
    return is_there;
}

/* Straight code is fetched a line ahead, so it only feels the second cache's rate. A jump feels its latency too. */
void fetch_code(struct sm *sm, struct warp *warp, bool has_jumped)
{
    const struct program *program = warp->grid->program;
    uint32_t index = (uint32_t)(warp->op - program->ops) / OPS_PER_LINE, count = sm->timing->l0_lines;
    struct code_line *line = &sm->code_lines[index < count ? index : index % count];
    if (line->number != program->first_line + index) {
        if (!fetch_from_memory(sm, warp, index, has_jumped))
            return;
        uint32_t line_cycles = sm->timing->arch->fetch.l1_cycles;
        sm->fetch_cycle =
            max_u64(sm->fetch_cycle + line_cycles, warp->ready_cycle + (has_jumped ? 2 * line_cycles : 0));
        *line = (struct code_line){program->first_line + index, sm->fetch_cycle};
    }
    if (line->ready_cycle > warp->ready_cycle)
        warp_hold_until(warp, line->ready_cycle, COUNTER_STALL_NO_INSTRUCTION);
}

/* Parameters come with the launch, so they are never further away than the second cache. */
void fetch_constant(struct sm *sm, struct warp *warp, uint32_t line, unsigned scoreboard)
{
    uint32_t bank = warp->op->constant_bank % BANK_COUNT, count = sm->timing->constant_lines;
    uint32_t key = bank * BANK_LINES + line % BANK_LINES, place = line + 7 * bank;
    uint32_t *tag = &sm->constant_tags[count & (count - 1) ? place % count : place & (count - 1)];
    if (*tag == key)
        return;
    uint32_t miss_cycles = sm->timing->arch->fetch.constant_miss_cycles;
    if (bank == PARAMETER_BANK) {
        warp->hold_mask |= 1U << HOLD_SCOREBOARD;
        scoreboard_extend(warp, scoreboard, warp->ready_cycle + miss_cycles, COUNTER_STALL_IMC_MISS);
        *tag = key;
        return;
    }
    sm->has_fetched_constants = true;
    uint32_t piece = warp->grid->program->first_line + FIRST_BANK_LINE + key / LINES_PER_PIECE;
    if (await_line(sm, warp, piece, scoreboard, miss_cycles))
        *tag = key;
}

void fetch_forget_constants(struct sm *sm)
{
    struct cache *cache = &sm->code_cache;
    memset(sm->constant_tags, 0xff, sm->timing->constant_lines * sizeof *sm->constant_tags);
    for (uint32_t set = 0; sm->has_fetched_constants && set < cache->sets; set++)
        for (uint32_t *tags = cache_tags(cache, set), way = 0; way < cache->ways; way++)
            tags[way] = tags[way] & FIRST_BANK_LINE ? NO_LINE : tags[way];
    sm->has_fetched_constants = false;
}
