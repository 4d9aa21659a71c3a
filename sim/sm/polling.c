/* Global accesses through which blocks wait for each other, or share out work. Tracing distorts how those went, so the
 * GPU is told of them and works them out anew (sim/gpu/polls.c and claims.c). */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

/* One message for each address that the lanes have, with the number of lanes that have it. */
static void post_for_addresses(struct sm *sm, struct message message, enum message_kind kind,
                               const struct address_set *addresses)
{
    message.kind = kind;
    for (uint32_t lanes = addresses->mask; lanes;) {
        message.count = take_equal_lanes(addresses, &lanes, &message.address);
        sm_post(sm, message);
    }
}

/* An atomic may do both: signal others, and wait for them. */
void report_polling(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    bool polls = warp->op->flags & OP_POLLS, signals = warp->op->flags & OP_SIGNALS;
    struct message message = {.block = warp->block, .slot = warp->slot, .cycle = data_path_free_cycle(&sm->data_path)};
    if (signals)
        post_for_addresses(sm, message, MESSAGE_SIGNAL, &operands->addresses[0]);
    if (!polls || (!signals && !operands->values[POLL_AWAITED_WRITES]))
        return;
    post_for_addresses(sm, message, MESSAGE_POLL_ADDRESS, &operands->addresses[0]);
    message.kind = MESSAGE_POLL;
    message.count = operands->values[POLL_AWAITED_WRITES];
    sm_post(sm, message);
    warp_suspend(warp, WAIT_POLL, operands->addresses[0].base);
}

/* A block claims work when one of its lanes adds to a counter and uses the old value. It does so again and again, which
 * tells a claim from the one atomic with which a block says that it is done. */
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
