#include "frontend/capture/sampling.h"

#include "common/numbers.h"
#include "frontend/grid_start.h"

/* The first launch may find the caches cold. Sixteen waves of a streaming kernel turn an H100's L2 over. */
enum { TRACED_REPEATS = 2, KEPT_WAVES = 16 };

static uint64_t shape_of(const struct launch *launch)
{
    const uint64_t sizes[] = {dimensions_volume(launch->grid), dimensions_volume(launch->block),
                              dimensions_volume(launch->cluster), launch->shared_bytes};
    uint64_t digest = 0;
    for (const char *letter = launch->name; *letter; letter++)
        digest = mix_bits(digest + (uint8_t)*letter);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        digest = mix_bits(digest + sizes[i]);
    return digest;
}

static struct traced_shape *find(const traced_shapes *traced, uint64_t shape)
{
    for (size_t i = 0; i < traced->count; i++)
        if (traced->items[i].shape == shape)
            return &traced->items[i];
    return NULL;
}

bool sampling_is_repeat(const traced_shapes *traced, const struct launch *launch, uint64_t work)
{
    const struct traced_shape *latest = find(traced, shape_of(launch));
    return latest && latest->work == work && latest->count >= TRACED_REPEATS;
}

/* Without memory, the next such launch is simply traced again. */
void sampling_note_traced(traced_shapes *traced, const struct launch *launch, uint64_t work)
{
    struct traced_shape first = {shape_of(launch), work, 1}, *latest = find(traced, first.shape);
    if (!latest)
        (void)array_push(traced, first);
    else if (latest->work == work)
        latest->count++;
    else
        *latest = first;
}

struct dimensions sampling_kept_grid(const struct launch *launch, uint64_t wave_blocks)
{
    if (!wave_blocks || (launch->flags & LAUNCH_COOPERATIVE))
        return launch->grid;
    struct dimensions start = start_of_grid(launch->grid, launch->cluster, KEPT_WAVES * wave_blocks);
    return dimensions_volume(start) <= dimensions_volume(launch->grid) / 2 ? start : launch->grid;
}
