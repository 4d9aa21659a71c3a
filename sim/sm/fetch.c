#include "sim/sm/cache_read.h"

#include <string.h>

/* Constants lie in banks of 64 KiB, of which the first has the kernel's parameters. In memory the banks follow the
 * kernel's code, from line FIRST_BANK_LINE on. One fetch from there brings LINES_PER_PIECE lines of the constant cache.
 */
enum { PARAMETER_BANK = 0, BANK_LINES = 1024, BANK_COUNT = 32, FIRST_BANK_LINE = 1 << 15, LINES_PER_PIECE = 4 };

static void read_line(struct sm *sm, struct warp *warp, uint32_t line, uint32_t ticket)
{
    struct request common = {
        .cycle = warp->ready_cycle, .tally = warp->tally, .ticket = ticket, .kind = REQUEST_FETCH, .repeats = 1};
    read_through(sm, &common, read_of(&sm->fetch.cache, QUEUE_FETCH, (struct line_part){line, ALL_SECTORS}));
}

/* The scoreboard clears when the line is in the second cache. Gives whether it is there already. */
static bool await_line(struct sm *sm, struct warp *warp, uint32_t line, unsigned scoreboard)
{
    uint32_t ticket = ticket_open(sm, warp, (struct ticket){.target = (uint8_t)scoreboard});
    if (ticket == NO_TICKET)
        return false;
    read_line(sm, warp, line, ticket);
    const struct ticket *state = &sm->tickets.items[ticket];
    bool is_there = state->open_requests == 1 && state->done_cycle <= warp->ready_cycle;
    warp_await_internal(warp);
    ticket_close(sm, ticket, warp->ready_cycle);
    return is_there;
}

/* A launch brings the start of its code into the second cache. To save the host work, such a line is put there only
 * when it is first wanted, unless so many others have come since that it would be gone by now. */
static bool came_with_launch(struct sm *sm, uint32_t number)
{
    struct cache *cache = &sm->fetch.cache;
    uint32_t set = cache_set_of(cache, number);
    if (cache->allocations - sm->fetch.allocations_at_launch >= cache->sets * cache->ways)
        return false;
    if (!cache_find(cache, set, number))
        cache_allocate(cache, set, number, NULL)->valid = ALL_SECTORS;
    return true;
}

/* Gives whether the line is in the second cache now. If not, the warp waits for it. The lines after it are prefetched.
 */
static bool fetch_from_memory(struct sm *sm, struct warp *warp, uint32_t index, bool has_jumped)
{
    const struct program *program = warp->grid->program;
    const struct arch_fetch *config = &sm->timing->arch->fetch;
    if (index < config->launch_bytes / LINE_BYTES && came_with_launch(sm, program->first_line + index))
        return true;
    bool is_there = await_line(sm, warp, program->first_line + index, INTERNAL_SCOREBOARD);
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
    struct first_cache_line *line = &sm->fetch.code_lines[index < count ? index : index % count];
    if (line->number != program->first_line + index) {
        if (!fetch_from_memory(sm, warp, index, has_jumped))
            return;
        uint32_t line_cycles = sm->timing->arch->fetch.l1_cycles;
        sm->fetch.code_cycle =
            max_u64(sm->fetch.code_cycle + line_cycles,
                    warp->ready_cycle + (has_jumped ? sm->timing->arch->fetch.jump_ratio * line_cycles : 0));
        *line = (struct first_cache_line){program->first_line + index, sm->fetch.code_cycle};
    }
    if (line->ready_cycle > warp->ready_cycle)
        warp_stall_until(warp, line->ready_cycle, COUNTER_STALL_NO_INSTRUCTION);
}

/* A set is kept in order of use, so this moves the line to its front. A line that was not there takes the last one's
 * place, and is not ready. */
static struct first_cache_line *use_constant_line(struct sm *sm, uint32_t number)
{
    uint32_t sets = sm->timing->constant_sets, ways = sm->timing->arch->fetch.constant_ways, way = 0;
    struct first_cache_line *lines =
        &sm->fetch.constant_lines[(size_t)(is_one_bit(sets) ? number & (sets - 1) : number % sets) * ways];
    while (way < ways - 1 && lines[way].number != number)
        way++;
    struct first_cache_line line = lines[way].number == number ? lines[way] : (struct first_cache_line){number, NEVER};
    for (; way > 0; way--)
        lines[way] = lines[way - 1];
    lines[0] = line;
    return lines;
}

/* Parameters come with the launch, so they are never further away than the second cache. */
void fetch_constant(struct sm *sm, struct warp *warp, uint32_t offset_lines, unsigned scoreboard)
{
    const struct arch_fetch *config = &sm->timing->arch->fetch;
    uint32_t bank = warp->op->constant_bank % BANK_COUNT;
    struct first_cache_line *line = use_constant_line(sm, bank * BANK_LINES + offset_lines % BANK_LINES);
    if (line->ready_cycle <= warp->ready_cycle)
        return;
    if (line->ready_cycle == NEVER) {
        uint32_t piece = warp->grid->program->first_line + FIRST_BANK_LINE + line->number / LINES_PER_PIECE;
        sm->fetch.has_fetched_constants |= bank != PARAMETER_BANK;
        if (bank != PARAMETER_BANK && !await_line(sm, warp, piece, scoreboard))
            return;
        uint64_t start_cycle = max_u64(warp->ready_cycle, sm->fetch.constant_cycle);
        sm->fetch.constant_cycle = start_cycle + config->constant_miss_interval_cycles;
        line->ready_cycle = start_cycle + config->constant_miss_cycles;
    }
    warp_await_internal(warp);
    scoreboard_extend(warp, scoreboard, line->ready_cycle, COUNTER_STALL_IMC_MISS);
}

void fetch_forget_constants(struct sm *sm)
{
    struct cache *cache = &sm->fetch.cache;
    memset(sm->fetch.constant_lines, 0xff, sm->timing->constant_lines * sizeof *sm->fetch.constant_lines);
    for (uint32_t set = 0; sm->fetch.has_fetched_constants && set < cache->sets; set++)
        for (uint32_t *tags = cache_tags(cache, set), way = 0; way < cache->ways; way++)
            tags[way] = tags[way] & FIRST_BANK_LINE ? NO_LINE : tags[way];
    sm->fetch.has_fetched_constants = false;
    sm->fetch.allocations_at_launch = cache->allocations;
}
