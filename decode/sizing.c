#include "decode/sizing.h"

#include "decode/block_work.h"

#include <math.h>

enum { MOST_BLOCKS_PER_SM = 64, MOST_STAND_IN_SMS = 4096 };
#define FILLED_SHARE 0.9 /* of the SMs that clusters can use; GPCs differ from chip to chip */
#define WAIT_TRIPS 4     /* to L2: the signal, the poll that sees it, and the loads and stores between two waits */

/* A grid against the two GPUs. */
struct fit {
    uint64_t blocks, cluster_blocks;
    uint64_t blocks_per_sm;   /* on the traced GPU, rounded up */
    uint64_t traced_resident; /* blocks that one of its SMs holds; 0 if none */
    struct gpc_layout traced, target;
    uint64_t target_sms;   /* that its clusters can use */
    bool feeds_schedulers; /* it has a warp for each scheduler of the traced GPU */
    bool fills_traced;     /* it has the same number of blocks for each SM */
    bool no_longer_fits;   /* only the traced GPU holds all its blocks at once */
    bool has_other_count;  /* of SMs, or of those that its clusters can use */
};

static uint64_t usable_sms(const struct gpc_layout *layout, uint64_t cluster_blocks)
{
    return resident_clusters(layout, cluster_blocks, 1) * cluster_blocks;
}

static uint64_t resident_blocks_on(const struct arch *arch, const struct launch *launch, uint32_t barriers)
{
    struct block_demand demand = {
        .threads = (uint32_t)dimensions_volume(launch->block),
        .registers_per_thread = (uint32_t)min_u64(launch->registers_per_thread, arch->sm.max_registers_per_thread),
        .shared_bytes = launch->shared_bytes,
        .barriers = barriers};
    struct occupancy occupancy;
    struct error ignored;
    return occupancy_of(arch, demand, launch->carveout_percent, &occupancy, &ignored) ? occupancy.blocks_per_sm : 0;
}

static struct fit fit_of(const struct sizing_request *request, const struct launch *launch)
{
    struct fit fit = {.blocks = dimensions_volume(launch->grid),
                      .cluster_blocks = max_u64(1, dimensions_volume(launch->cluster)),
                      .traced_resident =
                          resident_blocks_on(request->traced, launch, request->occupancy->barriers_per_block),
                      .traced = gpc_layout_of(request->traced),
                      .target = gpc_layout_of(request->target)};
    uint64_t traced_sms = usable_sms(&fit.traced, fit.cluster_blocks);
    fit.blocks_per_sm = divide_up(fit.blocks, fit.traced.sm_count);
    fit.target_sms = usable_sms(&fit.target, fit.cluster_blocks);
    fit.fills_traced =
        fit.blocks_per_sm <= MOST_BLOCKS_PER_SM &&
        (fit.cluster_blocks == 1 ? fit.blocks % traced_sms == 0
                                 : (double)fit.blocks >= FILLED_SHARE * (double)(fit.blocks_per_sm * traced_sms));
    fit.feeds_schedulers = fit.blocks_per_sm * request->occupancy->warps_per_block >= request->traced->sm.sub_cores;
    uint64_t clusters = fit.blocks / fit.cluster_blocks;
    fit.no_longer_fits =
        clusters > resident_clusters(&fit.target, fit.cluster_blocks, request->occupancy->blocks_per_sm) &&
        (clusters <= resident_clusters(&fit.traced, fit.cluster_blocks, fit.traced_resident) ||
         launch->flags & LAUNCH_COOPERATIVE);
    fit.has_other_count = fit.target.sm_count != fit.traced.sm_count || fit.target_sms != traced_sms;
    return fit;
}

/* A library's product in clusters of whole-SM blocks. It has many sizes of tile, and picks one that suits the SMs. */
static bool has_chosen_tiles(const struct fit *fit, const struct block_work *work)
{
    return work->has_tile_pipeline && fit->cluster_blocks > 1 && fit->traced_resident == 1 && fit->blocks_per_sm == 1;
}

/* A grid that fills the GPU may do so by chance. It is sized for it only if its blocks could take on any amount. */
static bool adapts_to_grid(const struct fit *fit, const struct block_work *work)
{
    bool is_one_wave = fit->blocks_per_sm <= fit->traced_resident;
    bool loops_over_tiles = work->has_tile_pipeline && work->pieces > 1;
    return (work->strides_by_grid && fit->feeds_schedulers) || has_chosen_tiles(fit, work) ||
           (is_one_wave && (work->waits || work->is_dealt_in_turn || work->claims_pieces || loops_over_tiles));
}

/* A program that filled each SM asked how many blocks fit, and would ask again. Others keep their number. */
static uint64_t target_blocks_per_sm(const struct fit *fit, uint64_t resident_blocks, bool waits)
{
    if (!fit->fills_traced || (fit->blocks_per_sm > 1 && fit->blocks_per_sm == fit->traced_resident))
        return resident_blocks;
    return waits ? min_u64(fit->blocks_per_sm, resident_blocks) : fit->blocks_per_sm;
}

static double work_ratio(const struct fit *fit, const struct block_work *work, double pieces, double blocks_per_sm,
                         double stand_in_sms)
{
    double target_pieces = pieces / (double)fit->target_sms, stand_in_pieces = pieces / stand_in_sms;
    double even_ratio = fmax(target_pieces, blocks_per_sm) / fmax(stand_in_pieces, blocks_per_sm);
    double whole_ratio = ceil(target_pieces) / ceil(stand_in_pieces);
    if (!work->has_whole_pieces)
        return even_ratio;
    return has_chosen_tiles(fit, work) ? fmin(even_ratio, whole_ratio) : whole_ratio;
}

/* The traced chip's own GPCs where they suit, so that a nearby count gets a nearby time. */
static struct gpc_layout stand_in_layout(const struct fit *fit, uint64_t blocks_per_sm, uint64_t sms)
{
    uint32_t step = (uint32_t)fit->cluster_blocks;
    if (fit->fills_traced && blocks_per_sm == fit->blocks_per_sm && sms <= usable_sms(&fit->traced, step))
        return fit->traced;
    return even_gpc_layout((uint32_t)round_up(sms, step), largest_gpc_size(&fit->target) / step * step, step);
}

/* The share of the work that goes through one port, if clusters take `used_sms` by going round the GPCs. */
static double busiest_gpc_share(const struct gpc_layout *layout, uint64_t cluster_blocks, uint64_t used_sms)
{
    uint64_t taken_sms = 0, busiest_sms = 0, largest = largest_gpc_size(layout);
    while (taken_sms < used_sms && busiest_sms + cluster_blocks <= largest) {
        busiest_sms += cluster_blocks;
        for (uint32_t gpc = 0; gpc < layout->gpc_count; gpc++)
            taken_sms += gpc_size(layout, gpc) >= busiest_sms ? cluster_blocks : 0;
    }
    return (double)busiest_sms / (double)min_u64(taken_sms, used_sms);
}

/* The target uses further SMs only as far as they shorten the work. */
static double port_ratio(const struct fit *fit, const struct sizing *sizing)
{
    uint64_t stand_in_sms = divide_up(fit->blocks, sizing->blocks_per_sm);
    uint64_t target_sms = (uint64_t)ceil((double)stand_in_sms / fmin(1, sizing->work_ratio));
    return sizing->work_ratio * busiest_gpc_share(&sizing->stand_in, fit->cluster_blocks, stand_in_sms) /
           busiest_gpc_share(&fit->target, fit->cluster_blocks, target_sms);
}

static double fixed_latency_ns(const struct arch *arch, uint64_t waits)
{
    double clock_hz = arch->sm.clock_hz;
    double wait_ns =
        duration_ns(arch->l2.fence_latency, clock_hz) + WAIT_TRIPS * duration_ns(arch->l2.cache.latency, clock_hz);
    return duration_ns(arch->dram.latency, clock_hz) + (double)waits * wait_ns;
}

static struct sizing resized(const struct sizing_request *request, const struct fit *fit, const struct block_work *work,
                             bool waits)
{
    double pieces = round(work->pieces * (double)fit->blocks);
    uint64_t wanted_blocks = target_blocks_per_sm(fit, request->occupancy->blocks_per_sm, waits);
    uint64_t blocks_per_sm = (uint64_t)fmin((double)wanted_blocks, ceil(pieces / (double)fit->target_sms));
    uint64_t sms = divide_up(fit->blocks, blocks_per_sm);
    if (sms > MOST_STAND_IN_SMS)
        return (struct sizing){0};
    double ratio = work_ratio(fit, work, pieces, (double)blocks_per_sm, (double)sms);
    return (struct sizing){.is_sized = true,
                           .needs_stand_in = ratio != 1 || sms > fit->target_sms,
                           .blocks_per_sm = (uint32_t)blocks_per_sm,
                           .stand_in = stand_in_layout(fit, blocks_per_sm, sms),
                           .work_ratio = ratio,
                           .fixed_ns = fixed_latency_ns(request->target, work->waits)};
}

static bool resize_if_sized(const struct sizing_request *request, const struct fit *fit, bool is_cooperative,
                            struct sizing *sizing, struct error *error)
{
    struct block_work work;
    if (!survey_block_work(request->trace, request->operation, request->program, &work, error))
        return false;
    /* The blocks of a scan or a split sum await only earlier ones, and so can run in waves. */
    bool must_fit = fit->no_longer_fits && (is_cooperative || work.first_block_waits);
    if (must_fit || (fit->fills_traced && (is_cooperative || adapts_to_grid(fit, &work))))
        *sizing = resized(request, fit, &work, is_cooperative || work.waits);
    sizing->must_fit = must_fit;
    return true;
}

/* A small grid goes round the GPCs, so their number decides which blocks share reads and which lie near their data.
 * That luck is worth up to a fifth of the time. Where each block has an SM to itself on both GPUs, the traced GPU's
 * GPCs stand in, so that another count of SMs has the same luck. Without clusters it is worth far less, and is kept
 * only where SMs were added. */
static bool keeps_traced_placement(const struct fit *fit)
{
    bool has_added_sms = gpcs_are_even(&fit->target) && fit->target.sm_count > fit->traced.sm_count;
    return (has_added_sms || (fit->cluster_blocks > 1 && fit->target.sm_count != fit->traced.sm_count)) &&
           fit->blocks <= min_u64(fit->target_sms, usable_sms(&fit->traced, fit->cluster_blocks));
}

bool find_sizing(struct sizing_request request, struct sizing *sizing, struct error *error)
{
    const struct launch *launch = &trace_summary(request.trace)->operations[request.operation].launch;
    *sizing = (struct sizing){0};
    struct fit fit = fit_of(&request, launch);
    if (launch->weight > 1 || !fit.blocks || !fit.target_sms)
        return true;
    if ((fit.no_longer_fits || (fit.fills_traced && fit.has_other_count)) &&
        !resize_if_sized(&request, &fit, launch->flags & LAUNCH_COOPERATIVE, sizing, error))
        return false;
    if (!sizing->needs_stand_in && keeps_traced_placement(&fit))
        *sizing = (struct sizing){.is_sized = sizing->is_sized,
                                  .needs_stand_in = true,
                                  .blocks_per_sm = 1,
                                  .stand_in = fit.traced,
                                  .work_ratio = 1};
    sizing->traced_sms = fit.traced.sm_count;
    if (sizing->needs_stand_in)
        sizing->port_ratio = port_ratio(&fit, sizing);
    return true;
}

double resized_ns(const struct sizing *sizing, double busy_ns)
{
    double fixed_ns = fmin(busy_ns, sizing->fixed_ns);
    return fixed_ns + sizing->work_ratio * (busy_ns - fixed_ns);
}

bool note_sizing(const struct sizing *sizing, const struct arch *target, struct result *result)
{
    if (!sizing->is_sized)
        return true;
    if (sizing->traced_sms == target->sm.count)
        return result_add_note(result, "A persistent or cooperative grid was sized for another GPU; its time is that "
                                       "of the same work, in a grid that is sized for this one.");
    return result_add_note(result,
                           "A persistent, grid-stride or cooperative grid was sized for the traced GPU's %u SMs; its "
                           "time is that of the same work, in a grid that is sized for this one.",
                           sizing->traced_sms);
}
