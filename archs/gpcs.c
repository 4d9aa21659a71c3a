#include "archs/gpcs.h"

#include "common/numbers.h"

struct gpc_layout even_gpc_layout(uint32_t sm_count, uint32_t most_sms, uint32_t step_sms)
{
    return (struct gpc_layout){sm_count, (uint32_t)divide_up(sm_count, most_sms), .step_sms = step_sms};
}

struct gpc_layout gpc_layout_of(const struct arch *arch)
{
    const struct number_list *sizes = &arch->sm.gpc_sizes;
    uint64_t sum = 0, largest = 1;
    bool has_whole_tpcs = sizes->count > 0;
    for (uint32_t i = 0; i < sizes->count; i++) {
        sum += sizes->items[i];
        largest = max_u64(largest, sizes->items[i]);
        has_whole_tpcs &= sizes->items[i] % SMS_PER_TPC == 0;
    }
    if (sum == arch->sm.count)
        return (struct gpc_layout){arch->sm.count, sizes->count, .given_sizes = *sizes};
    struct gpc_layout layout = even_gpc_layout(arch->sm.count, (uint32_t)largest, has_whole_tpcs ? SMS_PER_TPC : 1);
    if (sizes->count == 1)
        layout.given_sizes = *sizes;
    return layout;
}

uint32_t gpc_size(const struct gpc_layout *layout, uint32_t gpc)
{
    const struct number_list *given = &layout->given_sizes;
    if (given->count > 1)
        return (uint32_t)given->items[gpc];
    if (given->count == 1)
        return (uint32_t)min_u64(given->items[0], layout->sm_count - gpc * given->items[0]);
    uint32_t steps = layout->sm_count / layout->step_sms;
    uint32_t own_steps = steps / layout->gpc_count + (gpc < steps % layout->gpc_count);
    uint32_t odd_sms = gpc + 1 == layout->gpc_count ? layout->sm_count % layout->step_sms : 0;
    return own_steps * layout->step_sms + odd_sms;
}

uint32_t largest_gpc_size(const struct gpc_layout *layout)
{
    uint64_t largest = 0;
    for (uint32_t gpc = 0; gpc < layout->gpc_count; gpc++)
        largest = max_u64(largest, gpc_size(layout, gpc));
    return (uint32_t)largest;
}

/* GPCs take the partitions in turn. In an even layout, those that are left over share their TPCs out among all. */
uint32_t gpc_partition(const struct gpc_layout *layout, uint32_t partitions, uint32_t gpc, uint32_t place)
{
    bool is_left_over = gpc >= layout->gpc_count - layout->gpc_count % partitions;
    if (gpcs_are_even(layout) && is_left_over)
        return partitions - 1 - (gpc + place / SMS_PER_TPC) % partitions;
    return gpc % partitions;
}

uint64_t resident_clusters(const struct gpc_layout *layout, uint64_t cluster_blocks, uint64_t blocks_per_sm)
{
    uint64_t clusters = 0;
    for (uint32_t gpc = 0; gpc < layout->gpc_count; gpc++)
        clusters += gpc_size(layout, gpc) * blocks_per_sm / cluster_blocks;
    return clusters;
}
