/* As many blocks are open at a time as the GPU holds, and they take turns. In a turn, each warp of a block goes on by
 * the same share of its length, so accesses come in about the order that a replay has. */
#include "sim/fast/functional.h"

#include "sim/fast/touch.h"
#include "sim/pages.h"

enum { TURN_INSTRUCTIONS = 32 }; /* of a block's longest warp */

struct passing_warp {
    struct warp_cursor *cursor;
    const struct op *op, *run_end;
    uint64_t done_instructions, instructions;
};

struct passing_block {
    struct block_trace *trace; /* NULL while the place is free */
    uint64_t turn, turns;
    uint32_t sm, first_slot;
};

/* What is kept for each SM. A pass has L1s of its own, so there is nothing to take back in them. */
struct passing_sms {
    uint32_t count;
    struct cache *l1s;
    uint8_t *l1_storage;
    size_t l1_storage_bytes;
    uint32_t *order, order_count; /* in which the first wave takes them; clusters may leave some out */
    struct passing_block *blocks;
    struct passing_warp *warps;
};

struct functional {
    struct untimed_l2 l2;
    struct passing_sms sms;
    uint64_t serial; /* of the launch that the SMs are prepared for */
};

static void free_sms(struct passing_sms *sms)
{
    pages_free(sms->l1_storage, sms->l1_storage_bytes);
    free(sms->l1s);
    free(sms->order);
    free(sms->blocks);
    free(sms->warps);
    *sms = (struct passing_sms){0};
}

static bool make_sms(struct passing_sms *sms, const struct arch_cache *l1, uint32_t count)
{
    free_sms(sms);
    sms->l1_storage_bytes = count * cache_storage_bytes(l1);
    uint8_t *storage = sms->l1_storage = pages_allocate(sms->l1_storage_bytes);
    sms->l1s = calloc(count, sizeof *sms->l1s);
    sms->order = calloc(count, sizeof *sms->order);
    sms->blocks = calloc((size_t)count * MAX_WARPS_PER_SM, sizeof *sms->blocks);
    sms->warps = calloc((size_t)count * MAX_WARPS_PER_SM, sizeof *sms->warps);
    bool is_done = storage && sms->l1s && sms->order && sms->blocks && sms->warps;
    struct error ignored; /* the GPU's own were made from the same config */
    for (uint32_t sm = 0; is_done && sm < count; sm++)
        is_done = cache_init(&sms->l1s[sm], "l1", l1, &storage, &ignored);
    sms->count = is_done ? count : 0;
    return is_done;
}

void functional_free(struct functional *functional)
{
    if (!functional)
        return;
    untimed_free(&functional->l2);
    free_sms(&functional->sms);
    free(functional);
}

bool functional_begin(struct gpu *gpu)
{
    struct functional *functional = gpu->functional;
    if (!functional) {
        functional = calloc(1, sizeof *functional);
        if (!functional || !untimed_init(&functional->l2, &gpu->interconnect.l2, gpu->arch)) {
            functional_free(functional);
            return false;
        }
        gpu->functional = functional;
    }
    if (functional->sms.count < gpu->sm_count) { /* a stand-in may have more than the GPU */
        functional->serial = 0;
        if (!make_sms(&functional->sms, &gpu->arch->l1.cache, gpu->sm_count))
            return false;
    }
    untimed_begin(&functional->l2);
    return true;
}

bool functional_has_turned_l2_over(const struct gpu *gpu)
{
    uint32_t new_lines = l2_allocations(&gpu->functional->l2.twin) - l2_allocations(&gpu->interconnect.l2);
    return new_lines >= L2_TURNOVERS * gpu->arch->l2.cache.size_bytes / LINE_BYTES;
}

void functional_end(struct gpu *gpu, bool is_kept)
{
    untimed_end(&gpu->functional->l2, is_kept);
}

/* Clusters go round the GPCs, for as long as one has SMs left for another. */
static void order_sms_for_clusters(struct passing_sms *sms, const struct gpu *gpu, uint32_t cluster_blocks)
{
    sms->order_count = 0;
    for (uint32_t taken = 0; taken + cluster_blocks <= gpu->largest_gpc; taken += cluster_blocks)
        for (uint32_t first = 0; first + taken + cluster_blocks <= gpu->sm_count; first++) {
            uint32_t gpc = gpu->sms[first].port.gpc;
            bool starts_gpc = !first || gpu->sms[first - 1].port.gpc != gpc;
            if (!starts_gpc || gpu->sms[first + taken + cluster_blocks - 1].port.gpc != gpc)
                continue;
            for (uint32_t rank = 0; rank < cluster_blocks; rank++)
                sms->order[sms->order_count++] = first + taken + rank;
        }
}

/* As dispatch.c fills an empty GPU. A kernel of one wave finds its lines again only if its blocks land as before. */
static void order_sms(struct passing_sms *sms, const struct gpu *gpu, const struct kernel *kernel)
{
    if (kernel->cluster_blocks > 1 && kernel->cluster_blocks <= gpu->largest_gpc) {
        order_sms_for_clusters(sms, gpu, kernel->cluster_blocks);
        return;
    }
    sms->order_count = gpu->sm_count;
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++) {
        uint32_t place = sm;
        for (; kernel->block_count < gpu->sm_count && place &&
               gpu->spread_turns[sms->order[place - 1]] > gpu->spread_turns[sm];
             place--)
            sms->order[place] = sms->order[place - 1];
        sms->order[place] = sm;
    }
}

static void prepare_for_kernel(struct passing_sms *sms, const struct gpu *gpu, const struct kernel *kernel)
{
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
        cache_reset(&sms->l1s[sm], l1_bytes_beside(&gpu->arch->l1, kernel->grid.occupancy.carveout_bytes));
    order_sms(sms, gpu, kernel);
}

/* After the first wave, a block goes wherever another happens to end. */
static uint32_t sm_for_block(const struct passing_sms *sms, const struct kernel *kernel, uint64_t position)
{
    uint64_t size = min_u64(kernel->cluster_blocks, sms->order_count), cluster = position / size;
    if (position >= kernel->wave_blocks)
        cluster = mix_bits(mix_bits(kernel->grid.serial) + cluster);
    return sms->order[cluster % (sms->order_count / size) * size + position % size];
}

static bool open_block(struct passing_sms *sms, struct touch *touch, uint64_t position, uint64_t place)
{
    const struct kernel *kernel = touch->kernel;
    uint32_t warp_count = kernel->grid.occupancy.warps_per_block;
    struct error ignored;
    struct block_trace *trace = launch_read_block(kernel->reader, block_in_order(kernel, position), &ignored);
    if (!trace)
        return false;
    uint64_t longest = 0;
    for (uint32_t i = 0; i < warp_count; i++) {
        uint64_t instructions = block_warp_instructions(trace, i);
        sms->warps[place * warp_count + i] =
            (struct passing_warp){.cursor = block_warp(trace, i), .instructions = instructions};
        touch->work.amounts[DEMAND_INSTRUCTIONS] += (double)instructions;
        longest = max_u64(longest, instructions);
    }
    touch->work.amounts[DEMAND_BLOCKS]++;
    touch->work.longest_warp = max_u64(touch->work.longest_warp, longest);
    sms->blocks[place] = (struct passing_block){.trace = trace,
                                                .turns = divide_up(max_u64(longest, 1), TURN_INSTRUCTIONS),
                                                .sm = sm_for_block(sms, kernel, position),
                                                .first_slot = (uint32_t)(place / touch->gpu->sm_count) * warp_count};
    return true;
}

static void pass_warp(struct touch *touch, struct passing_warp *warp, uint64_t until_instructions)
{
    uint64_t pipe_ticks = 0;
    while (warp->done_instructions < until_instructions) {
        struct run run;
        if (warp->op == warp->run_end) {
            if (!cursor_next_run(warp->cursor, &run))
                break;
            warp->op = touch->kernel->grid.program->ops + run.first;
            warp->run_end = warp->op + run.count;
        }
        uint64_t count = min_u64((uint64_t)(warp->run_end - warp->op), until_instructions - warp->done_instructions);
        const struct op *op = warp->op;
        warp->done_instructions += count;
        for (warp->op += count; op < warp->op; op++) {
            pipe_ticks += op->hold_ticks;
            if (op->flags & OP_RECORDED)
                touch_memory(touch, op, warp->cursor);
        }
    }
    touch->work.amounts[DEMAND_PIPE_TICKS] += (double)pipe_ticks;
}

/* Gives whether the block has ended. */
static bool take_turn(struct passing_sms *sms, struct touch *touch, uint64_t place)
{
    struct passing_block *block = &sms->blocks[place];
    uint32_t warp_count = touch->kernel->grid.occupancy.warps_per_block;
    struct passing_warp *warps = &sms->warps[place * warp_count];
    double share = (double)++block->turn / (double)block->turns;
    touch->sm = &touch->gpu->sms[block->sm];
    touch->l1 = &sms->l1s[block->sm];
    for (uint32_t i = 0; i < warp_count; i++)
        cursor_prefetch(warps[i].cursor);
    for (uint32_t i = 0; i < warp_count; i++) {
        touch->slot = block->first_slot + i;
        pass_warp(touch, &warps[i], (uint64_t)(share * (double)warps[i].instructions));
    }
    return block->turn == block->turns;
}

static void close_block(struct passing_block *block)
{
    block_release(block->trace);
    block->trace = NULL;
}

static bool pass_blocks(struct passing_sms *sms, struct touch *touch, uint64_t place_count)
{
    uint64_t next = touch->plan.first_block, end = touch->plan.end_block;
    for (uint64_t left = end - next; left;) {
        if (sim_is_interrupted(touch->gpu->options))
            return false;
        for (uint64_t place = 0; place < place_count; place++) {
            struct passing_block *block = &sms->blocks[place];
            if (!block->trace && next < end && !open_block(sms, touch, next++, place))
                return false;
            if (block->trace && take_turn(sms, touch, place)) {
                close_block(block);
                left--;
            }
        }
    }
    return true;
}

bool functional_pass(struct gpu *gpu, const struct kernel *kernel, struct pass_plan plan, struct demands *demands)
{
    struct functional *functional = gpu->functional;
    struct passing_sms *sms = &functional->sms;
    if (functional->serial != kernel->grid.serial)
        prepare_for_kernel(sms, gpu, kernel);
    functional->serial = kernel->grid.serial;
    functional->l2.twin.spares_home =
        gpu->is_warming && blocks_stay_on_all_sides(kernel->block_count, kernel->wave_blocks, gpu->sm_count);
    struct touch touch = {.gpu = gpu, .kernel = kernel, .plan = plan, .l2 = &functional->l2};
    uint64_t place_count =
        min_u64((uint64_t)kernel->grid.occupancy.blocks_per_sm * gpu->sm_count, plan.end_block - plan.first_block);
    bool is_done = pass_blocks(sms, &touch, place_count);
    for (uint64_t place = 0; place < place_count; place++)
        close_block(&sms->blocks[place]);
    untimed_flush(&functional->l2);
    struct demands traffic = demands_of_tally(gpu->arch, &touch.tally);
    struct busiest_units busiest = untimed_take_busiest(&functional->l2);
    traffic.amounts[DEMAND_SLICE_NS] = busiest.slice_ns;
    traffic.amounts[DEMAND_WRITE_PORT_NS] = busiest.write_port_ns;
    traffic.amounts[DEMAND_LINK_NS] = busiest.link_ns;
    traffic.amounts[DEMAND_CHANNEL_NS] = busiest.channel_ns;
    demands_add(demands, &traffic, 1);
    demands_add(demands, &touch.work, 1);
    struct error ignored;
    return is_done && launch_stayed_intact(kernel->reader, &ignored);
}
