#include "frontend/emulate/machine/barriers.h"

#include "frontend/emulate/machine/paths.h"

static void hold(struct machine_warp *warp, unsigned id, uint32_t lanes)
{
    warp->waiting[id] |= lanes;
    paths_park(&warp->paths, lanes, &warp->paths.at_barrier);
}

static void complete_if_full(struct block *block, unsigned id, unsigned warp_count)
{
    struct barrier *barrier = &block->barriers[id];
    uint32_t expected_warps =
        barrier->expected_threads ? (uint32_t)divide_up(barrier->expected_threads, WARP_LANES) : block->live_warps;
    if (!barrier->arrived_warps || barrier->arrived_warps < expected_warps)
        return;
    for (struct machine_warp *warp = block->warps; warp < block->warps + warp_count; warp++) {
        /* Lanes of a warp that has only partly arrived belong to the barrier's next use. */
        uint32_t released = warp->waiting[id] & ~warp->arrived[id];
        if (released) {
            warp->waiting[id] &= ~released;
            warp->barrier_votes = barrier->votes;
            warp->barrier_voters = barrier->voters;
            paths_release(&warp->paths, released);
        }
    }
    *barrier = (struct barrier){0};
}

static void count_if_whole(struct machine_warp *warp, unsigned id)
{
    if (warp->arrived[id] && !(warp->paths.alive & ~warp->arrived[id])) {
        warp->arrived[id] = 0;
        warp->block->barriers[id].arrived_warps++;
    }
    complete_if_full(warp->block, id, warp->grid->block_warps);
}

void block_barrier_arrive(struct machine_warp *warp, unsigned id, uint32_t threads, uint32_t lanes, uint32_t votes,
                          bool waits)
{
    struct barrier *barrier = &warp->block->barriers[id];
    barrier->expected_threads = threads;
    barrier->votes += count_bits(votes & lanes);
    barrier->voters += count_bits(lanes);
    warp->arrived[id] |= lanes;
    if (waits)
        hold(warp, id, lanes);
    count_if_whole(warp, id);
}

static void complete_cluster_if_full(const struct machine_grid *grid, struct cluster *cluster)
{
    struct machine_warp *end = cluster->warps + grid->cluster_blocks * grid->block_warps;
    for (struct machine_warp *warp = end; warp-- > cluster->warps;)
        if (warp->paths.alive & ~warp->arrived[CLUSTER_BARRIER])
            return;
    for (struct machine_warp *warp = cluster->warps; warp < end; warp++) {
        paths_release(&warp->paths, warp->waiting[CLUSTER_BARRIER]);
        warp->arrived[CLUSTER_BARRIER] = warp->waiting[CLUSTER_BARRIER] = 0;
    }
}

void cluster_barrier_arrive(struct machine_warp *warp, uint32_t lanes)
{
    warp->arrived[CLUSTER_BARRIER] |= lanes;
    complete_cluster_if_full(warp->grid, warp->block->cluster);
}

void cluster_barrier_wait(struct machine_warp *warp, uint32_t lanes)
{
    hold(warp, CLUSTER_BARRIER, lanes & warp->arrived[CLUSTER_BARRIER]);
}

void barriers_note_exit(struct machine_warp *warp)
{
    for (unsigned id = 0; id < NAMED_BARRIERS; id++)
        if (warp->arrived[id] || warp->block->barriers[id].arrived_warps)
            count_if_whole(warp, id);
    complete_cluster_if_full(warp->grid, warp->block->cluster);
}
