/* Branches, calls and the convergence of a warp's lanes. */
#include "frontend/emulate/machine/barriers.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"
#include "frontend/emulate/machine/paths.h"
#include "frontend/emulate/machine/turn.h"

#include <inttypes.h>

enum { IF_DIVERGED, IF_CONVERGED };
enum { FROM_PROGRAM_START, FROM_NEXT_INSTRUCTION, ABSOLUTE };
enum { SYNC_ONLY, SYNC_EXCLUSIVE, SYNC_COLLECTIVE };
enum { FIRST_ARGUMENT_ROW = VECTOR_ROW + 4, YIELDS_IN_A_TURN = 64 };

static int64_t last_immediate(const struct machine_op *op)
{
    const struct sass_operand *last = &op->sass->operands[op->sass->operand_count - 1];
    return last->kind == SASS_INTEGER ? last->value : 0;
}

static bool read_target(struct machine_op *op, struct machine_program *program)
{
    int64_t offset_bytes = 0;
    if (!sass_target(op->sass, &offset_bytes) || offset_bytes < 0)
        return false;
    op->target = (uint32_t)min_u64((uint64_t)offset_bytes / SASS_INSTRUCTION_BYTES, program->listing.count);
    return true;
}

static void branch(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    paths_branch(&warp->paths, mask & read_optional_condition(warp, op), op->target);
}

/* Diverged: some lane that the source names is alive, but is not here or fails the guard. All active lanes then go the
 * same way. */
static void branch_on_convergence(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint32_t named = op->source_count > 1 ? read_integers(warp, op, 0).u[lowest_bit(mask)] : ALL_LANES;
    bool is_diverged = named & warp->paths.alive & ~mask;
    if (is_diverged == (op->variant == IF_DIVERGED))
        branch(warp, op, warp->paths.active);
}

static bool call_system_for(struct machine_warp *warp, unsigned lane, const char *name)
{
    struct machine_grid *grid = warp->grid;
    struct machine *machine = grid->machine;
    if (!grid_require_own_thread(grid))
        return false;
    struct system_call call = {name, .block = warp->block->index, .thread = warp_thread_index(warp, lane)};
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = warp->rows[FIRST_ARGUMENT_ROW + i].u[lane];
    if (!machine->options.on_system_call) {
        warp_fault(warp, FAULT_UNSUPPORTED, lane, "the emulator does not support the device function %s", name);
        return false;
    }
    struct error cause;
    machine->caller = warp;
    machine->caller_lane = lane;
    if (!machine->options.on_system_call(machine->options.context, machine, &call, &cause))
        warp_fault(warp, call.is_assertion ? FAULT_ASSERTION : FAULT_SYSTEM_CALL, lane, "%s", cause.message);
    machine->caller = NULL;
    grid->recent_region = (struct machine_region){0}; /* it may have been freed */
    warp->rows[FIRST_ARGUMENT_ROW].u[lane] = (uint32_t)call.result;
    warp->rows[FIRST_ARGUMENT_ROW + 1].u[lane] = (uint32_t)(call.result >> 32);
    return !grid->fault;
}

/* A system function returns at once, to the next instruction. */
static bool resolve(struct machine_warp *warp, const struct machine_op *op, uint32_t lanes, uint64_t where,
                    uint32_t *target)
{
    const struct machine_program *program = warp->grid->program;
    if (op->variant != ABSOLUTE && where / SASS_INSTRUCTION_BYTES < program->listing.count) {
        *target = (uint32_t)(where / SASS_INSTRUCTION_BYTES);
        return true;
    }
    if (op->variant == ABSOLUTE && program_instruction_at(program, where, target))
        return true;
    const char *name = op->variant == ABSOLUTE ? module_system_function(program->kernel->module, where) : NULL;
    if (!name) {
        warp_fault(warp, FAULT_ILLEGAL_ADDRESS, lowest_bit(lanes),
                   "jump to address 0x%" PRIx64 ", which holds no code; is a function pointer or the stack damaged?",
                   where);
        return false;
    }
    *target = warp->paths.pc;
    /* Every lane whose assertion fails prints its own message. */
    FOR_LANES_IN (lanes)
        if (!call_system_for(warp, lane, name) && warp->grid->fault != FAULT_ASSERTION)
            break;
    return !warp->grid->fault;
}

/* BRX, RET and the calls that are no plain branches. Each lane may have its own target. */
static void jump(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    union wide_lanes places = read_row_pair(warp, op->sources[0].row);
    uint64_t origin = op->variant == FROM_NEXT_INSTRUCTION ? (uint64_t)warp->paths.pc * SASS_INSTRUCTION_BYTES : 0;
    uint32_t targets[WARP_LANES] = {0};
    mask &= read_optional_condition(warp, op);
    for (uint32_t left = mask; left;) {
        uint64_t place = places.u[lowest_bit(left)];
        uint32_t group = 0, target = 0;
        FOR_ALL_LANES
            group |= left & lane_bit_if(places.u[lane] == place, lane);
        left &= ~group;
        if (!resolve(warp, op, group, origin + place + (uint64_t)last_immediate(op), &target))
            return;
        FOR_LANES_IN (group)
            targets[lane] = target;
    }
    paths_scatter(&warp->paths, mask, targets);
}

static void load_code_address(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    const struct machine_program *program = warp->grid->program;
    uint32_t index = (uint32_t)(op - program->ops);
    uint64_t address = program_address_of(program, index) +
                       (op->source_count ? (uint64_t)last_immediate(op) - op->sass->offset_bytes : 0);
    union wide_lanes all;
    FOR_ALL_LANES
        all.u[lane] = address;
    write_wide_result(warp, op, mask, &all);
}

static void exit_lanes(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct paths *paths = &warp->paths;
    mask &= read_optional_condition(warp, op);
    paths->alive &= ~mask;
    paths->active &= ~mask;
    warp->block->live_warps -= !paths->alive;
    paths_settle(paths);
    barriers_note_exit(warp);
}

/* Each lane has its own copy of a convergence barrier, so that groups which save and restore one cannot disturb each
 * other. */
HANDLER(expect_join)
{
    union lanes members = broadcast(mask & read_optional_condition(warp, op));
    write_row(warp, op->sources[0].row, mask, &members);
}

INLINE void await_lanes(struct paths *paths, uint32_t lanes, const union lanes *awaited, uint32_t *waiting)
{
    FOR_ALL_LANES
        paths->awaited[lane] = has_lane(lanes, lane) ? awaited->u[lane] : paths->awaited[lane];
    paths_park(paths, lanes, waiting);
    paths_settle(paths);
}

HANDLER(join)
{
    struct paths *paths = &warp->paths;
    union lanes *members = &warp->rows[op->sources[0].row];
    if (mask == paths->alive)
        return;
    mask &= read_optional_condition(warp, op);
    FOR_LANES_IN (mask)
        paths->joins[lane] = members;
    await_lanes(paths, mask, members, &paths->at_join);
}

static void leave_join(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    union lanes *members = &warp->rows[op->sources[0].row];
    mask &= read_optional_condition(warp, op);
    if (!mask)
        return;
    paths_leave_join(&warp->paths, members, members->u[lowest_bit(mask)], mask);
    paths_settle(&warp->paths);
}

HANDLER(move_join)
{
    union lanes value = read_bits(warp, op, 0);
    if (op->flags & FLAG_CLEAR)
        write_row(warp, op->sources[0].row, mask, &warp->rows[ZERO_ROW]);
    write_result(warp, op, mask, &value);
}

/* Lanes may meet at different WARPSYNCs. A collective's instructions then run once, for all of them, at one of these
 * places, and ENDCOLLECTIVE sends each lane back. */
HANDLER(sync_lanes)
{
    struct paths *paths = &warp->paths;
    bool names_lanes = op->source_count > (op->variant == SYNC_COLLECTIVE);
    if (op->variant == SYNC_ONLY && mask == paths->alive)
        return;
    union lanes awaited = names_lanes ? read_integers(warp, op, 0) : broadcast(ALL_LANES);
    mask &= read_optional_condition(warp, op);
    paths->exclusive |= op->variant == SYNC_ONLY ? 0 : mask;
    if (op->variant == SYNC_COLLECTIVE) {
        FOR_LANES_IN (mask)
            warp->collective_exits[lane] = op->target;
        FOR_LANES_IN (paths->at_warpsync & paths->exclusive)
            if (paths->awaited[lane] & mask &&
                awaited.u[lowest_bit(paths->awaited[lane] & mask)] == paths->awaited[lane])
                paths->resume_pcs[lane] = paths->pc;
    }
    await_lanes(paths, mask, &awaited, &paths->at_warpsync);
}

static void end_collective(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)op;
    paths_scatter(&warp->paths, mask, warp->collective_exits);
}

/* A loop that yields this often in one turn may be waiting. */
static void yield(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)op, (void)mask;
    paths_yield(&warp->paths);
    warp->is_paused |= ++warp->yields >= YIELDS_IN_A_TURN;
}

static void trap(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)op;
    bool has_overflowed = warp->rows[STACK_POINTER_ROW].u[lowest_bit(mask)] < STACK_TOP - MAX_STACK_BYTES;
    warp_fault(warp, FAULT_TRAP, lowest_bit(mask),
               has_overflowed
                   ? "the stack has overflowed"
                   : "the thread executed a trap, as __trap() does, or grid.sync() outside a cooperative launch");
}

static bool spot_plain_call(struct machine_op *op, struct machine_program *program)
{
    if (op->source_count > 1)
        return true;
    op->execute = branch;
    return read_target(op, program);
}

const struct form FLOW_FORMS[] = {
    {"BRA", NULL, branch, "U ANY INC DEC", 0, ENDS_RUN, read_target},
    {"BRA", "DIV", branch_on_convergence, NULL, IF_DIVERGED, ENDS_RUN, read_target},
    {"BRA", "CONV", branch_on_convergence, NULL, IF_CONVERGED, ENDS_RUN, read_target},
    {"BRX BRXU", NULL, jump, "U", FROM_NEXT_INSTRUCTION, ENDS_RUN},
    {"JMP JMX JMXU", NULL, jump, "U", ABSOLUTE, ENDS_RUN},
    {"CALL", "REL", jump, "NOINC", FROM_PROGRAM_START, ENDS_RUN, spot_plain_call},
    {"RET", "REL", jump, "NODEC", FROM_PROGRAM_START, ENDS_RUN},
    {"CALL RET", "ABS", jump, "NOINC NODEC", ABSOLUTE, ENDS_RUN},
    {"LEPC", NULL, load_code_address},
    {"EXIT", NULL, exit_lanes, "KEEPREFCOUNT NO_ATEXIT"},
    {"BSSY", NULL, expect_join},
    {"BSYNC", NULL, join, .traits = ENDS_RUN},
    {"BREAK", NULL, leave_join, .traits = ENDS_RUN},
    {"BMOV", NULL, move_join, "32 CLEAR"},
    {"WARPSYNC", NULL, sync_lanes, "ALL", SYNC_ONLY, ENDS_RUN},
    {"WARPSYNC", "EXCLUSIVE", sync_lanes, "ALL", SYNC_EXCLUSIVE, ENDS_RUN},
    {"WARPSYNC", "COLLECTIVE", sync_lanes, "ALL", SYNC_COLLECTIVE, ENDS_RUN, read_target},
    {"ENDCOLLECTIVE", NULL, end_collective, .traits = ENDS_RUN},
    {"YIELD", NULL, yield, .traits = ENDS_RUN},
    {"BPT", "TRAP INT", trap, .traits = ENDS_RUN},
    {0},
};
