/* The L1 data cache. l1_lookup.c times an access to it, and l1.c keeps its lines. */
#ifndef SIM_SM_L1_H
#define SIM_SM_L1_H

#include "decode/accesses.h"
#include "decode/coalescer.h"
#include "decode/program.h"
#include "sim/memory/cache.h"
#include "sim/memory/request.h"

struct block;
struct sm;
struct warp;

struct l1 {
    struct cache cache;
    uint64_t size_bytes;  /* what the carve-out for shared memory leaves */
    bool has_dirty_lines; /* only with the write policy "back" */
};

/* Times a global or local access. `added_passes` are those in which a cp.async writes to shared memory. */
void l1_look_up(struct sm *sm, struct warp *warp, const struct address_set *addresses, bool is_local,
                uint64_t added_passes);

/* The lines of one such access, whose lookup starts at `cycle`. */
struct l1_access {
    const struct op *op;
    const struct coalesced *coalesced;
    uint64_t address, cycle;
    struct tally *tally;
    uint32_t ticket;
    bool is_local;
};

void l1_load(struct sm *sm, const struct l1_access *access);
void l1_store(struct sm *sm, const struct l1_access *access);

/* Sends them all on to L2, as atomics and loads that bypass L1 need. */
void l1_pass_on(struct sm *sm, const struct l1_access *access, enum request_kind kind);

/* A write-back L1 gives up its writes when their lines go, at a fence, and when a kernel's last block on the SM ends.
 */
struct cache_line *l1_allocate(struct sm *sm, uint32_t set, uint32_t number, const struct request *cause);
void l1_flush(struct sm *sm, struct tally *tally, uint64_t cycle);
void l1_end_block(struct sm *sm, const struct block *block, struct tally *tally);

#endif
