#include "sim/gpu/gpu.h"

enum { PORT_HOLDS = 2, HOLDS = 13 };

struct stand_in {
    struct sm_array sms;
    struct gpc_port *ports, *own_ports;
    double own_holds_ns[HOLDS];
    bool is_in_use;
};

/* How long a request holds each resource that the SMs share. The GPC ports come first. */
struct holds {
    double *ns[HOLDS];
};

static struct holds holds_of(struct interconnect *interconnect)
{
    struct l2 *l2 = &interconnect->l2;
    struct dram *dram = &l2->dram;
    return (struct holds){{&interconnect->read_sector_ns, &interconnect->write_sector_ns, &l2->request_ns,
                           &l2->read_sector_ns, &l2->write_sector_ns, &l2->link_sector_ns, &l2->atomic_ns,
                           &l2->float_atomic_ns, &dram->sector_ns, &dram->row_cycle_ns, &dram->activate_ns,
                           &dram->turnaround_ns, &dram->scatter_ns}};
}

static void scale_busy_times(struct tally *tally, const struct sizing *sizing)
{
    tally->gpc_read_ns *= sizing->port_ratio;
    tally->gpc_write_ns *= sizing->port_ratio;
    double *const times_ns[] = {&tally->l2_ns, &tally->l2_write_ns, &tally->link_ns, &tally->dram_ns,
                                &tally->activate_ns};
    for (size_t i = 0; i < COUNT_OF(times_ns); i++)
        *times_ns[i] *= sizing->work_ratio;
    for (size_t i = 0; i < ATOMIC_TALLY_SLOTS; i++)
        tally->atomic_ns[i] *= sizing->work_ratio;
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
    for (unsigned i = 0; i < HOLDS; i++) {
        stand_in->own_holds_ns[i] = *holds.ns[i];
        *holds.ns[i] /= i < PORT_HOLDS ? sizing->port_ratio : sizing->work_ratio;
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
        scale_busy_times(&kernel->tally, &kernel->sizing);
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
