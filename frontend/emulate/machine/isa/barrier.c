/* Barriers of a block and of a cluster, and the mbarriers of sm_90. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/barriers.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/mbarrier.h"
#include "frontend/emulate/machine/lanes.h"

enum { BARRIER_ARRIVE, BARRIER_WAIT, REDUCE_COUNT, REDUCE_AND, REDUCE_OR };

/* What each lane does to an mbarrier: one of ARRIVES_, and one of BYTES_. */
enum { ARRIVES_ONCE = 1, ARRIVES_BY_SOURCE = 2, BYTES_ONE = 4, BYTES_BY_SOURCE = 8, BYTES_LANDED = 16 };

/* Arrivals are held negated, so that the count reaches 0 with the last one. */
enum {
    EXPECTED_SHIFT = 1,
    BYTES_SHIFT = 21,
    COUNT_SHIFT = 43,
    PHASE_SHIFT = 63,
    COUNT_MASK = 0xfffff,
    BYTES_MASK = 0x1fffff
};

/* Where one register gives both, the count is in its upper half. */
static void barrier(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    unsigned first = lowest_bit(mask);
    uint32_t id = read_bits(warp, op, 0).u[first] % NAMED_BARRIERS, threads = read_bits(warp, op, 1).u[first];
    threads = (op->sources[0].scalar || op->sources[1].scalar ? threads : threads >> 16) & 0xfff;
    warp->grid->operands.values[BARRIER_ID] = id;
    warp->grid->operands.values[BARRIER_THREADS] = threads;
    if (op->variant >= REDUCE_COUNT)
        warp->barrier_reduction = op->variant;
    block_barrier_arrive(warp, id, threads, mask, read_condition(warp, op, 0), op->variant != BARRIER_ARRIVE);
}

static void read_reduction(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    bool holds =
        warp->barrier_reduction == REDUCE_AND ? warp->barrier_votes == warp->barrier_voters : warp->barrier_votes > 0;
    write_scalar_result(warp, op, mask,
                        warp->barrier_reduction == REDUCE_COUNT ? warp->barrier_votes : 0 - (uint32_t)holds);
    write_predicate(warp, op, 0, mask, holds ? ALL_LANES : 0);
}

static void cluster_barrier(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    (op->variant == BARRIER_ARRIVE ? cluster_barrier_arrive : cluster_barrier_wait)(warp, mask);
}

static uint64_t state_at(const uint8_t *place)
{
    uint64_t state;
    memcpy(&state, place, sizeof state);
    return state;
}

uint64_t mbarrier_update(uint8_t *place, uint32_t arrivals, int32_t bytes, uint32_t drops)
{
    uint64_t before = state_at(place), phase = before >> PHASE_SHIFT;
    uint64_t expected = ((before >> EXPECTED_SHIFT) + drops) & COUNT_MASK;
    uint64_t pending_bytes = ((before >> BYTES_SHIFT) - (uint64_t)bytes) & BYTES_MASK;
    uint64_t count = ((before >> COUNT_SHIFT) + arrivals) & COUNT_MASK;
    if (count == 0 && pending_bytes == 0) {
        phase ^= 1;
        count = expected;
    }
    uint64_t after =
        phase << PHASE_SHIFT | count << COUNT_SHIFT | pending_bytes << BYTES_SHIFT | expected << EXPECTED_SHIFT;
    memcpy(place, &after, sizeof after);
    return before;
}

static bool find_mbarriers(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                           uint8_t *places[WARP_LANES])
{
    warp->grid->operands.values[0] = warp->grid->operands.values[1] = 0;
    return access_find(warp, op, "barrier update", sizeof(uint64_t), mask, places);
}

static void initialize(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!find_mbarriers(warp, op, mask, places))
        return;
    uint64_t state = read_wide_bits(warp, op, 0).u[lowest_bit(mask)];
    memcpy(places[lowest_bit(mask)], &state, sizeof state);
    warp->grid->operands.values[MBARRIER_ARRIVALS] = (uint32_t)(0 - (state >> EXPECTED_SHIFT)) & COUNT_MASK;
    warp->grid->operands.values[MBARRIER_FIRST_PHASE] = (uint32_t)(state >> PHASE_SHIFT);
}

/* .TMASK: the upper word of the state before any lane has arrived, and the lanes that name the same mbarrier. */
static uint64_t state_with_peers(uint8_t *const places[WARP_LANES], uint32_t mask, unsigned own)
{
    uint32_t peers = 0;
    FOR_LANES_IN (mask)
        peers |= lane_bit_if(places[lane] == places[own], lane);
    return state_at(places[own]) >> 32 << 32 | peers;
}

static void arrive(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!find_mbarriers(warp, op, mask, places))
        return;
    union lanes amounts = read_bits(warp, op, 0);
    union wide_lanes before = {0};
    FOR_LANES_IN (op->flags &FLAG_TMASK ? mask : 0)
        before.u[lane] = state_with_peers(places, mask, lane);
    FOR_LANES_IN (mask) {
        uint32_t arrivals = op->variant & ARRIVES_BY_SOURCE ? amounts.u[lane] : op->variant & ARRIVES_ONCE;
        int32_t bytes = op->variant & BYTES_BY_SOURCE ? amounts.s[lane] & BYTES_MASK : (op->variant & BYTES_ONE) != 0;
        bytes = op->variant & BYTES_LANDED ? -bytes : bytes;
        uint64_t seen = mbarrier_update(places[lane], arrivals, bytes, op->flags & FLAG_OPTOUT ? arrivals : 0);
        before.u[lane] = op->flags & FLAG_TMASK ? before.u[lane] : seen;
        warp->grid->operands.values[MBARRIER_ARRIVALS] = arrivals;
        warp->grid->operands.values[MBARRIER_BYTES] = (uint32_t)bytes;
    }
    write_wide_result(warp, op, mask, &before);
}

static void test_phase(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint8_t *places[WARP_LANES];
    if (!find_mbarriers(warp, op, mask, places))
        return;
    union lanes awaited = read_bits(warp, op, 0);
    uint32_t ended = 0;
    FOR_LANES_IN (mask)
        ended |= lane_bit_if(state_at(places[lane]) >> PHASE_SHIFT != awaited.u[lane] >> 31, lane);
    write_predicate(warp, op, 0, mask, ended);
    warp->grid->operands.values[MBARRIER_PARITY] = awaited.u[lowest_bit(mask)] >> 31;
    warp->grid->operands.values[MBARRIER_PASSED] = ended == mask;
}

static void invalidate(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    warp->grid->operands.values[0] = warp->grid->operands.values[1] = 0;
    access_compute(warp, op, 0, 0, mask);
}

#define ARRIVING "ARRIVE TRANS64 RED OPTOUT TMASK"

const struct form BARRIER_FORMS[] = {
    {"BAR", "SYNC", barrier, "DEFER_BLOCKING", BARRIER_WAIT},
    {"BAR", "ARV", barrier, NULL, BARRIER_ARRIVE},
    {"BAR", "POPC", barrier, "RED DEFER_BLOCKING", REDUCE_COUNT},
    {"BAR", "AND", barrier, "RED DEFER_BLOCKING", REDUCE_AND},
    {"BAR", "OR", barrier, "RED DEFER_BLOCKING", REDUCE_OR},
    {"B2R", "RESULT", read_reduction},
    {"UCGABAR_ARV", NULL, cluster_barrier, NULL, BARRIER_ARRIVE, ENDS_RUN},
    {"UCGABAR_WAIT", NULL, cluster_barrier, NULL, BARRIER_WAIT, ENDS_RUN},
    {"SYNCS", "EXCH", initialize, "64"},
    {"SYNCS", "PHASECHK", test_phase, "TRANS64 TRYWAIT"},
    {"SYNCS", "CCTL", invalidate, "IV IVALL WB WBALL"},
    {"SYNCS", "A1T0", arrive, ARRIVING, ARRIVES_ONCE},
    {"SYNCS", "ART0", arrive, ARRIVING, ARRIVES_BY_SOURCE},
    {"SYNCS", "A0T1", arrive, ARRIVING, BYTES_ONE},
    {"SYNCS", "A0TR", arrive, ARRIVING, BYTES_BY_SOURCE},
    {"SYNCS", "A0TX", arrive, ARRIVING, BYTES_BY_SOURCE | BYTES_LANDED},
    {"SYNCS", "ARRIVE", arrive, ARRIVING " A1TR", ARRIVES_ONCE | BYTES_BY_SOURCE},
    {"ARRIVES", "ARVCNT", arrive, "LDGSTSBAR 64", ARRIVES_ONCE},
    {"ARRIVES", "TRANSCNT", arrive, "LDGSTSBAR 64", BYTES_ONE | BYTES_LANDED},
    {0},
};
