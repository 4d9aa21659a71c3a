#include "sim/gpu/gpu.h"

#include <math.h>

/* Where the holds of each kind of resource begin. */
enum { PORT_HOLDS = 0, LINK_HOLD = 2, SLICE_HOLDS = 3, DRAM_HOLDS = 8, HOLDS = 13 };

struct stand_in {
    struct sm_array sms;
    struct gpc_port *ports, *own_ports;
    double own_holds_ns[HOLDS];
    bool is_in_use;
};

/* How long a request holds each resource that the SMs share. */
struct holds {
    double *ns[HOLDS];
};

static struct holds holds_of(struct interconnect *interconnect)
{
    struct l2 *l2 = &interconnect->l2;
    struct dram *dram = &l2->dram;
    return (struct holds){{&interconnect->read_sector_ns, &interconnect->write_sector_ns, &l2->link_sector_ns,
                           &l2->request_ns, &l2->read_sector_ns, &l2->write_sector_ns, &l2->atomic_ns,
                           &l2->float_atomic_ns, &dram->sector_ns, &dram->row_cycle_ns, &dram->activate_ns,
                           &dram->turnaround_ns, &dram->scatter_ns}};
}

/* How many of L2's slices in each partition and of DRAM's channels the stand-in has, and how much faster than the GPU's
 * own each resource is. A slice of the GPU has fewer of them rather than slower ones, which would queue for longer. */
struct resources {
    uint32_t l2_slices, channels;
    double port_ratio, link_ratio, slice_ratio, dram_ratio;
};

static struct resources resources_of(const struct arch *arch, const struct sizing *sizing)
{
    uint32_t own_slices = arch->l2.slices / arch->l2.partitions, own_channels = arch->dram.channels;
    double share = sizing->gpu_share > 0 ? sizing->gpu_share : 1, ratio = sizing->work_ratio * share;
    uint32_t slices = sizing->keeps_l2_slices ? own_slices : (uint32_t)fmax(1, round(own_slices * share));
    uint32_t channels = (uint32_t)fmax(1, round(own_channels * share));
    return (struct resources){slices,
                              channels,
                              sizing->port_ratio,
                              ratio,
                              ratio * ((double)own_slices / slices),
                              ratio * ((double)own_channels / channels)};
}

static void use_resources(struct l2 *l2, struct resources resources)
{
    l2->slices_per_partition = divisor_of(resources.l2_slices);
    l2->dram.channel_count = divisor_of(resources.channels);
}

static void scale_busy_times(struct tally *tally, struct resources resources)
{
    tally->gpc_read_ns *= resources.port_ratio;
    tally->gpc_write_ns *= resources.port_ratio;
    tally->link_ns *= resources.link_ratio;
    tally->l2_ns *= resources.slice_ratio;
    tally->l2_write_ns *= resources.slice_ratio;
    tally->dram_ns *= resources.dram_ratio;
    tally->activate_ns *= resources.dram_ratio;
    for (size_t i = 0; i < ATOMIC_TALLY_SLOTS; i++) /* each is of one slice, however many there are */
        tally->atomic_ns[i] *= resources.link_ratio;
}

/* The SMs of the last stand-in serve again if there are as many. */
static bool build(struct gpu *gpu, const struct gpc_layout *layout, struct error *error)
{
    if (gpu->stand_in && gpu->stand_in->sms.count != layout->sm_count)
        stand_in_free(gpu);
    if (!gpu->stand_in) {
        if (!(gpu->stand_in = calloc(1, sizeof *gpu->stand_in)))
            return fail_out_of_memory(error);
        if (!sm_array_init(&gpu->stand_in->sms, layout->sm_count, &gpu->timing, error))
            return false;
    }
    free(gpu->stand_in->ports);
    gpu->stand_in->ports = calloc(layout->gpc_count, sizeof *gpu->stand_in->ports);
    return gpu->stand_in->ports || fail_out_of_memory(error);
}

static bool enter(struct gpu *gpu, struct kernel *kernel, struct error *error)
{
    const struct sizing *sizing = &kernel->sizing;
    if (!build(gpu, &sizing->stand_in, error))
        return false;
    struct stand_in *stand_in = gpu->stand_in;
    stand_in->is_in_use = true;
    stand_in->own_ports = gpu->interconnect.gpcs;
    gpu->interconnect.gpcs = stand_in->ports;
    gpu_use_sms(gpu, &stand_in->sms, &sizing->stand_in);
    struct holds holds = holds_of(&gpu->interconnect);
    struct resources resources = resources_of(gpu->arch, sizing);
    use_resources(&gpu->interconnect.l2, resources);
    for (unsigned i = PORT_HOLDS; i < HOLDS; i++) {
        stand_in->own_holds_ns[i] = *holds.ns[i];
        *holds.ns[i] /= i < LINK_HOLD     ? resources.port_ratio
                        : i < SLICE_HOLDS ? resources.link_ratio
                        : i < DRAM_HOLDS  ? resources.slice_ratio
                                          : resources.dram_ratio;
    }
    kernel->wave_blocks = (uint64_t)kernel->grid.occupancy.blocks_per_sm * gpu->sm_count;
    return true;
}

static void restore(struct gpu *gpu)
{
    struct stand_in *stand_in = gpu->stand_in;
    stand_in->is_in_use = false;
    gpu->interconnect.gpcs = stand_in->own_ports;
    gpu_use_sms(gpu, &gpu->own_sms, &gpu->own_gpcs);
    use_resources(&gpu->interconnect.l2, resources_of(gpu->arch, &(struct sizing){0}));
    struct holds holds = holds_of(&gpu->interconnect);
    for (unsigned i = 0; i < HOLDS; i++)
        *holds.ns[i] = stand_in->own_holds_ns[i];
}

/* A kernel has the stand-in to itself. That is as it would be if both it and those before it fill the GPU. */
static bool would_run_alone(const struct gpu *gpu, const struct kernel *kernel)
{
    for (uint32_t i = 0; gpu->kernels[i] != kernel; i++)
        if (gpu->kernels[i]->block_count < gpu->kernels[i]->wave_blocks)
            return false;
    return gpu->kernel_count == 1 ||
           (kernel->sizing.is_sized && kernel->sizing.blocks_per_sm >= kernel->grid.occupancy.blocks_per_sm);
}

bool stand_in_prepare(struct gpu *gpu, struct kernel *kernel, struct error *error)
{
    struct sizing *sizing = &kernel->sizing;
    if (gpu->stand_in && gpu->stand_in->is_in_use)
        return true;
    if (sizing->needs_stand_in && !sizing->must_fit && !would_run_alone(gpu, kernel)) {
        bool is_sized = sizing->is_sized;
        *sizing = (struct sizing){0};
        return !is_sized ||
               result_add_note(gpu->result, "A grid that was sized for the traced GPU shares the SMs with another "
                                            "kernel, so it runs as traced; a grid sized for this GPU may differ.") ||
               fail_out_of_memory(error);
    }
    if (!note_sizing(sizing, gpu->arch, gpu->result))
        return fail_out_of_memory(error);
    return !sizing->needs_stand_in || kernel != gpu->kernels[0] || enter(gpu, kernel, error);
}

void stand_in_leave(struct gpu *gpu, struct kernel *kernel)
{
    if (kernel->sizing.needs_stand_in) {
        restore(gpu);
        scale_busy_times(&kernel->tally, resources_of(gpu->arch, &kernel->sizing));
    }
    if (kernel->sizing.needs_stand_in || (gpu->kernel_count && gpu->kernels[0]->sizing.needs_stand_in))
        gpu->next_dispatch_cycle = gpu->quantum.end_cycle;
}

void stand_in_free(struct gpu *gpu)
{
    if (!gpu->stand_in)
        return;
    if (gpu->stand_in->is_in_use)
        restore(gpu);
    sm_array_free(&gpu->stand_in->sms);
    free(gpu->stand_in->ports);
    free(gpu->stand_in);
    gpu->stand_in = NULL;
}
