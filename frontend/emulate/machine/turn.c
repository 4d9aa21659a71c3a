#include "frontend/emulate/machine/turn.h"

#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/paths.h"
#include "frontend/emulate/machine/recording.h"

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
        recording_add_run(warp, run, mask);
    grid->activity |= mask ? op->activity : 0;
    if (mask && op->activity == ACTIVITY_LOOK) {
        if (warp->last_look == last)
            warp_give_way(warp);
        warp->last_look = last;
    }
    if (mask && op->interacts) {
        grid->has_interacted = true;
        warp->is_paused |= op->takes_turn;
    }
}

static void stop_at_limit(struct machine_warp *warp)
{
    warp->paths.pc++; /* so that the place is where the lanes are about to go */
    warp_fault(warp, FAULT_INSTRUCTION_LIMIT, lowest_bit(warp->paths.active),
               "the kernel has not ended after the limit of %" PRIu64 " warp instructions with no new block",
               warp->grid->instruction_limit);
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
    uint64_t turn_end = warp->executed + TURN_INSTRUCTIONS;
    while (!warp->is_paused && !grid->fault && (warp->paths.active || paths_switch(&warp->paths))) {
        if (grid->executed - grid->executed_at_last_start >= grid->instruction_limit) {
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
