/* Special registers, sleeping, and the instructions that only matter for timing. */
#include "common/target.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"
#include "frontend/emulate/machine/turn.h"

/* First those that differ by lane, and last the clocks. */
enum special {
    SPECIAL_TID_X,
    SPECIAL_TID_Y,
    SPECIAL_TID_Z,
    SPECIAL_LANE,
    SPECIAL_EQUAL_MASK,
    SPECIAL_LESS_MASK,
    SPECIAL_AT_MOST_MASK,
    SPECIAL_GREATER_MASK,
    SPECIAL_AT_LEAST_MASK,
    SPECIAL_BLOCK_X,
    SPECIAL_BLOCK_Y,
    SPECIAL_BLOCK_Z,
    SPECIAL_RANK,
    SPECIAL_ZERO,
    SPECIAL_SHARED_LOW,
    SPECIAL_SHARED_HIGH,
    SPECIAL_LOCAL_LOW,
    SPECIAL_LOCAL_HIGH,
    SPECIAL_SHARED_WINDOW,
    SPECIAL_LOCAL_WINDOW,
    SPECIAL_STACK_BOTTOM,
    SPECIAL_SHARED_BYTES,
    SPECIAL_SM,
    SPECIAL_WARP_SLOT,
    SPECIAL_WARP_SLOTS,
    SPECIAL_CLOCK,
    SPECIAL_CLOCK_HIGH,
    SPECIAL_TIMER,
    SPECIAL_TIMER_HIGH,
};

static const char *const SPELLINGS[] = {
    [SPECIAL_TID_X] = "SR_TID.X",
    [SPECIAL_TID_Y] = "SR_TID.Y",
    [SPECIAL_TID_Z] = "SR_TID.Z",
    [SPECIAL_LANE] = "SR_LANEID",
    [SPECIAL_EQUAL_MASK] = "SR_EQMASK",
    [SPECIAL_LESS_MASK] = "SR_LTMASK",
    [SPECIAL_AT_MOST_MASK] = "SR_LEMASK",
    [SPECIAL_GREATER_MASK] = "SR_GTMASK",
    [SPECIAL_AT_LEAST_MASK] = "SR_GEMASK",
    [SPECIAL_BLOCK_X] = "SR_CTAID.X",
    [SPECIAL_BLOCK_Y] = "SR_CTAID.Y",
    [SPECIAL_BLOCK_Z] = "SR_CTAID.Z",
    [SPECIAL_RANK] = "SR_CgaCtaId",
    [SPECIAL_ZERO] = "SRZ",
    [SPECIAL_SHARED_LOW] = "SR_SWINLO",
    [SPECIAL_SHARED_HIGH] = "SR_SWINHI",
    [SPECIAL_LOCAL_LOW] = "SR_LWINLO",
    [SPECIAL_LOCAL_HIGH] = "SR_LWINHI",
    [SPECIAL_SHARED_WINDOW] = "SR_SWINSZ",
    [SPECIAL_LOCAL_WINDOW] = "SR_LWINSZ",
    [SPECIAL_STACK_BOTTOM] = "SR_LMEMHIOFF",
    [SPECIAL_SHARED_BYTES] = "SR_SMEMSZ",
    [SPECIAL_SM] = "SR_VIRTUALSMID",
    [SPECIAL_WARP_SLOT] = "SR_VIRTID",
    [SPECIAL_WARP_SLOTS] = "SR_VIRTCFG",
    [SPECIAL_CLOCK] = "SR_CLOCKLO",
    [SPECIAL_CLOCK_HIGH] = "SR_CLOCKHI",
    [SPECIAL_TIMER] = "SR_GLOBALTIMERLO",
    [SPECIAL_TIMER_HIGH] = "SR_GLOBALTIMERHI",
};

enum { SM_WARP_SLOTS = 64, MAX_SLEEP_NS = 1000000 };

static bool find_special(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    for (size_t i = 0; i < COUNT_OF(SPELLINGS) && op->sass->operand_count == 2; i++) {
        op->variant = (uint8_t)i;
        op->access_bytes = sass_is(op->sass, "CS2R") && !sass_has_modifier(op->sass, "32") ? 8 : 4;
        if (strcmp(op->sass->operands[1].word, SPELLINGS[i]) == 0) {
            op->ends_run = i >= SPECIAL_CLOCK; /* so that the clock is up to date */
            return true;
        }
    }
    return false;
}

/* Blocks are dealt to the SMs in turn. The timer takes a cycle for a nanosecond. */
static uint64_t value_for_warp(const struct machine_warp *warp, enum special special)
{
    const struct machine_grid *grid = warp->grid;
    const struct block *block = warp->block;
    uint64_t sm_count = max_u64(grid->machine->options.sm_count, 1);
    switch (special) {
    case SPECIAL_BLOCK_X:
        return block->index.x;
    case SPECIAL_BLOCK_Y:
        return block->index.y;
    case SPECIAL_BLOCK_Z:
        return block->index.z;
    case SPECIAL_RANK:
        return block->rank;
    case SPECIAL_SHARED_HIGH:
        return GENERIC_SHARED_BASE >> 32;
    case SPECIAL_LOCAL_HIGH:
        return GENERIC_LOCAL_BASE >> 32;
    case SPECIAL_SHARED_WINDOW:
    case SPECIAL_LOCAL_WINDOW:
        return 1U << SHARED_RANK_SHIFT;
    case SPECIAL_STACK_BOTTOM:
        return STACK_TOP - MAX_STACK_BYTES;
    case SPECIAL_SHARED_BYTES:
        return grid->shape->shared_bytes +
               (target_has(grid->program->target_sm, TARGET_RESERVES_SHARED) ? RESERVED_SHARED_BYTES : 0);
    case SPECIAL_SM:
        return block->linear_index % sm_count;
    case SPECIAL_WARP_SLOT:
        return (block->linear_index / sm_count * grid->block_warps + warp->number) % SM_WARP_SLOTS << 8;
    case SPECIAL_WARP_SLOTS:
        return SM_WARP_SLOTS << 8 | WARP_LANES;
    case SPECIAL_CLOCK:
    case SPECIAL_TIMER:
        return warp_clock_cycles(warp);
    case SPECIAL_CLOCK_HIGH:
    case SPECIAL_TIMER_HIGH:
        return warp_clock_cycles(warp) >> 32;
    default:
        return 0;
    }
}

INLINE union lanes thread_indices(const struct machine_warp *warp, enum special special)
{
    struct dimensions size = warp->grid->shape->block, at = warp_thread_index(warp, 0);
    union lanes d;
    if (at.x + WARP_LANES <= size.x) { /* the whole warp lies in one row of its block */
        uint32_t first = special == SPECIAL_TID_X ? at.x : special == SPECIAL_TID_Y ? at.y : at.z;
        uint32_t rises = special == SPECIAL_TID_X ? UINT32_MAX : 0;
        FOR_ALL_LANES
            d.u[lane] = first + (lane & rises);
        return d;
    }
    FOR_ALL_LANES {
        d.u[lane] = special == SPECIAL_TID_X ? at.x : special == SPECIAL_TID_Y ? at.y : at.z;
        if (++at.x < size.x)
            continue;
        at.x = 0;
        if (++at.y == size.y)
            at = (struct dimensions){0, 0, at.z + 1};
    }
    return d;
}

INLINE union lanes lane_masks(enum special special)
{
    bool has_lower = special == SPECIAL_LESS_MASK || special == SPECIAL_AT_MOST_MASK;
    bool has_higher = special == SPECIAL_GREATER_MASK || special == SPECIAL_AT_LEAST_MASK;
    bool has_own = special != SPECIAL_LESS_MASK && special != SPECIAL_GREATER_MASK;
    union lanes d;
    FOR_ALL_LANES {
        uint32_t own = lane_bit(lane), lower = own - 1;
        d.u[lane] = special == SPECIAL_LANE
                        ? lane
                        : (has_lower ? lower : 0) | (has_own ? own : 0) | (has_higher ? ~(lower | own) : 0);
    }
    return d;
}

HANDLER(read_special)
{
    if (op->variant < SPECIAL_BLOCK_X) {
        union lanes d = op->variant < SPECIAL_LANE ? thread_indices(warp, op->variant) : lane_masks(op->variant);
        write_result(warp, op, mask, &d);
        return;
    }
    uint64_t value = op->variant == SPECIAL_ZERO ? 0 : value_for_warp(warp, op->variant);
    write_scalar_result(warp, op, mask, (uint32_t)value);
    if (op->access_bytes == sizeof value)
        write_row_of_one(warp, op->result_row + 1, mask, (uint32_t)(value >> 32));
    if (op->variant >= SPECIAL_CLOCK)
        warp->grid->launch->is_repeatable = false;
    if (op->variant == SPECIAL_CLOCK || op->variant == SPECIAL_CLOCK_HIGH)
        warp->grid->launch->has_read_cycles = true;
    if (op->variant == SPECIAL_TIMER) /* libcu++ reads it as it starts to wait */
        warp->is_paused = true;
}

static void sleep_lanes(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint32_t nanoseconds = read_bits(warp, op, 0).u[lowest_bit(mask)];
    warp->grid->operands.values[0] = nanoseconds;
    warp->slept_cycles += min_u64(nanoseconds, MAX_SLEEP_NS);
    warp_give_way(warp);
}

/* This sleep ends with its mbarrier's phase, for which the next look waits. Its operand is only a limit. */
static void sleep_until_phase(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    sleep_lanes(warp, op, mask);
    warp->grid->operands.values[0] = 0;
}

/* Every warp has all registers here. */
static void grant_registers(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    write_predicate(warp, op, 0, mask, ALL_LANES);
}

static void do_nothing(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (void)warp, (void)op, (void)mask;
}

const struct form SYSTEM_FORMS[] = {
    {"S2R S2UR CS2R", NULL, read_special, "32", .prepare = find_special},
    {"NANOSLEEP", "SYNCS", sleep_until_phase, "WARP RAND"},
    {"NANOSLEEP", NULL, sleep_lanes, "WARP RAND"},
    {"NOP DEPBAR LDGDEPBAR ERRBAR CGAERRBAR ACQBULK PREEXIT PMTRIG UTMACMDFLUSH", NULL, do_nothing, "LE"},
    {"USETMAXREG", NULL, grant_registers, "TRY_ALLOC DEALLOC CTAPOOL"},
    {"USETSHMSZ", NULL, do_nothing, "FLUSH"},
    {"MEMBAR FENCE", NULL, do_nothing, "SC ALL MMIO CTA SM VC GPU SYS VIEW ASYNC S G"},
    {0},
};
