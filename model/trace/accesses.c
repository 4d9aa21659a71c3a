/* How long the memory accesses of a sampled block take. A line hits in L1 if its reuse distance, in lines that the
 * block has fetched since, is within the block's share of L1. */
#include "model/trace/sampler.h"

#include "traces/launch_buffers.h"

#include <math.h>

static struct recent_line *recall(struct sampler *sampler, uint64_t line)
{
    struct recent_line *recent = &sampler->recent[mix_bits(line) % RECENT_LINES];
    if (recent->line != line || recent->stamp <= sampler->block_stamp ||
        sampler->stamp - recent->stamp > sampler->reach_lines) {
        *recent = (struct recent_line){.line = line};
        sampler->stamp++;
    }
    recent->stamp = sampler->stamp;
    return recent;
}

/* The lines of an access for which it must wait for L2. */
static unsigned count_misses(struct sampler *sampler, const struct op *op, const struct coalesced *coalesced,
                             uint64_t address)
{
    if (op_is_atomic(op) || op->flags & OP_SKIPS_L1)
        return op->class == CLASS_STORE || op->class == CLASS_REDUCTION ? 0 : coalesced->line_count;
    unsigned misses = 0;
    for (const struct coalesced_line *line = coalesced->lines; line < coalesced->lines + coalesced->line_count;
         line++) {
        struct recent_line *recent = recall(sampler, address / LINE_BYTES + (uint64_t)line->distance_lines);
        misses += op->class != CLASS_STORE && line->sectors & ~recent->sectors;
        recent->sectors |= line->sectors;
    }
    return misses;
}

static cycles access_through_l1(struct sampler *sampler, const struct op *op, const struct address_set *addresses,
                                bool is_local)
{
    const struct coalesced *coalesced =
        coalesce(&sampler->coalescer, sampler->serial, addresses, l1_access_kind(op, is_local), op->access_bytes);
    uint64_t address = is_local ? local_address(sampler->launch, 0, sampler->warp, addresses->base) : addresses->base;
    unsigned misses = count_misses(sampler, op, coalesced, address);
    /* Misses leave at one a cycle. */
    double passes = (double)max_u64(l1_passes(&sampler->arch->l1, op, coalesced), misses);
    double *counters = sampler->sample->counters;
    bool is_store = op->class == CLASS_STORE;
    const struct arch_l1 *l1 = &sampler->arch->l1;
    sampler->sample->l1_cycles += fmax(passes * LINE_BYTES / l1->bytes_per_cycle, l1->least_cycles);
    counters[COUNTER_L1_SECTORS] += coalesced->sector_count;
    if (is_local) {
        counters[is_store ? COUNTER_L1_LOCAL_STORE_SECTORS : COUNTER_L1_LOCAL_LOAD_SECTORS] += coalesced->sector_count;
    } else if (!op_is_atomic(op)) {
        counters[is_store ? COUNTER_L1_STORE_REQUESTS : COUNTER_L1_LOAD_REQUESTS]++;
        counters[is_store ? COUNTER_L1_STORE_SECTORS : COUNTER_L1_LOAD_SECTORS] += coalesced->sector_count;
    }
    return (misses ? sampler->miss_latency : both(sampler->l1_latency)) + sampler->arch->l1.pass_cycles * (passes - 1);
}

static cycles access_shared(struct sampler *sampler, const struct op *op, const struct address_set *addresses)
{
    bool is_load = op->class == CLASS_LOAD || op->class == CLASS_MATRIX_LOAD;
    const struct coalesced *coalesced =
        coalesce(&sampler->coalescer, sampler->serial, addresses, shared_kind(op), op->access_bytes);
    double passes = coalesced->passes * (op_is_atomic(op) ? sampler->arch->shared.atomic_cycles : 1),
           *counters = sampler->sample->counters;
    sampler->sample->l1_cycles += fmax(passes, sampler->arch->shared.least_cycles);
    if (!op_is_atomic(op)) {
        counters[is_load ? COUNTER_SHARED_LOAD_WAVEFRONTS : COUNTER_SHARED_STORE_WAVEFRONTS] += coalesced->passes;
        counters[is_load ? COUNTER_SHARED_LOAD_CONFLICTS : COUNTER_SHARED_STORE_CONFLICTS] +=
            coalesced->passes - coalesced->ideal_passes;
    }
    return both(sampler->arch->shared.latency_cycles + sampler->arch->l1.pass_cycles * (passes - 1));
}

cycles access_memory(struct sampler *sampler, const struct op *op, const struct operands *operands)
{
    const struct address_set *addresses = &operands->addresses[0];
    if (!operands->mask || !addresses->mask)
        return both(0);
    enum address_space space = op->class == CLASS_ASYNC_COPY ? SPACE_GLOBAL : space_of(op, addresses->base);
    return space == SPACE_SHARED ? access_shared(sampler, op, addresses)
                                 : access_through_l1(sampler, op, addresses, space == SPACE_LOCAL);
}

const struct tensor_layout *bulk_layout_in(const struct launch *launch, const struct op *op,
                                           const struct operands *operands, struct tensor_layout *layout)
{
    if (!(op->flags & OP_USES_TENSOR_MAP) || operands->values[BULK_TENSOR_MAP] >= launch->tensor_map_count)
        return NULL;
    tensor_map_decode(&launch->tensor_maps[operands->values[BULK_TENSOR_MAP]], layout);
    layout->base = launch_own_address(launch, layout->base);
    return layout;
}

/* Loads run ahead of their readers, so only a store takes time. */
cycles access_in_bulk(const struct sampler *sampler, const struct op *op, const struct operands *operands)
{
    struct tensor_layout layout;
    if (op->class == CLASS_BULK_LOAD || op->class == CLASS_BULK_PREFETCH)
        return both(0);
    uint32_t bytes = bulk_bytes(sampler->arch, bulk_layout_in(sampler->launch, op, operands, &layout), operands);
    return both(bytes / sampler->arch->interconnect.sm_write_bytes_per_cycle);
}
