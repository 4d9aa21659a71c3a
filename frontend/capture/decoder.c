/* Follows each warp from its first record to the exit of its last lane, and passes its runs and operands through the
 * filter of waits to the trace. */
#include "frontend/capture/decoder.h"

#include "common/target.h"
#include "frontend/capture/record.h"
#include "frontend/waits/filter.h"
#include "traces/tensor_map_table.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_CLUSTER_BLOCKS = 16 };

struct decoded_warp {
    uint32_t number; /* in the grid */
    uint32_t live_mask;
    uint32_t arrived_mask; /* at a collective that others have yet to reach */
    struct warp_windows windows;
    struct wait_filter filter;
};

struct ring_warps {
    ARRAY(struct decoded_warp) live;
};

struct decoder {
    const struct instrumented_kernel *kernel;
    struct launch launch;
    struct dimensions kept_grid;
    uint32_t block_warps;
    uint64_t grid_warps;
    struct rings *rings;
    struct launch_writer *writer;
    struct signal_log *signals;
    struct tensor_map_table *maps;
    struct ring_warps *warps;
    _Atomic(const char *) failure;
};

#define LACKED_MEMORY "memory ran out"
#define DAMAGED "its records were damaged"

static bool give_up(struct decoder *decoder, const char *reason)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&decoder->failure, &none, reason);
    return false;
}

/* ---- Warps. ---- */

static uint32_t rank_in_cluster(const struct launch *launch, uint64_t block)
{
    struct dimensions grid = launch->grid, cluster = launch->cluster;
    uint32_t x = block % grid.x % cluster.x, y = block / grid.x % grid.y % cluster.y;
    return (uint32_t)(block / grid.x / grid.y % cluster.z * cluster.y + y) * cluster.x + x;
}

/* False for a block outside the part of the grid that is kept. */
static bool find_kept_block(const struct decoder *decoder, uint32_t warp_number, uint64_t *index)
{
    struct dimensions grid = decoder->launch.grid, kept = decoder->kept_grid;
    uint32_t block = warp_number / decoder->block_warps;
    uint32_t x = block % grid.x, y = block / grid.x % grid.y, z = block / grid.x / grid.y;
    *index = ((uint64_t)z * kept.y + y) * kept.x + x;
    return x < kept.x && y < kept.y && z < kept.z;
}

static struct decoded_warp new_warp(const struct decoder *decoder, uint32_t number, uint64_t kept_block)
{
    uint32_t block = number / decoder->block_warps, in_block = number % decoder->block_warps;
    uint64_t lanes = min_u64(dimensions_volume(decoder->launch.block) - in_block * WARP_LANES, WARP_LANES);
    return (struct decoded_warp){
        .number = number,
        .live_mask = ALL_LANES >> (WARP_LANES - lanes),
        .windows.rank = rank_in_cluster(&decoder->launch, block),
        .filter = {&decoder->kernel->waits, recorder_begin(decoder->writer, kept_block, in_block),
                   .signals = decoder->signals},
    };
}

static struct decoded_warp *find_warp(struct decoder *decoder, uint32_t ring, const struct record_header *header)
{
    struct ring_warps *warps = &decoder->warps[ring];
    for (size_t i = 0; i < warps->live.count; i++)
        if (warps->live.items[i].number == header->warp)
            return &warps->live.items[i];
    uint64_t kept_block = 0;
    if (header->warp < decoder->grid_warps && !find_kept_block(decoder, header->warp, &kept_block))
        return NULL;
    if (header->site_number != 1 || header->warp >= decoder->grid_warps)
        give_up(decoder, DAMAGED);
    else if (!array_push(&warps->live, new_warp(decoder, header->warp, kept_block)))
        give_up(decoder, LACKED_MEMORY);
    else
        return &warps->live.items[warps->live.count - 1];
    return NULL;
}

static void end_warp(struct decoder *decoder, uint32_t ring, struct decoded_warp *warp)
{
    struct ring_warps *warps = &decoder->warps[ring];
    if (!wait_filter_end(&warp->filter))
        give_up(decoder, LACKED_MEMORY);
    *warp = warps->live.items[--warps->live.count];
}

/* Addresses come without their top bit, which marks them as written. */
static void set_windows(struct warp_windows *windows, const uint32_t *scalars, uint32_t target_sm)
{
    windows->shared_base = (uint64_t)(scalars[WINDOW_SHARED_HIGH] & INT32_MAX) << 32 | scalars[WINDOW_SHARED_LOW];
    windows->local_base = (uint64_t)(scalars[WINDOW_LOCAL_HIGH] & INT32_MAX) << 32 | scalars[WINDOW_LOCAL_LOW];
    windows->shared_bytes = (target_has(target_sm, TARGET_CLUSTERS) ? MAX_CLUSTER_BLOCKS : 1) << SHARED_RANK_SHIFT;
}

/* ---- Runs. ---- */

static void pass_idle_operands(struct decoded_warp *warp, uint32_t first, uint32_t end)
{
    static const struct lane_operands none;
    for (uint32_t i = first; i < end; i++)
        if (warp->filter.plan->code->instructions[i].flags & INSTRUCTION_RECORDED)
            wait_filter_operands(&warp->filter, &none, 0);
}

/* A collective's body issues once for all the groups that meet in it, where the last one arrives. */
static void pass_collective(struct decoded_warp *warp, struct run run, uint32_t meeting_mask)
{
    meeting_mask = (meeting_mask & warp->live_mask) | run.active_mask;
    warp->arrived_mask |= run.active_mask;
    wait_filter_run(&warp->filter, (struct run){run.first, 1, run.active_mask});
    if (meeting_mask & ~warp->arrived_mask)
        return;
    warp->arrived_mask &= ~meeting_mask;
    wait_filter_run(&warp->filter, (struct run){run.first + 1, run.count - 1, meeting_mask});
    pass_idle_operands(warp, run.first + 1, run.first + run.count);
}

static void pass_run(struct decoded_warp *warp, const struct site *site, struct run run,
                     const struct lane_operands *operands, uint64_t time)
{
    bool is_recorded = site->form != FORM_NONE;
    warp->arrived_mask &= ~run.active_mask;
    wait_filter_run(&warp->filter, run);
    if (is_recorded)
        wait_filter_operands(&warp->filter, operands, time);
    if (site->has_idle_neighbours)
        pass_idle_operands(warp, site->at + is_recorded, run.first + run.count);
}

/* ---- Records. ---- */

/* Probes send the low word. False while the writes up to that time have not been read. */
static bool widen_signal_time(const struct decoder *decoder, uint32_t low_word, uint64_t *time)
{
    uint64_t read = ring_position(decoder->rings, decoder->rings->layout.count);
    *time = read + (uint64_t)(int32_t)(low_word - (uint32_t)read);
    return *time <= read;
}

/* False if the record must wait. */
static bool take_warp_record(struct decoder *decoder, uint32_t ring, const uint8_t *record,
                             const struct record_header *header, const struct site *site)
{
    uint32_t scalars[MAX_SCALARS];
    uint64_t time = 0;
    struct lane_operands operands;
    struct decoded_warp *warp = find_warp(decoder, ring, header);
    if (!warp)
        return true;
    operands.mask = header->executing_mask;
    record_scalars(record, site, scalars);
    if (operands.mask && site->scalars[1].kind == SCALAR_SIGNAL_CLOCK && !widen_signal_time(decoder, scalars[1], &time))
        return false;
    if (site->sends_windows)
        set_windows(&warp->windows, scalars, decoder->kernel->listing.target_sm);
    if (operands.mask && site->form != FORM_NONE)
        record_operands(record, site, scalars, &warp->windows, &operands);
    if (operands.mask && site->form == FORM_TENSOR_COPY) {
        struct tensor_map map;
        record_tensor_map(record, site, &map);
        if (!tensor_map_table_add(decoder->maps, &map, &operands.values[BULK_TENSOR_MAP]))
            give_up(decoder, "it uses more than 65536 tensor maps");
    }

    struct run run = {site->first, site->count, header->active_mask};
    if (site->form == FORM_COLLECTIVE)
        pass_collective(warp, run, scalars[0]);
    else
        pass_run(warp, site, run, &operands, time);
    if (site->form == FORM_EXIT && !(warp->live_mask &= ~operands.mask))
        end_warp(decoder, ring, warp);
    return true;
}

/* Without the windows, a generic write to shared memory counts under an address that no poll is given. */
static void take_signal(struct decoder *decoder, const uint8_t *record, const struct record_header *header,
                        const struct site *site, uint64_t time)
{
    uint32_t scalars[MAX_SCALARS];
    struct lane_operands operands = {.mask = header->executing_mask};
    if (!operands.mask)
        return;
    record_scalars(record, site, scalars);
    record_operands(record, site, scalars, &(struct warp_windows){0}, &operands);
    if (!decoder->signals || !signal_log_add(decoder->signals, &operands, time))
        give_up(decoder, decoder->signals ? LACKED_MEMORY : DAMAGED);
}

/* Returns the bytes taken, or 0. */
static uint32_t take_record(struct decoder *decoder, uint32_t ring, uint64_t position)
{
    struct record_header header;
    uint8_t *record = ring_record(decoder->rings, ring, position);
    if (!atomic_load_explicit((_Atomic uint32_t *)(void *)record, memory_order_acquire))
        return 0;
    memcpy(&header, record, sizeof header);
    if (header.site_number > decoder->kernel->sites.count || !header.active_mask) {
        give_up(decoder, DAMAGED);
        memset(record, 0, RECORD_UNIT_BYTES);
        return RECORD_UNIT_BYTES;
    }
    const struct site *site = &decoder->kernel->sites.items[header.site_number - 1];
    if (!record_is_whole(record, site, header.executing_mask))
        return 0;
    if (atomic_load_explicit(&decoder->failure, memory_order_relaxed))
        (void)site; /* only room is made */
    else if (ring == decoder->rings->layout.count)
        take_signal(decoder, record, &header, site, position);
    else if (!take_warp_record(decoder, ring, record, &header, site))
        return 0;
    memset(record, 0, header.executing_mask ? site->record_bytes : RECORD_UNIT_BYTES);
    return site->record_bytes;
}

bool decoder_read_ring(struct decoder *decoder, uint32_t ring)
{
    uint64_t start = ring_position(decoder->rings, ring), position = start;
    for (uint32_t bytes; (bytes = take_record(decoder, ring, position));)
        position += bytes;
    if (position != start)
        ring_release(decoder->rings, ring, position);
    return position != start;
}

/* ---- The launch. ---- */

uint32_t decoder_ring_count(const struct decoder *decoder)
{
    return (uint32_t)min_u64(decoder->grid_warps, decoder->rings->layout.count);
}

static bool copies_tensors(const site_list *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i].form == FORM_TENSOR_COPY)
            return true;
    return false;
}

static bool prepare(struct decoder *decoder, struct trace_writer *writer, struct error *error)
{
    const struct instrumented_kernel *kernel = decoder->kernel;
    decoder->block_warps = (uint32_t)divide_up(dimensions_volume(decoder->launch.block), WARP_LANES);
    if (!decoder->block_warps || dimensions_volume(decoder->launch.grid) > UINT32_MAX / decoder->block_warps)
        return fail(error, "its grid has more than 2^32 warps");
    decoder->grid_warps = dimensions_volume(decoder->launch.grid) * decoder->block_warps;
    if (!(decoder->warps = calloc(decoder->rings->layout.count, sizeof *decoder->warps)) ||
        (kernel->waits.polls_memory && !(decoder->signals = signal_log_create())) ||
        (copies_tensors(&kernel->sites) && !(decoder->maps = tensor_map_table_create())))
        return fail_out_of_memory(error);
    decoder->writer = launch_writer_begin(writer, &kernel->code.code, decoder->kept_grid, decoder->launch.block, error);
    return decoder->writer;
}

struct decoder *decoder_create(const struct instrumented_kernel *kernel, const struct launch *launch,
                               struct dimensions kept_grid, struct rings *rings, struct trace_writer *writer,
                               struct error *error)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    *decoder = (struct decoder){kernel, *launch, kept_grid, .rings = rings};
    if (prepare(decoder, writer, error))
        return decoder;
    decoder_discard(decoder);
    return NULL;
}

bool decoder_finish(struct decoder *decoder, const struct operation *operation, struct error *error)
{
    decoder_read_ring(decoder, decoder->rings->layout.count);
    for (uint32_t ring = 0; ring < decoder_ring_count(decoder); ring++) {
        decoder_read_ring(decoder, ring);
        if (decoder->warps[ring].live.count)
            give_up(decoder, "a warp ended outside the kernel's code");
    }
    struct operation whole = *operation;
    whole.launch.grid = decoder->kept_grid;
    whole.launch.weight =
        (double)dimensions_volume(decoder->launch.grid) / (double)dimensions_volume(decoder->kept_grid);
    tensor_map_table_lend(decoder->maps, &whole.launch);
    bool is_done = !decoder->failure || fail(error, "%s", decoder->failure);
    if (is_done) {
        is_done = launch_writer_end(decoder->writer, &whole, error);
        decoder->writer = NULL;
    }
    decoder_discard(decoder);
    return is_done;
}

void decoder_discard(struct decoder *decoder)
{
    for (uint32_t ring = 0; decoder->warps && ring < decoder->rings->layout.count; ring++) {
        for (size_t i = 0; i < decoder->warps[ring].live.count; i++)
            wait_filter_free(&decoder->warps[ring].live.items[i].filter);
        array_free(&decoder->warps[ring].live);
    }
    if (decoder->writer)
        launch_writer_discard(decoder->writer);
    signal_log_free(decoder->signals);
    free(decoder->maps);
    free(decoder->warps);
    free(decoder);
}
