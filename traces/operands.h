/* What a warp's stream holds: the path it took, and what the code does not imply about each recorded instruction.
 *
 * Recorded instruction            address sets                 values
 * loads, stores, atomics, CCTL[]  the address                  none, or enum poll_value
 * LDC, ULDC indexed by register   the offset in the bank
 * LDGSTS                          global, then shared
 * STAS, REDAS                     the data, then the mbarrier
 * SYNCS, ARRIVES                  the mbarrier                 enum mbarrier_value
 * UTMALDG, -STG, -REDG, -PF       none                         enum bulk_value, to BULK_TENSOR_VALUE_COUNT
 * UBLKCP, -RED, -PF               the far side, as generic     enum bulk_value, to BULK_PLAIN_VALUE_COUNT
 * BAR                             none                         enum barrier_value
 * NANOSLEEP                       none                         nanoseconds
 * EXIT; guarded GMMA              none                         none: only the mask matters
 *
 * Addresses include the instruction's offset. A shared address has the owning block's rank in its cluster in bits
 * 24 to 31. A local address is the per-thread offset. Generic accesses use the two windows below.
 */
#ifndef TRACES_OPERANDS_H
#define TRACES_OPERANDS_H

#include "common/numbers.h"
#include "traces/instruction.h"

#define GENERIC_SHARED_BASE UINT64_C(0xfff0000000000000)
#define GENERIC_LOCAL_BASE UINT64_C(0xfff0000100000000)
#define GENERIC_WINDOW_BYTES UINT64_C(0x100000000)
enum { SHARED_RANK_SHIFT = 24 };

/* BARRIER_THREADS is 0 for the whole block. */
enum barrier_value { BARRIER_ID, BARRIER_THREADS, BARRIER_VALUE_COUNT };

/* A polling loop is stored as its last turn. It ends once INSTRUCTION_SIGNALS instructions of this launch have written
 * this many times, counted by lane, to the distinct addresses that the polling instruction reads. */
enum poll_value { POLL_AWAITED_WRITES, POLL_VALUE_COUNT };

/* Each executing lane applies the same values to its own address. */
enum mbarrier_value {
    MBARRIER_ARRIVALS = 0,    /* SYNCS.EXCH: arrivals that each phase expects; SYNCS.ARRIVE, ARRIVES: arrivals made */
    MBARRIER_BYTES = 1,       /* SYNCS.ARRIVE, ARRIVES: signed; transaction bytes expected (+) or completed (-) */
    MBARRIER_FIRST_PHASE = 1, /* SYNCS.EXCH: the parity that it starts with */
    MBARRIER_PARITY = 0,      /* SYNCS.PHASECHK: the phase waited for */
    MBARRIER_PASSED = 1,      /* SYNCS.PHASECHK: 1 if the warp went on as if it had ended, 0 for a look that failed */
    MBARRIER_VALUE_COUNT = 2
};

enum bulk_value {
    BULK_SHARED_ADDRESS,
    BULK_MBARRIER,  /* 0 where completion is by commit group */
    BULK_MULTICAST, /* a bit per receiving rank, or 0 */
    BULK_BYTES,     /* UBLK */
    BULK_PLAIN_VALUE_COUNT,
    BULK_TENSOR_MAP = BULK_BYTES,               /* UTMA: index into launch.tensor_maps */
    BULK_COORDINATES,                           /* five, signed */
    BULK_IM2COL_OFFSETS = BULK_COORDINATES + 5, /* three */
    BULK_TENSOR_VALUE_COUNT = BULK_IM2COL_OFFSETS + 3
};

/* Consecutive instructions that the same lanes execute. Under divergence, runs come in the order they ran. */
struct run {
    uint32_t first; /* index into code.instructions */
    uint32_t count;
    uint32_t active_mask;
};

/* The lanes' distances from the lowest executing lane's address. Those of other lanes are 0. */
struct lane_pattern {
    /* Within a launch, equal ids mean equal offsets, so work on a pattern can be kept. 0: do not keep. */
    uint64_t id;
    int64_t offsets_bytes[WARP_LANES];
};

struct address_set {
    uint64_t base;
    const struct lane_pattern *pattern;
    uint32_t mask; /* the executing lanes, less those that a second predicate keeps from this access */
};

struct operands {
    uint32_t mask; /* active lanes whose guard holds. If 0, nothing else is set */
    struct address_set addresses[MAX_ADDRESS_SETS];
    uint32_t values[MAX_VALUES];
};

#endif
