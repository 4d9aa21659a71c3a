#include "predict/copies.h"

#include "common/numbers.h"

#include <math.h>

static bool crosses_link(const struct operation *copy)
{
    return copy->copy.kind == COPY_HOST_TO_DEVICE || copy->copy.kind == COPY_DEVICE_TO_HOST ||
           operation_is_peer_copy(copy);
}

/* Without a link of their own, peers reach each other over their host links. */
struct copy_route copy_route(const struct arch *arch, const struct operation *copy)
{
    enum engine out = arch->host.copy_engines > 1 ? ENGINE_OUT : ENGINE_IN;
    if (operation_is_peer_copy(copy)) {
        bool has_peer_link = arch->peer.bytes_per_s > 0;
        return (struct copy_route){{copy->source_device, has_peer_link ? ENGINE_PEER_OUT : out},
                                   {copy->destination_device, has_peer_link ? ENGINE_PEER_IN : ENGINE_IN}};
    }
    struct copy_end end = {copy->device, ENGINE_SMS};
    if (crosses_link(copy))
        end.engine = copy->copy.kind == COPY_DEVICE_TO_HOST ? out : ENGINE_IN;
    return (struct copy_route){end, end};
}

/* While a copy the other way goes on, this one gets what that leaves of the link. */
static double host_link_ns(const struct arch *arch, uint64_t bytes, double other_way_ns)
{
    double alone_ns = (double)bytes / arch->host.pinned_bytes_per_s * 1e9, share = arch->host.duplex_gain - 1;
    return alone_ns < share * other_way_ns ? alone_ns / share : alone_ns + (1 - share) * other_way_ns;
}

static double on_device_ns(const struct arch *arch, const struct copy *copy)
{
    double bytes = (double)copy->bytes, touched_bytes = copy->kind == COPY_MEMSET ? bytes : 2 * bytes;
    bool fits_l2 = touched_bytes * arch->l2.partitions <= (double)arch->l2.cache.size_bytes;
    double dram_seconds = fits_l2 ? 0 : touched_bytes / (arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency);
    return fmax(dram_seconds, bytes / arch->l2.write_bytes_per_s) * 1e9;
}

/* For how long after `start_ns` the host link at this end is busy in the other direction. */
static double other_way_ns(const struct copy_engines *engines, struct copy_end end, double start_ns)
{
    return fmax(0, engines[end.device].free_ns[end.engine == ENGINE_IN ? ENGINE_OUT : ENGINE_IN] - start_ns);
}

/* Pageable memory is bounded by the host's own copying, not by the link. */
static double transfer_ns(const struct arch *arch, const struct operation *copy, double start_ns,
                          const struct copy_engines *engines)
{
    struct copy_route route = copy_route(arch, copy);
    uint64_t bytes = copy->copy.bytes;
    if (route.to.engine == ENGINE_SMS)
        return on_device_ns(arch, &copy->copy);
    if (route.to.engine == ENGINE_PEER_IN)
        return (double)bytes / fmin(arch->peer.bytes_per_s, arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency) *
               1e9;
    if (!operation_is_peer_copy(copy) && !copy->copy.host_is_pinned)
        return (double)bytes / arch->host.pageable_bytes_per_s * 1e9;
    return host_link_ns(arch, bytes,
                        fmax(other_way_ns(engines, route.from, start_ns), other_way_ns(engines, route.to, start_ns)));
}

struct copy_span copy_take_turn(const struct arch *arch, const struct operation *copy, double ready_ns,
                                struct copy_engines *engines)
{
    struct copy_route route = copy_route(arch, copy);
    double *from_ns = &engines[route.from.device].free_ns[route.from.engine];
    double *to_ns = &engines[route.to.device].free_ns[route.to.engine];
    double start_ns = fmax(ready_ns, fmax(*from_ns, *to_ns));
    double length_ns =
        duration_ns(arch->host.copy_latency, arch->sm.clock_hz) + transfer_ns(arch, copy, start_ns, engines);
    *from_ns = *to_ns = start_ns + length_ns;
    return (struct copy_span){start_ns, *to_ns};
}

struct copy_residue copy_residue_of(const struct arch *arch, const struct operation *copy)
{
    const struct copy *moved = &copy->copy;
    struct copy_route route = copy_route(arch, copy);
    uint64_t bytes =
        min_u64(moved->bytes, crosses_link(copy) ? arch->host.copy_residue_bytes : arch->l2.cache.size_bytes);
    uint64_t offset_bytes = moved->bytes - bytes;
    return (struct copy_residue){{route.from.device, moved->source ? moved->source + offset_bytes : 0},
                                 {route.to.device, moved->destination ? moved->destination + offset_bytes : 0},
                                 bytes};
}

const char *copy_kind_name(const struct operation *copy)
{
    static const char *const names[] = {[COPY_HOST_TO_DEVICE] = "host_to_device",
                                        [COPY_DEVICE_TO_HOST] = "device_to_host",
                                        [COPY_DEVICE_TO_DEVICE] = "device_to_device",
                                        [COPY_MEMSET] = "memset"};
    return operation_is_peer_copy(copy) ? "peer_to_peer" : names[copy->copy.kind];
}
