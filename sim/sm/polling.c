/* Global accesses through which blocks wait for each other, or share out work. Tracing distorts how those went, so the
 * GPU is told of them and works them out anew (sim/gpu/polls.c and claims.c). */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

void report_polling(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    bool polls = warp->op->flags & OP_POLLS;
    struct message message = {
        .block = warp->block, .slot = warp->slot, .cycle = sm->data_path.free_tick / TICKS_PER_CYCLE};
    if (polls && !operands->values[POLL_AWAITED_WRITES] && !(warp->op->flags & OP_SIGNALS))
        return;
    for (int is_poll = !(warp->op->flags & OP_SIGNALS); is_poll <= polls; is_poll++)
        for (uint32_t lanes = operands->addresses[0].mask; lanes;) {
            message.kind = is_poll ? MESSAGE_POLL_ADDRESS : MESSAGE_SIGNAL;
            message.count = take_equal_lanes(&operands->addresses[0], &lanes, &message.address);
            sm_post(sm, message);
        }
    if (!polls)
        return;
    message.kind = MESSAGE_POLL;
    message.count = operands->values[POLL_AWAITED_WRITES];
    sm_post(sm, message);
    warp_hold(warp, WAIT_POLL, operands->addresses[0].base);
}

/* A claim of work is repeated, unlike the atomic with which a block says that it is done. */
void count_claim(const struct warp *warp, const struct address_set *addresses)
{
    struct block *block = warp->block;
    uint64_t address = addresses->base;
    if (count_bits(addresses->mask) != 1 || space_of(warp->op, address) == SPACE_SHARED ||
        (block->claim_address != address && block->claim_count > 1))
        return;
    block->claim_count = block->claim_address == address ? block->claim_count + 1 : 1;
    block->claim_address = address;
}
