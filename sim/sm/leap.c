/* Moves warps on through their traces in no time, each by as many runs as its kernel's paces say that it would do.
 * They still meet at every kind of barrier, so replay can go on from where they land. */
#include "sim/sm/units.h"

#include <math.h>

#define GUESSED_SHARE 0.04 /* of a warp's leap, that runs of no known pace may make up */
enum { GUESSED_CYCLES = 1000, FOLLOWER_RATIO = 16 };

struct look_ahead {
    const struct paces *paces;
    double most_cycles, cycles, guessed_cycles;
    double last_cycles; /* counted only once another run follows, so that the warp's end is replayed */
};

static bool add_key_ahead(struct look_ahead *look, uint64_t key)
{
    look->cycles += look->last_cycles;
    look->last_cycles = guessed_cycles(look->paces, key);
    look->guessed_cycles += pace_cycles(look->paces, key) < 0 ? look->last_cycles : 0;
    return look->cycles < look->most_cycles && can_be_passed(look->paces, key) &&
           look->guessed_cycles < GUESSED_CYCLES + GUESSED_SHARE * look->cycles;
}

static bool add_run_ahead(void *look, struct run run)
{
    return add_key_ahead(look, run_key(run));
}

/* The warps that set a block's pace. Others hand out work now and then, or only wait for the end. */
static uint64_t leading_warps(const struct block *block)
{
    const struct warp *warps = block->sm->warps;
    uint64_t running = 0, leading = 0, most_instructions = 0;
    for (uint64_t left = block->holdings.slots; left; left &= left - 1) {
        const struct warp *warp = &warps[lowest_bit(left)];
        if (warp->block != block || warp->has_ended || warp->run_cycle < block->grid->paces->first_cycle)
            continue;
        running |= slot_bit(warp);
        most_instructions = max_u64(most_instructions, warp->instructions);
    }
    for (; running; running &= running - 1)
        leading |=
            warps[lowest_bit(running)].instructions * FOLLOWER_RATIO >= most_instructions ? running & -running : 0;
    return leading;
}

double block_horizon_cycles(struct block *block, double most_cycles)
{
    block->leading_warps = leading_warps(block);
    double horizon_cycles = block->leading_warps ? most_cycles / block->slowness : 0;
    for (uint64_t left = block->leading_warps; left; left &= left - 1) {
        const struct warp *warp = &block->sm->warps[lowest_bit(left)];
        struct look_ahead look = {.paces = block->grid->paces, .most_cycles = horizon_cycles};
        if (add_key_ahead(&look, warp->run_key)) {
            look.last_cycles = 0; /* the warp is somewhere within that run */
            cursor_look_ahead(warp->cursor, add_run_ahead, &look);
        }
        horizon_cycles = fmin(horizon_cycles, look.cycles);
    }
    return horizon_cycles * block->slowness;
}

/* Queued requests still take their bandwidth afterwards, but nothing waits for them. */
static void disown_requests(struct sm *sm)
{
    for (struct request_queue *queue = sm->port.queues; queue < sm->port.queues + QUEUE_COUNT; queue++)
        for (uint32_t position = queue->sent; position != queue->tail; position++) {
            uint32_t ticket = queue_at(queue, position)->ticket;
            queue_at(queue, position)->ticket = NO_TICKET;
            ticket_close(sm, ticket, sm->end_cycle + sm->timing->l2_cycles);
        }
}

void sm_begin_leap(struct sm *sm, double cycles)
{
    sm->is_leaping = true;
    disown_requests(sm);
    for (struct warp *warp = sm->warps; warp < sm->warps + MAX_WARPS_PER_SM; warp++) {
        if (!warp->block || warp->has_ended)
            continue;
        bool leads = warp->block->leading_warps & slot_bit(warp);
        /* The others get more time, so that they hold up no leader. */
        warp->leap = (struct warp_leap){.origin = warp->op, .left_cycles = leads ? cycles : 2 * cycles};
        sm->leaping_warps |= slot_bit(warp);
    }
}

static enum traffic traffic_of(const struct op *op)
{
    bool is_shared = op->space == SPACE_SHARED;
    switch (op->class) {
    case CLASS_LOAD:
    case CLASS_MATRIX_LOAD:
        return is_shared ? TRAFFIC_SHARED_LOAD : TRAFFIC_LOAD;
    case CLASS_ASYNC_COPY:
    case CLASS_BULK_LOAD:
        return TRAFFIC_LOAD;
    case CLASS_STORE:
    case CLASS_MATRIX_STORE:
    case CLASS_REDUCTION:
        return is_shared ? TRAFFIC_SHARED_STORE : TRAFFIC_STORE;
    case CLASS_BULK_STORE:
    case CLASS_BULK_REDUCTION:
        return TRAFFIC_STORE;
    default:
        return TRAFFIC_NONE;
    }
}

void count_traffic(uint64_t *traffic, const struct op *op, uint64_t executions)
{
    traffic[traffic_of(op)] += executions * max_u64(op->access_bytes, 1);
}

static bool synchronizes(const struct op *op)
{
    return op->class == CLASS_WGMMA_FENCE ||
           (op->class >= CLASS_BARRIER && op->class <= CLASS_SET_REGISTERS && op->class != CLASS_REMOTE_STORE);
}

static void pass_op(struct sm *sm, struct warp *warp)
{
    const struct op *op = warp->op;
    count_traffic(warp->tally->passed_traffic, op, 1);
    if (synchronizes(op)) {
        act(sm, warp, sm->cycle);
    } else if (op->flags & OP_RECORDED) {
        struct operands operands;
        operands.addresses[0].mask = 0;
        cursor_next_operands(warp->cursor, &operands);
        if (op->class == CLASS_ATOMIC)
            lsu_count_claim(warp, &operands.addresses[0]);
    }
}

/* In a loop, a warp lands on the op that it left, so that it is no better off than it was. */
static bool has_landed(const struct warp *warp, double run_cycles)
{
    const struct warp_leap *leap = &warp->leap;
    bool holds_origin = leap->origin < warp->run_end && leap->origin >= warp->run_end - (uint32_t)warp->run_key;
    if (!holds_origin)
        return leap->left_cycles <= 0;
    return leap->left_cycles < (warp->op == leap->origin ? run_cycles / 2 : -run_cycles / 2);
}

static bool must_wait(const struct warp *warp)
{
    return (warp->op->wait_mask | warp->hold_mask) & warp->unknown_mask;
}

/* Gives whether the warp has landed, and does not only wait for others. */
static bool pass_runs(struct sm *sm, struct warp *warp)
{
    for (;;) {
        if (!can_be_passed(warp->grid->paces, warp->run_key))
            return true;
        double run_cycles = guessed_cycles(warp->grid->paces, warp->run_key) * warp->block->slowness;
        double op_cycles = run_cycles / (uint32_t)warp->run_key;
        for (; warp->op != warp->run_end; warp->op++) {
            if (has_landed(warp, run_cycles))
                return true;
            if (must_wait(warp))
                return false;
            warp->leap.left_cycles -= op_cycles;
            if (warp->op->flags & OP_ACTS)
                pass_op(sm, warp);
        }
        if (!warp_take_run(sm, warp))
            return true;
    }
}

/* The warp keeps the time at which it was to go on. */
static void leap_warp(struct sm *sm, struct warp *warp)
{
    uint64_t bit = slot_bit(warp), barrier_cycle = sm->barrier_cycle;
    warp->ready_cycle = sm->later_warps & bit ? sm->wake_cycles[warp->slot] : sm->end_cycle;
    sm->ready_warps &= ~bit;
    sm->later_warps &= ~bit;
    sm->pipe_wanters[warp->op->pipe] &= ~bit;
    if (pass_runs(sm, warp))
        sm->leaping_warps &= ~bit;
    sm->barrier_cycle = barrier_cycle;
    warp_schedule(sm, warp);
}

bool sm_leap(struct sm *sm, struct workspace *workspace)
{
    bool has_moved = false;
    sm->workspace = workspace;
    for (uint64_t free; (free = sm->leaping_warps & (sm->ready_warps | sm->later_warps)); has_moved = true)
        for (; free; free &= free - 1)
            leap_warp(sm, &sm->warps[lowest_bit(free)]);
    return has_moved;
}

double block_end_leap(struct block *block, double cycles)
{
    double passed_cycles = 0;
    for (uint64_t left = block->holdings.slots; left; left &= left - 1) {
        struct warp *warp = &block->sm->warps[lowest_bit(left)];
        if (!warp->leap.origin)
            continue;
        if (block->leading_warps & slot_bit(warp))
            passed_cycles += (cycles - warp->leap.left_cycles) / count_bits(block->leading_warps);
        warp->tally->passed_warp_cycles += (uint64_t)cycles;
        bool has_moved = warp->op != warp->leap.origin || block->leading_warps & slot_bit(warp);
        warp->leap.origin = NULL;
        warp->run_cycle = has_moved ? NEVER : warp->run_cycle;
    }
    mbarriers_bring_forward(block);
    return passed_cycles;
}

void sm_end_leap(struct sm *sm)
{
    sm->is_leaping = false;
    sm->leaping_warps = 0;
    sm->activity = (struct activity){0};
}
