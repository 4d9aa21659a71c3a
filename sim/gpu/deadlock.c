/* The report of a GPU on which no warp can go on. */
#include "common/text.h"
#include "sim/gpu/gpu.h"

#include <inttypes.h>

static void describe_wait(const struct warp *warp, char *text, size_t bytes)
{
    switch (warp->wait_kind) {
    case WAIT_BARRIER: {
        const struct barrier *barrier = &warp->block->barriers[warp->wait_subject];
        uint32_t expected =
            barrier->expected_threads ? barrier->expected_threads : warp->block->running_warps * WARP_LANES;
        text_append(text, bytes, "barrier %" PRIu64 " (%u of %u threads have arrived)", warp->wait_subject,
                    barrier->arrived_threads, expected);
        break;
    }
    case WAIT_MBARRIER: {
        const struct mbarrier *mbarrier = mbarrier_at(warp->block, warp->wait_subject);
        text_append(text, bytes,
                    "the mbarrier at 0x%" PRIx64 " (phase %u lacks %" PRId64 " arrivals and %" PRId64 " bytes)",
                    warp->wait_subject, mbarrier->phase, mbarrier->pending, mbarrier->pending_bytes);
        break;
    }
    case WAIT_WARPGROUP:
        text_append(text, bytes, "the rest of its warpgroup");
        break;
    case WAIT_CLUSTER:
        text_append(text, bytes, "its cluster's barrier");
        break;
    case WAIT_REGISTERS:
        text_append(text, bytes, "%" PRIu64 " registers a thread", warp->wait_subject);
        break;
    default:
        text_append(text, bytes, "memory");
    }
}

static bool waits_alike(const struct warp *a, const struct warp *b)
{
    return a && b && a->op == b->op && a->wait_kind == b->wait_kind && a->wait_subject == b->wait_subject;
}

static void describe_block(const struct block *block, char *text, size_t bytes)
{
    const struct warp *warps[MAX_WARPS_PER_SM + 1] = {0};
    for (const struct warp *warp = block->sm->warps; warp < block->sm->warps + MAX_WARPS_PER_SM; warp++)
        if (warp->block == block)
            warps[warp->number] = warp;
    for (unsigned first = 0, last = 0; first < MAX_WARPS_PER_SM; first = ++last) {
        const struct warp *warp = warps[first];
        if (!warp)
            continue;
        while (waits_alike(warp, warps[last + 1]))
            last++;
        text_append(text, bytes, first == last ? "; warp %u waits for " : "; warps %u to %u wait for ", first, last);
        describe_wait(warp, text, bytes);
        const struct program *program = block->grid->program;
        if (!warp->has_ended)
            text_append(text, bytes, " before the instruction at 0x%x",
                        program->code->instructions[warp->op - program->ops].offset_bytes);
    }
}

bool fail_in_deadlock(const struct gpu *gpu, struct error *error)
{
    const struct block *first = NULL;
    uint64_t stuck_blocks = 0;
    for (const struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++)
        for (const struct block *block = sm->blocks; block < sm->blocks + MAX_WARPS_PER_SM; block++) {
            stuck_blocks += block->trace != NULL;
            first = block->trace && (!first || block->index < first->index) ? block : first;
        }
    if (!first)
        return fail(error, "deadlock: no SM can take the next block; check the sm and cluster parameters");
    error_set(error, "deadlock, with %" PRIu64 " block%s stuck; check the kernel's synchronization. Block %" PRIu64,
              stuck_blocks, stuck_blocks == 1 ? "" : "s", first->index);
    describe_block(first, error->message, sizeof error->message);
    return fail_in_kernel(first->grid->launch, error);
}
