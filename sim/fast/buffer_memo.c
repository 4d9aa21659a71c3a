#include "sim/fast/buffer_memo.h"

#include "sim/fast/demands.h"
#include "sim/gpu/gpu.h"
#include "traces/launch_buffers.h"

#include <math.h>

/* Two launches find a like L2 if none of these differs by more than its share: the age of each buffer that they read,
 * weighed by the root of its size, since a small one still costs a miss's latency; and how much of L2 is dirty. */
#define ALIKE_AGE 0.15
#define ALIKE_DIRT 0.25
enum { KNOWN_AGES = 8, MOST_TURNS = 8 };

/* What a launch finds in L2. */
struct cache_view {
    double ages[KNOWN_AGES]; /* of its buffers, weighed; further ones are added to the first */
    double dirty_share;
};

struct replayed_launch {
    uint32_t operation;
    uint32_t replays, uses; /* of it and of the like ones that it replaced */
    struct cache_view view;
};

typedef ARRAY(struct replayed_launch) replayed_list;

struct buffer_memo {
    const struct sim_setup *setup;
    const struct trace_summary *summary;
    replayed_list *kinds; /* by kin.kind */
};

struct buffer_memo *buffer_memo_create(const struct sim_setup *setup)
{
    const struct trace_summary *summary = trace_summary(setup->trace);
    struct buffer_memo *memo = malloc(sizeof *memo);
    if (!memo)
        return NULL;
    *memo = (struct buffer_memo){setup, summary, calloc(summary->operation_count + (size_t)1, sizeof *memo->kinds)};
    if (memo->kinds)
        return memo;
    free(memo);
    return NULL;
}

void buffer_memo_forget(struct buffer_memo *memo)
{
    for (uint32_t i = 0; i < memo->summary->operation_count; i++)
        array_free(&memo->kinds[i]);
}

void buffer_memo_free(struct buffer_memo *memo)
{
    if (!memo)
        return;
    buffer_memo_forget(memo);
    free(memo->kinds);
    free(memo);
}

/* Of a buffer that is used only here and there, the start stands for the parts that are. */
static struct extent extent_of(const struct launch *launch, const struct launch_buffer *buffer)
{
    return (struct extent){buffer->address,
                           buffer->address +
                               (uint64_t)fmax(1, fmin(launch_used_bytes(launch, buffer), (double)buffer->bytes)),
                           .is_written = buffer->is_written};
}

/* A grid goes through all its buffers side by side, which matters if L2 cannot hold them all. */
void footprints_add_launch(struct footprints *footprints, struct gpu *gpu, const struct launch *launch)
{
    double all_bytes = 0, unlisted_bytes[2] = {0}; /* only read, and written */
    for (const struct launch_buffer *buffer = launch->buffers; buffer < launch->buffers + launch->buffer_count;
         buffer++) {
        all_bytes += launch_used_bytes(launch, buffer);
        unlisted_bytes[buffer->is_written] += fmax(0, launch_used_bytes(launch, buffer) - (double)buffer->bytes);
    }
    double turn_bytes = (double)gpu->arch->l2.cache.size_bytes / 4, turns = ceil(all_bytes / turn_bytes);
    for (uint32_t left = (uint32_t)fmin(turns, MOST_TURNS); left; left--) {
        for (unsigned is_written = 0; is_written < 2; is_written++)
            footprints_add(
                footprints, gpu,
                (struct extent){.end = (uint64_t)(unlisted_bytes[is_written] / turns), .is_written = is_written});
        for (uint32_t i = 0; i < launch->buffer_count; i++) {
            struct extent extent = extent_of(launch, &launch->buffers[i]);
            double bytes = extent_bytes(&extent);
            extent.first = extent.end - (uint64_t)(bytes * left / turns);
            extent.end -= (uint64_t)(bytes * (left - 1) / turns);
            footprints_add(footprints, gpu, extent);
        }
    }
}

static struct cache_view view_of(const struct launch *launch, const struct footprints *history, const struct gpu *gpu)
{
    struct cache_view view = {.dirty_share = footprints_dirty_share(history, gpu)};
    double all_weights = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        struct extent extent = extent_of(launch, &launch->buffers[i]);
        double weight = launch->buffers[i].is_read ? sqrt(extent_bytes(&extent)) : 0;
        view.ages[i % KNOWN_AGES] += weight > 0 ? weight * footprints_age(history, gpu, &extent) : 0;
        all_weights += weight;
    }
    for (uint32_t i = 0; i < KNOWN_AGES; i++)
        view.ages[i] /= fmax(all_weights, 1);
    return view;
}

static bool are_alike(const struct cache_view *a, const struct cache_view *b)
{
    double apart = 0;
    for (uint32_t i = 0; i < KNOWN_AGES; i++)
        apart += fabs(a->ages[i] - b->ages[i]);
    return apart <= ALIKE_AGE && fabs(a->dirty_share - b->dirty_share) <= ALIKE_DIRT;
}

uint32_t buffer_memo_recall(struct buffer_memo *memo, uint32_t operation, const struct footprints *history,
                            const struct gpu *gpu)
{
    const struct launch *launch = &memo->summary->operations[operation].launch;
    replayed_list *kind = &memo->kinds[memo->setup->kin[operation].kind];
    struct cache_view view = view_of(launch, history, gpu);
    FOR_EACH (earlier, kind) {
        if (!are_alike(&earlier->view, &view))
            continue;
        if (!replay_is_used_up(earlier->replays, earlier->uses,
                               memo->setup->entries[earlier->operation]->time_us * 1e3)) {
            earlier->uses++;
            return earlier->operation;
        }
        *earlier = (struct replayed_launch){operation, earlier->replays + 1, earlier->uses, view};
        return NO_OPERATION;
    }
    /* If memory runs out, the launch only cannot stand for others. */
    (void)array_push(kind, (struct replayed_launch){operation, .replays = 1, .view = view});
    return NO_OPERATION;
}
