#include "archs/ideal.h"

/* Rates at which no kernel spends a measurable time, and which still divide and convert safely. */
#define BOUNDLESS_PER_S 1e21
#define BOUNDLESS_PER_CYCLE 1e6

static void idealize_interconnect(struct arch *arch)
{
    struct arch_interconnect *interconnect = &arch->interconnect;
    interconnect->sm_read_bytes_per_cycle = interconnect->sm_write_bytes_per_cycle = BOUNDLESS_PER_CYCLE;
    interconnect->sm_requests_per_cycle = BOUNDLESS_PER_CYCLE;
    interconnect->gpc_read_bytes_per_s = interconnect->gpc_write_bytes_per_s = BOUNDLESS_PER_S;
    arch->l2.link_bytes_per_s = BOUNDLESS_PER_S;
    arch->l2.far_latency = arch->l2.latency_spread = (struct duration){0};
}

static void idealize_dram(struct arch_dram *dram)
{
    dram->bandwidth_bytes_per_s = BOUNDLESS_PER_S;
    dram->row_cycle = dram->activate_interval = dram->turnaround = (struct duration){0};
    dram->refresh_time = dram->reorder_time = dram->scatter_time = (struct duration){0};
}

struct arch arch_with_ideals(const struct arch *arch)
{
    struct arch ideal = *arch;
    if (arch->interconnect.is_ideal)
        idealize_interconnect(&ideal);
    if (arch->dram.is_ideal || arch->l2.cache.is_ideal)
        idealize_dram(&ideal.dram);
    if (arch->l2.cache.is_ideal)
        ideal.dram.latency = arch->l2.cache.latency;
    return ideal;
}
