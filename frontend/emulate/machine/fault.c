#include "frontend/emulate/machine/fault.h"

#include "common/names.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_NAME_BYTES = 160, PLACE_BYTES = 512, CAUSE_BYTES = 1200 };

struct dimensions warp_thread_index(const struct machine_warp *warp, unsigned lane)
{
    struct dimensions block = warp->grid->shape->block;
    unsigned thread = warp->number * WARP_LANES + lane;
    return (struct dimensions){thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
}

static void describe_place(const struct machine_program *program, uint32_t index, char place[PLACE_BYTES])
{
    const struct code *code = &program->code.code;
    const struct instruction *instruction = index < code->instruction_count ? &code->instructions[index] : NULL;
    if (instruction && instruction->line)
        snprintf(place, PLACE_BYTES, "%s:%u", code->files[instruction->file], instruction->line);
    else
        snprintf(place, PLACE_BYTES, "code offset 0x%x", index * SASS_INSTRUCTION_BYTES);
}

void warp_fault(struct machine_warp *warp, enum machine_fault fault, unsigned lane, const char *format, ...)
{
    struct machine_grid *grid = warp->grid;
    if (grid->fault)
        return;
    char cause[CAUSE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    char place[PLACE_BYTES];
    describe_place(grid->program, warp->paths.pc - 1, place);
    const char *mangled = grid->program->kernel->info.name;
    char *name = name_shortened(mangled, MAX_NAME_BYTES);
    struct dimensions block = warp->block->index;
    struct dimensions thread = warp_thread_index(warp, lane);
    error_set(grid->error, "%s: kernel %s, block (%u,%u,%u), thread (%u,%u,%u): %s", place, name ? name : mangled,
              block.x, block.y, block.z, thread.x, thread.y, thread.z, cause);
    free(name);
    grid->fault = fault;
}

void grid_lacks_memory(struct machine_grid *grid)
{
    (void)fail_out_of_memory(grid->error);
    grid->fault = FAULT_HOST;
}

bool grid_require_own_thread(struct machine_grid *grid)
{
    if (grid->overlay)
        grid->fault = FAULT_HOST;
    return !grid->overlay;
}

/* Names a thread that waits somewhere else than `pc`, if there is one. */
static void describe_another(const struct cluster *cluster, const struct machine_grid *grid, uint32_t pc, char *text,
                             size_t bytes)
{
    for (unsigned i = 0; i < grid->cluster_blocks * grid->block_warps; i++) {
        const struct machine_warp *warp = &cluster->warps[i];
        for (uint32_t lanes = warp->paths.alive; lanes; lanes &= lanes - 1) {
            if (warp->paths.resume_pcs[lowest_bit(lanes)] == pc)
                continue;
            char place[PLACE_BYTES];
            describe_place(grid->program, warp->paths.resume_pcs[lowest_bit(lanes)] - 1, place);
            struct dimensions thread = warp_thread_index(warp, lowest_bit(lanes));
            text_append(text, bytes, "; thread (%u,%u,%u) waits at %s instead", thread.x, thread.y, thread.z, place);
            return;
        }
    }
}

/* Where lanes may have diverged, nvcc gathers the warp just before a block's barrier. */
static bool gathers_for_block_barrier(const struct machine_warp *warp)
{
    enum { MOST_BETWEEN = 4 };
    const struct code *code = &warp->grid->program->code.code;
    for (uint32_t i = warp->paths.pc; i < code->instruction_count && i <= warp->paths.pc + MOST_BETWEEN; i++)
        if (text_starts_with(code->instructions[i].mnemonic, "BAR.") &&
            code->instructions[i].line == code->instructions[warp->paths.pc - 1].line)
            return true;
    return false;
}

static void describe_wait(const struct machine_warp *warp, unsigned lane, char *text, size_t bytes)
{
    unsigned id = 0;
    while (id < BARRIER_COUNT && !(warp->waiting[id] >> lane & 1))
        id++;
    if (warp->grid->program->ops[warp->paths.pc - 1].sass->info->class == CLASS_WGMMA) {
        text_append(text, bytes, "this wgmma can never start, as only some of its warpgroup's 128 threads reach it");
    } else if (id == BARRIER_COUNT && gathers_for_block_barrier(warp)) {
        text_append(text, bytes, "this __syncthreads can never complete, as only some of the block's threads reach it");
    } else if (id == BARRIER_COUNT) {
        text_append(text, bytes, "the warp barrier for lanes 0x%08x can never complete", warp->paths.awaited[lane]);
    } else if (id == CLUSTER_BARRIER) {
        text_append(text, bytes, "the cluster's barrier can never complete");
    } else {
        const struct barrier *barrier = &warp->block->barriers[id];
        unsigned arrived = barrier->arrived_warps * WARP_LANES;
        for (unsigned i = 0; i < warp->grid->block_warps; i++)
            arrived += count_bits(warp->block->warps[i].arrived[id]);
        text_append(text, bytes, "barrier %u can never complete: %u of %u threads have arrived", id, arrived,
                    barrier->expected_threads ? barrier->expected_threads : warp->grid->block_threads);
    }
}

void report_deadlock(struct cluster *cluster, const struct machine_grid *grid)
{
    struct machine_warp *warp = cluster->warps;
    while (!warp->paths.alive)
        warp++;
    unsigned lane = lowest_bit(warp->paths.alive);
    char cause[CAUSE_BYTES] = "";
    warp->paths.pc = warp->paths.resume_pcs[lane];
    describe_wait(warp, lane, cause, sizeof cause);
    describe_another(cluster, grid, warp->paths.pc, cause, sizeof cause);
    warp_fault(warp, FAULT_DEADLOCK, lane, "deadlock: %s", cause);
}
