#include "frontend/emulate/machine/recording.h"

#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/lanes.h"
#include "traces/tensor_map_table.h"

bool recording_begin(struct machine_grid *grid)
{
    struct trace_writer *writer = grid->launch->writer;
    struct machine_program *program = grid->program;
    if (!writer)
        return true;
    if (program->writer != writer &&
        !trace_writer_add_code(writer, &program->code.code, &program->code_id, grid->error))
        return false;
    program->writer = writer;
    grid->launch->operation.launch.code_id = program->code_id;
    if (program->plan.polls_memory && !(grid->signals = signal_log_create()))
        return fail_out_of_memory(grid->error);
    grid->writer = launch_writer_begin(writer, &program->code.code, grid->shape->grid, grid->shape->block, grid->error);
    return grid->writer != NULL;
}

void recording_end(struct machine_grid *grid)
{
    struct machine_launch *launch = grid->launch;
    if (grid->writer && grid->fault) {
        launch_writer_discard(grid->writer);
    } else if (grid->writer) {
        if (launch->before_recording_ends)
            launch->before_recording_ends(launch->access_context, &launch->operation.launch);
        struct operation operation = launch->operation;
        tensor_map_table_lend(grid->tensor_maps, &operation.launch);
        if (!launch_writer_end(grid->writer, &operation, grid->error))
            grid->fault = FAULT_HOST;
    }
    free(grid->tensor_maps);
    signal_log_free(grid->signals);
}

static const struct instruction *last_of(const struct machine_grid *grid, struct run run)
{
    return &grid->program->code.instructions[run.first + run.count - 1];
}

static bool ends_recorded(const struct machine_grid *grid, struct run run)
{
    return grid->program->ops[run.first + run.count - 1].is_recorded;
}

static struct wait_filter begin_filter(const struct machine_grid *grid, uint64_t block, unsigned warp)
{
    return (struct wait_filter){&grid->program->plan, recorder_begin(grid->writer, block, warp),
                                .signals = grid->signals};
}

INLINE void filter_run(const struct machine_grid *grid, struct wait_filter *filter, struct run run, uint32_t mask,
                       struct lane_operands *operands, uint64_t time)
{
    operands->mask = mask;
    if (!mask)
        operands->address_masks[0] = operands->address_masks[1] = 0;
    wait_filter_whole_run(filter, run, ends_recorded(grid, run) ? operands : NULL, time);
    if (grid->signals && mask && (last_of(grid, run)->flags & INSTRUCTION_SIGNALS) &&
        !signal_log_add(grid->signals, operands, time))
        filter->lacked_memory = true;
}

bool recording_replay(struct journal *journal, const struct machine_grid *grid, uint64_t executed)
{
    size_t warp_count = (size_t)grid->cluster_blocks * grid->block_warps;
    struct wait_filter *filters = malloc(warp_count * sizeof *filters);
    if (!filters)
        return false;
    struct lane_operands operands = {0};
    bool has_memory = true;
    for (const struct journal_entry *entry; (entry = journal_next(journal, &operands));) {
        if (entry->kind == JOURNAL_RUN)
            filter_run(grid, &filters[entry->warp], entry->run, entry->mask, &operands, executed += entry->run.count);
        else if (entry->kind == JOURNAL_BEGIN_WARP)
            filters[entry->warp] = begin_filter(grid, entry->block, entry->warp % grid->block_warps);
        else if (entry->kind == JOURNAL_END_WARP)
            has_memory &= wait_filter_end(&filters[entry->warp]);
        else
            grid->launch->on_access(grid->launch->access_context, entry->address, entry->bytes,
                                    entry->kind == JOURNAL_WRITE);
    }
    free(filters);
    return has_memory;
}

/* NULL after a fault. */
INLINE struct journal_entry *add_to_journal(struct machine_grid *grid, enum journal_kind kind, uint16_t warp)
{
    struct journal_entry *entry = journal_add(grid->journal);
    if (entry) {
        entry->kind = (uint8_t)kind;
        entry->warp = warp;
    } else {
        grid_lacks_memory(grid);
    }
    return entry;
}

static uint16_t place_in_cluster(const struct machine_warp *warp)
{
    return (uint16_t)(warp->block->rank * warp->grid->block_warps + warp->number);
}

void recording_begin_warp(struct machine_warp *warp)
{
    if (!warp->grid->journal) {
        warp->filter = begin_filter(warp->grid, warp->block->linear_index, warp->number);
        return;
    }
    struct journal_entry *entry = add_to_journal(warp->grid, JOURNAL_BEGIN_WARP, place_in_cluster(warp));
    if (entry)
        entry->block = warp->block->linear_index;
}

void recording_add_run(struct machine_warp *warp, struct run run, uint32_t mask)
{
    struct machine_grid *grid = warp->grid;
    if (!grid->journal) {
        filter_run(grid, &warp->filter, run, mask, &grid->operands, grid->executed);
        return;
    }
    struct journal_entry *entry = add_to_journal(grid, JOURNAL_RUN, place_in_cluster(warp));
    if (!entry)
        return;
    entry->run = run;
    entry->mask = mask;
    if (mask && ends_recorded(grid, run)) {
        entry->address_set_count = last_of(grid, run)->address_set_count;
        entry->value_count = last_of(grid, run)->value_count;
        journal_add_operands(grid->journal, entry, &grid->operands);
    }
}

void recording_end_warp(struct machine_warp *warp)
{
    if (warp->grid->journal)
        add_to_journal(warp->grid, JOURNAL_END_WARP, place_in_cluster(warp));
    else if (!wait_filter_end(&warp->filter))
        grid_lacks_memory(warp->grid);
}

uint32_t warp_tensor_map_index(struct machine_warp *warp, const struct tensor_map *map)
{
    struct machine_grid *grid = warp->grid;
    uint32_t index = 0;
    if (!grid->writer || (grid->tensor_maps && tensor_map_table_find(grid->tensor_maps, map, &index)) ||
        !grid_require_own_thread(grid))
        return index;
    if (!grid->tensor_maps && !(grid->tensor_maps = tensor_map_table_create()))
        grid_lacks_memory(grid);
    else if (!tensor_map_table_add(grid->tensor_maps, map, &index))
        warp_fault(warp, FAULT_UNSUPPORTED, lowest_bit(warp->paths.alive),
                   "a trace holds at most %u different tensor maps for a launch; trace a smaller problem",
                   MAX_TENSOR_MAPS);
    return index;
}

void recording_add_access(struct machine_grid *grid, uint64_t address, uint64_t bytes, bool is_write)
{
    if (!grid->journal) {
        grid->launch->on_access(grid->launch->access_context, address, bytes, is_write);
        return;
    }
    struct journal_entry *entry = add_to_journal(grid, is_write ? JOURNAL_WRITE : JOURNAL_READ, 0);
    if (entry) {
        entry->address = address;
        entry->bytes = bytes;
    }
}
