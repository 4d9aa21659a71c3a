#include "frontend/emulate/machine/turn.h"

#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/paths.h"

#include <inttypes.h>

enum { TURN_INSTRUCTIONS = 16384, CYCLES_PER_INSTRUCTION = 4, MAX_IDLE_PASSES = 200000 };

uint64_t warp_clock_cycles(const struct machine_warp *warp)
{
    return warp->grid->machine->clock_cycles + warp->executed * CYCLES_PER_INSTRUCTION + warp->slept_cycles;
}

void warp_give_way(struct machine_warp *warp)
{
    paths_yield(&warp->paths);
    warp->is_paused = true;
}

static void record(struct machine_warp *warp, struct run run, const struct machine_op *last, uint32_t mask)
{
    struct machine_grid *grid = warp->grid;
    wait_filter_run(&warp->filter, run);
    if (!last->is_recorded)
        return;
    grid->operands.mask = mask;
    if (!mask)
        grid->operands.address_masks[0] = grid->operands.address_masks[1] = 0;
    wait_filter_operands(&warp->filter, &grid->operands, grid->executed);
    bool signals = grid->program->code.instructions[run.first + run.count - 1].flags & INSTRUCTION_SIGNALS;
    if (signals && mask && !signal_log_add(grid->signals, &grid->operands, grid->executed))
        warp->filter.lacked_memory = true;
}

/* Executes up to the next instruction that ends a run. */
static void execute_run(struct machine_warp *warp, const struct machine_op *ops)
{
    struct machine_grid *grid = warp->grid;
    struct run run = {warp->paths.pc, 0, warp->paths.active};
    const struct machine_op *op = &ops[run.first];
    uint32_t mask = 0;
    for (;; op++) {
        mask = run.active_mask & (warp->predicates[op->guard.predicate] ^ op->guard.flip);
        if (op->ends_run)
            break;
        if (mask)
            op->execute(warp, op, mask);
    }
    uint32_t last = (uint32_t)(op - ops);
    run.count = last + 1 - run.first;
    warp->executed += run.count;
    grid->executed += run.count;
    warp->paths.pc = last + 1;
    if (mask)
        op->execute(warp, op, mask);
    if (grid->fault)
        return;
    if (grid->writer)
        record(warp, run, op, mask);
    grid->activity |= mask ? op->activity : 0;
    if (mask && op->activity == ACTIVITY_LOOK) {
        if (warp->last_look == last)
            warp_give_way(warp);
        warp->last_look = last;
    }
    warp->is_paused |= mask && op->takes_turn;
}

static void stop_at_limit(struct machine_warp *warp)
{
    warp->paths.pc++; /* so that the place is where the lanes are about to go */
    warp_fault(warp, FAULT_INSTRUCTION_LIMIT, lowest_bit(warp->paths.active),
               "the kernel has not ended after the limit of %" PRIu64 " warp instructions with no new block",
               warp->grid->machine->options.instruction_limit);
}

static void stop_waiting(struct machine_warp *warp)
{
    warp->paths.pc++;
    warp_fault(warp, FAULT_DEADLOCK, lowest_bit(warp->paths.active),
               "deadlock: it waits for a barrier or a value in memory, and no thread has written anything in %u turns",
               MAX_IDLE_PASSES);
}

void warp_run_turn(struct machine_warp *warp)
{
    struct machine_grid *grid = warp->grid;
    const struct machine_op *ops = grid->program->ops;
    uint64_t limit = grid->machine->options.instruction_limit ? grid->machine->options.instruction_limit : UINT64_MAX;
    uint64_t turn_end = warp->executed + TURN_INSTRUCTIONS;
    while (!warp->is_paused && !grid->fault && (warp->paths.active || paths_switch(&warp->paths))) {
        if (grid->executed - grid->executed_at_last_start >= limit) {
            stop_at_limit(warp);
        } else if (grid->idle_passes >= MAX_IDLE_PASSES) {
            stop_waiting(warp);
        } else if (warp->executed >= turn_end) {
            warp->is_paused = true;
            grid->activity |= ACTIVITY_PROGRESS;
        } else {
            execute_run(warp, ops);
        }
    }
}
