/* Memory accesses of a sampled block. A line hits in L1 if its reuse distance, in lines that the block has fetched
 * since, is within the block's share of L1. What leaves L1 is charged to its instruction's region. */
#include "model/trace/sampler.h"

#include "decode/sectors.h"
#include "traces/tensor_map.h"

#include <math.h>

enum { LATENCY_PER_PASS = 2 };

static struct region *widen(struct sampler *sampler, const struct op *op, uint64_t first, uint64_t end)
{
    struct region *site = &sampler->sites[op - sampler->program->ops];
    site->first = site->end ? min_u64(site->first, first) : first;
    site->end = max_u64(site->end, end);
    return site;
}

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

/* True if any sector came from L2. */
static bool touch_line(struct sampler *sampler, const struct op *op, uint64_t line,
                       const struct coalesced_line *touched, struct region *site)
{
    struct launch_sample *sample = sampler->sample;
    struct recent_line *recent = recall(sampler, line);
    double all_bytes = count_bits(touched->sectors) * SECTOR_BYTES;
    if (op->class == CLASS_STORE || op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION) {
        double interval_ns = duration_ns(op->flags & OP_IS_FLOAT ? sampler->arch->l2.float_atomic_interval
                                                                 : sampler->arch->l2.atomic_interval,
                                         sampler->arch->sm.clock_hz);
        bool is_partial = count_bits(touched->words) * WORD_BYTES < all_bytes;
        double new_bytes = count_bits(touched->sectors & ~recent->written_sectors) * SECTOR_BYTES;
        site->written_bytes += new_bytes;
        site->read_bytes += op->class == CLASS_STORE ? 0 : new_bytes;
        site->partial_bytes += is_partial && op->class == CLASS_STORE ? new_bytes : 0;
        site->lines += !recent->written_sectors && !recent->sectors;
        site->atomic_ns += touched->operations * interval_ns;
        *(op->flags & OP_IS_FLOAT ? &sampler->float_atomic_ns : &sampler->integer_atomic_ns) +=
            touched->operations * interval_ns;
        sample->l2_written_bytes += all_bytes;
        sample->l2_requests++;
        sample->l2_partial_writes += is_partial;
        recent->written_sectors |= touched->sectors;
        recent->sectors |= op->class == CLASS_STORE ? touched->sectors : 0;
        return op->class == CLASS_ATOMIC;
    }
    double new_bytes = count_bits(touched->sectors & ~recent->sectors) * SECTOR_BYTES;
    double missed_bytes = op->flags & OP_SKIPS_L1 ? all_bytes : new_bytes;
    site->read_bytes += new_bytes;
    site->lines += !recent->sectors && !recent->written_sectors;
    sample->l2_read_bytes += missed_bytes;
    sample->l2_requests += missed_bytes > 0;
    sample->counters[COUNTER_L1_HITS] += (all_bytes - missed_bytes) / SECTOR_BYTES;
    recent->sectors |= touched->sectors;
    return missed_bytes > 0;
}

static cycles access_global(struct sampler *sampler, const struct op *op, const struct address_set *addresses)
{
    bool is_atomic = op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION, is_store = op->class == CLASS_STORE,
         misses = false;
    const struct coalesced *coalesced = coalesce(&sampler->coalescer, sampler->serial, addresses,
                                                 is_atomic ? ACCESS_GLOBAL_ATOMIC : ACCESS_GLOBAL, op->access_bytes);
    double *counters = sampler->sample->counters;
    for (unsigned i = 0; i < coalesced->line_count; i++) {
        uint64_t line = addresses->base / LINE_BYTES + (uint64_t)coalesced->lines[i].distance_lines;
        struct region *site = widen(sampler, op, line * LINE_BYTES, (line + 1) * LINE_BYTES);
        double before = site->read_bytes + site->written_bytes;
        misses |= touch_line(sampler, op, line, &coalesced->lines[i], site);
        bool is_scattered =
            coalesced->line_count > 4 &&
            (!addresses->pattern->id || coalesced->lines[2].distance_lines - coalesced->lines[1].distance_lines !=
                                            coalesced->lines[1].distance_lines - coalesced->lines[0].distance_lines);
        site->scattered_bytes += is_scattered ? site->read_bytes + site->written_bytes - before : 0;
    }
    double passes = fmax(coalesced->passes, coalesced->tag_passes) + is_store;
    sampler->sample->l1_cycles += passes;
    counters[COUNTER_L1_SECTORS] += coalesced->sector_count;
    counters[is_store ? COUNTER_L1_STORE_REQUESTS : COUNTER_L1_LOAD_REQUESTS] += !is_atomic;
    counters[is_store ? COUNTER_L1_STORE_SECTORS : COUNTER_L1_LOAD_SECTORS] += is_atomic ? 0 : coalesced->sector_count;
    return (misses ? sampler->miss_latency : both(sampler->l1_latency)) + LATENCY_PER_PASS * (passes - 1);
}

static cycles access_shared(struct sampler *sampler, const struct op *op, const struct address_set *addresses)
{
    bool is_atomic = op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION, is_load = op->class == CLASS_LOAD;
    enum access_kind kind = is_load                                       ? ACCESS_SHARED_LOAD
                            : is_atomic && !(op->flags & OP_MERGES_LANES) ? ACCESS_SHARED_ATOMIC
                                                                          : ACCESS_SHARED_STORE;
    if (op->class == CLASS_MATRIX_LOAD || op->class == CLASS_MATRIX_STORE)
        kind = ACCESS_MATRIX;
    const struct coalesced *coalesced =
        coalesce(&sampler->coalescer, sampler->serial, addresses, kind, op->access_bytes);
    double passes = coalesced->passes * (is_atomic ? sampler->arch->shared.atomic_cycles : 1),
           *counters = sampler->sample->counters;
    sampler->sample->l1_cycles += passes;
    if (!is_atomic) {
        is_load |= op->class == CLASS_MATRIX_LOAD;
        counters[is_load ? COUNTER_SHARED_LOAD_WAVEFRONTS : COUNTER_SHARED_STORE_WAVEFRONTS] += coalesced->passes;
        counters[is_load ? COUNTER_SHARED_LOAD_CONFLICTS : COUNTER_SHARED_STORE_CONFLICTS] +=
            coalesced->passes - coalesced->ideal_passes;
    }
    return both(sampler->arch->shared.latency_cycles + LATENCY_PER_PASS * (passes - 1));
}

/* Local memory is taken to stay in L1, and its stores to go through to L2. */
static cycles access_local(struct sampler *sampler, const struct op *op, const struct address_set *addresses)
{
    const struct coalesced *coalesced =
        coalesce(&sampler->coalescer, sampler->serial, addresses, ACCESS_LOCAL, op->access_bytes);
    sampler->sample->l1_cycles += fmax(coalesced->passes, coalesced->tag_passes);
    bool is_store = op->class == CLASS_STORE;
    sampler->sample->l2_written_bytes += is_store ? coalesced->sector_count * SECTOR_BYTES : 0;
    double *counters = sampler->sample->counters;
    counters[is_store ? COUNTER_L1_LOCAL_STORE_SECTORS : COUNTER_L1_LOCAL_LOAD_SECTORS] += coalesced->sector_count;
    counters[COUNTER_L1_SECTORS] += coalesced->sector_count;
    counters[COUNTER_L1_HITS] += coalesced->sector_count;
    return both(sampler->l1_latency);
}

cycles access_memory(struct sampler *sampler, const struct op *op, const struct operands *operands)
{
    const struct address_set *addresses = &operands->addresses[0];
    if (!operands->mask || !addresses->mask)
        return both(0);
    bool is_generic = op->space == SPACE_GENERIC;
    if (op->space == SPACE_SHARED || (is_generic && addresses->base - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES))
        return access_shared(sampler, op, addresses);
    if (op->space == SPACE_LOCAL || (is_generic && addresses->base - GENERIC_LOCAL_BASE < GENERIC_WINDOW_BYTES))
        return access_local(sampler, op, addresses);
    return access_global(sampler, op, addresses);
}

/* A box counts from its origin; its rows are not walked. */
cycles access_in_bulk(struct sampler *sampler, const struct op *op, const struct operands *operands)
{
    uint64_t first = operands->addresses[0].base, end = first + operands->values[BULK_BYTES];
    double bytes = operands->values[BULK_BYTES];
    if (op->flags & OP_USES_TENSOR_MAP) {
        struct tensor_layout layout;
        if (operands->values[BULK_TENSOR_MAP] >= sampler->launch->tensor_map_count)
            return both(0);
        tensor_map_decode(&sampler->launch->tensor_maps[operands->values[BULK_TENSOR_MAP]], &layout);
        bytes = tensor_box_bytes(&layout);
        first = layout.base;
        end = first + layout.sizes[0] * layout.element_bytes;
        for (uint32_t i = 1; i < layout.rank; i++)
            end += (layout.sizes[i] - 1) * layout.strides_bytes[i];
    }
    if (op->class == CLASS_BULK_PREFETCH || first - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES)
        return both(0);
    struct region *site = widen(sampler, op, first, end);
    bool is_load = op->class == CLASS_BULK_LOAD;
    *(is_load ? &site->read_bytes : &site->written_bytes) += bytes;
    *(is_load ? &sampler->sample->l2_read_bytes : &sampler->sample->l2_written_bytes) += bytes;
    sampler->sample->l2_requests += bytes / LINE_BYTES;
    return both(is_load ? 0 : bytes / sampler->arch->interconnect.sm_write_bytes_per_cycle);
}
