/* Carries out, between quanta, what SMs have asked of each other. */
#include "sim/gpu/gpu.h"

void end_block(struct block *block)
{
    block_release(block->trace);
    block->trace = NULL;
    kernel_of(block)->ended_blocks++;
    if (!block->cluster)
        return;
    block->cluster->blocks[block->rank] = NULL;
    if (!--block->cluster->open_blocks)
        free(block->cluster);
}

static void retire_block(const struct gpu *gpu, struct block *block)
{
    struct kernel *kernel = kernel_of(block);
    struct sm_use *use = &kernel->sm_uses[block->sm->index];
    kernel->last_cycle = max_u64(kernel->last_cycle, block->end_cycle);
    use->until_cycle = max_u64(use->until_cycle, block->end_cycle);
    if (!--use->blocks)
        kernel->tally.sm_cycles += use->until_cycle - use->since_cycle;
    if (block->claim_count)
        claims_add(&kernel->claims, block->claim_address, block->claim_count,
                   ns_at(&gpu->quantum, block->end_cycle) - kernel->first_ns);
    if (gpu->options->block_ended && !is_stretched(&kernel->sizing))
        gpu->options->block_ended(gpu->options->context, kernel->operation, block->index, block->sm->index,
                                  (block->start_ns - gpu->origin_ns) / 1e3,
                                  (ns_at(&gpu->quantum, block->end_cycle) - gpu->origin_ns) / 1e3);
    end_block(block);
}

/* A warp that ends counts as arrived from then on. */
static void reach_cluster_barrier(const struct gpu *gpu, const struct message *message)
{
    struct cluster *cluster = message->block->cluster;
    bool has_arrived = message->count > cluster->phase;
    if (message->kind == MESSAGE_CLUSTER_LEAVE) {
        cluster->running_warps--;
        cluster->arrived_warps -= has_arrived && cluster->arrived_warps;
    } else {
        cluster->arrived_warps++;
    }
    cluster->last_cycle = max_u64(cluster->last_cycle, message->cycle);
    if (!cluster->arrived_warps || cluster->arrived_warps < cluster->running_warps)
        return;
    cluster->phase++;
    cluster->arrived_warps = 0;
    for (unsigned rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++)
        if (cluster->blocks[rank])
            cluster_barrier_release(cluster->blocks[rank], cluster->last_cycle + gpu->timing.cluster_way_cycles);
}

static bool deliver(const struct gpu *gpu, const struct message *message)
{
    switch (message->kind) {
    case MESSAGE_MBARRIER: {
        struct block *receiver =
            message->block->cluster->blocks[(message->change.address >> SHARED_RANK_SHIFT) % MAX_CLUSTER_BLOCKS];
        if (receiver)
            mbarrier_apply(receiver, message->change, message->cycle);
        return true;
    }
    case MESSAGE_CLUSTER_ARRIVE:
    case MESSAGE_CLUSTER_LEAVE:
        reach_cluster_barrier(gpu, message);
        return true;
    case MESSAGE_BLOCK_END:
        retire_block(gpu, message->block);
        return true;
    default:
        return polls_take(&kernel_of(message->block)->polls, message);
    }
}

/* A warp that a message resumes may end, and so send another. */
bool deliver_messages(struct gpu *gpu, struct error *error)
{
    /* The write goes to L2, the loop is on average half a turn from its next look, and the answer comes back. */
    uint64_t poll_delay_cycles = (uint64_t)(gpu->timing.l2_cycles * gpu->arch->l2.poll_latency_ratio);
    for (bool had_any = true; had_any;) {
        had_any = false;
        for (struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++) {
            for (size_t i = 0; i < sm->outbox.count; i++) {
                struct message message = sm->outbox.items[i];
                if (!deliver(gpu, &message))
                    return fail_out_of_memory(error);
                had_any = true;
            }
            if (sm->is_out_of_memory)
                return fail_out_of_memory(error);
            if (sm->outbox.count) /* a needless write would move its line out of another host core's cache */
                sm->outbox.count = 0;
        }
        for (uint32_t i = 0; i < gpu->kernel_count; i++)
            polls_resume(&gpu->kernels[i]->polls, poll_delay_cycles);
    }
    return true;
}
