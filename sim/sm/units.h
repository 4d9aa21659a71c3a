/* The units of an SM that instructions go to once they have issued, in the cycle sm->cycle. */
#ifndef SIM_SM_UNITS_H
#define SIM_SM_UNITS_H

#include "sim/sm/warp.h"

/* The host has only so many misses in flight, and drops or holds up further prefetches. */
enum { SETS_AHEAD = 8 };

/* act.c. `start_cycle` is when the op enters its pipe. */
void act(struct sm *sm, struct warp *warp, uint64_t start_cycle);

/* lsu.c: the queue and data path of memory instructions */
void lsu_access(struct sm *sm, struct warp *warp, const struct operands *operands);
void lsu_copy_async(struct sm *sm, struct warp *warp, const struct operands *operands);
void lsu_exchange(struct sm *sm, struct warp *warp, uint32_t latency_cycles, enum counter stall);
void lsu_store_remote(struct sm *sm, struct warp *warp, const struct operands *operands);
void lsu_check_backlog(struct sm *sm);

/* l1.c: the lines of one global or local access, whose lookup starts at `cycle` */
struct l1_access {
    const struct op *op;
    const struct footprint *footprint;
    uint64_t address, cycle;
    struct tally *tally;
    uint32_t ticket;
    bool is_local;
};

void l1_load(struct sm *sm, const struct l1_access *access);
void l1_store(struct sm *sm, const struct l1_access *access);
void l1_pass_on(struct sm *sm, const struct l1_access *access, enum request_kind kind);

/* A write-back L1 gives up its writes when their lines go, at a fence, and when a kernel's last block on the SM ends.
 */
struct cache_line *l1_allocate(struct sm *sm, uint32_t set, uint32_t number, const struct request *cause);
void l1_flush(struct sm *sm, struct tally *tally, uint64_t cycle);
void l1_end_block(struct sm *sm, const struct block *block, struct tally *tally);

static inline struct cache_line *allocate_line(struct sm *sm, struct cache *cache, uint32_t set, uint32_t number,
                                               const struct request *cause)
{
    return sm->l1_holds_writes && cache == &sm->l1 ? l1_allocate(sm, set, number, cause)
                                                   : cache_allocate(cache, set, number, NULL);
}

/* tickets.c. A ticket takes effect once it is closed and its requests are answered. */
uint32_t ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket);
void ticket_close(struct sm *sm, uint32_t number, uint64_t cycle);

/* Gives the queue's copy, or NULL when memory ran out. */
static inline struct request *sm_send(struct sm *sm, enum queue_name queue, const struct request *request)
{
    struct request *queued = queue_push(&sm->port.queues[queue], request);
    if (!queued)
        sm->is_out_of_memory = true;
    else if (request->ticket != NO_TICKET)
        sm->tickets.items[request->ticket].open_requests++;
    return queued;
}

/* Makes a ticket wait for all that L1 has sent by `cycle`. */
void ticket_await_all(struct sm *sm, uint32_t number, struct tally *tally, uint64_t cycle);

/* groups.c: commit groups of asynchronous copies */
uint32_t group_ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket);
void group_ticket_end(struct sm *sm, struct warp *warp, unsigned index, uint64_t cycle);
void group_commit(struct sm *sm, struct warp *warp);
void group_wait(struct warp *warp);

/* fetch.c: code and constants */
void fetch_code(struct sm *sm, struct warp *warp, bool has_jumped);
void fetch_constant(struct sm *sm, struct warp *warp, uint32_t offset_lines, unsigned scoreboard);
void fetch_forget_constants(struct sm *sm);

/* barrier.c: barriers of a block and of a cluster, and the registers that a block's warps trade */
void barrier_reach(struct sm *sm, struct warp *warp, const struct operands *operands);
void barrier_arrive(struct sm *sm, struct warp *warp, bool waits);
void barrier_leave(struct sm *sm, struct warp *warp);
void cluster_arrive(struct sm *sm, struct warp *warp);
void cluster_wait(struct warp *warp);
void registers_set(struct sm *sm, struct warp *warp, uint16_t registers);

/* mbarrier.c */
void mbarrier_init(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_arrive(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_arrive_after_copies(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_wait(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_send(struct block *sender, struct mbarrier_change change, uint64_t cycle);

/* tma.c */
void tma_fetch_maps(struct sm *sm);
void tma_copy(struct sm *sm, struct warp *warp, const struct operands *operands);

/* wgmma.c */
void wgmma_start(struct sm *sm, struct warp *warp, uint64_t start_cycle);
void warpgroup_arrive(struct sm *sm, struct warp *warp);
void warpgroup_leave(struct sm *sm, struct warp *warp);
void wgmma_wait(struct warp *warp);

/* room.c */
void room_init(struct room *room, const struct arch *arch);
void room_begin_blocks(struct sm *sm);
void room_release_warp(struct sm *sm, struct warp *warp, uint64_t cycle);

static inline uint64_t lane_address(const struct address_set *addresses, unsigned lane)
{
    return addresses->base + (uint64_t)addresses->pattern->offsets_bytes[lane];
}

/* Takes from `lanes` all that have the lowest one's address, and counts them. */
static inline uint32_t take_equal_lanes(const struct address_set *addresses, uint32_t *lanes, uint64_t *address)
{
    uint32_t equal = 0;
    *address = lane_address(addresses, lowest_bit(*lanes));
    for (uint32_t left = *lanes; left; left &= left - 1)
        equal |= lane_address(addresses, lowest_bit(left)) == *address ? left & -left : 0;
    *lanes &= ~equal;
    return count_bits(equal);
}

static inline bool is_remote(const struct block *block, uint64_t shared_address)
{
    return block->cluster && (uint8_t)(shared_address >> SHARED_RANK_SHIFT) != block->rank;
}

#endif
