#include "sim/gpu/copies.h"

#include <math.h>

static bool crosses_host_link(const struct copy *copy)
{
    return copy->kind == COPY_HOST_TO_DEVICE || copy->kind == COPY_DEVICE_TO_HOST;
}

enum engine copy_engine(const struct arch *arch, const struct copy *copy)
{
    if (!crosses_host_link(copy))
        return ENGINE_SMS;
    return copy->kind == COPY_DEVICE_TO_HOST && arch->host.copy_engines > 1 ? ENGINE_OUT : ENGINE_IN;
}

/* While a copy the other way goes on, this one gets what that leaves of the link. Pageable memory is bounded by the
 * host's own copying instead. */
static double link_ns(const struct arch *arch, const struct copy *copy, double other_way_ns)
{
    if (!copy->host_is_pinned)
        return (double)copy->bytes / arch->host.pageable_bytes_per_s * 1e9;
    double alone_ns = (double)copy->bytes / arch->host.pinned_bytes_per_s * 1e9, share = arch->host.duplex_gain - 1;
    return alone_ns < share * other_way_ns ? alone_ns / share : alone_ns + (1 - share) * other_way_ns;
}

static double on_device_ns(const struct arch *arch, const struct copy *copy)
{
    double bytes = (double)copy->bytes, touched_bytes = copy->kind == COPY_MEMSET ? bytes : 2 * bytes;
    bool fits_l2 = touched_bytes * arch->l2.partitions <= (double)arch->l2.cache.size_bytes;
    double dram_seconds = fits_l2 ? 0 : touched_bytes / (arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency);
    return fmax(dram_seconds, bytes / arch->l2.write_bytes_per_s) * 1e9;
}

double copy_ns(const struct arch *arch, const struct copy *copy, double start_ns, const double free_ns[COPY_ENGINES])
{
    enum engine other_way = copy_engine(arch, copy) == ENGINE_IN ? ENGINE_OUT : ENGINE_IN;
    return duration_ns(arch->host.copy_latency, arch->sm.clock_hz) +
           (crosses_host_link(copy) ? link_ns(arch, copy, fmax(0, free_ns[other_way] - start_ns))
                                    : on_device_ns(arch, copy));
}

/* Only the end of a long copy can still be there. */
void copy_leave_lines(const struct arch *arch, const struct copy *copy, struct l2 *l2)
{
    uint64_t kept_bytes =
        min_u64(copy->bytes, crosses_host_link(copy) ? arch->host.copy_residue_bytes : arch->l2.cache.size_bytes);
    for (uint64_t done_bytes = 0; done_bytes < kept_bytes; done_bytes += LINE_BYTES) {
        uint64_t offset_bytes = copy->bytes - kept_bytes + done_bytes;
        if (copy->source)
            l2_leave_line(l2, line_number(copy->source + offset_bytes), false);
        if (copy->destination)
            l2_leave_line(l2, line_number(copy->destination + offset_bytes), true);
    }
}
