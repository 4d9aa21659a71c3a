#include "sim/memory/interconnect.h"

#include "sim/memory/resource.h"

bool interconnect_init(struct interconnect *interconnect, const struct arch *arch, uint32_t gpc_count,
                       uint8_t **storage, struct error *error)
{
    interconnect->read_sector_ns = SECTOR_BYTES * 1e9 / arch->interconnect.gpc_read_bytes_per_s;
    interconnect->write_sector_ns = SECTOR_BYTES * 1e9 / arch->interconnect.gpc_write_bytes_per_s;
    interconnect->merged_reads = arch->interconnect.merged_reads;
    interconnect->gpcs = calloc(gpc_count, sizeof *interconnect->gpcs);
    return interconnect->gpcs ? l2_init(&interconnect->l2, arch, storage, error) : fail_out_of_memory(error);
}

void interconnect_free(struct interconnect *interconnect)
{
    free(interconnect->gpcs);
    array_free(&interconnect->sorted);
    l2_free(&interconnect->l2);
}

static bool can_join(const struct interconnect *interconnect, const struct request *request)
{
    bool is_multicast = request->repeats > 1;
    return request->kind == REQUEST_READ && request->sectors == ALL_SECTORS && !is_multicast &&
           interconnect->merged_reads > 1;
}

bool interconnect_gather(const struct interconnect *interconnect, struct port *port, const struct quantum *quantum,
                         transfer_list *transfers)
{
    size_t first = transfers->count;
    if (!port_send(port, quantum->end_cycle, transfers))
        return false;
    for (size_t i = first; i < transfers->count; i++) {
        struct transfer *transfer = &transfers->items[i];
        const struct request *request = &transfer->request;
        transfer->route = l2_route_of(&interconnect->l2, port->partition, request->line);
        transfer->sm = (uint16_t)port->sm;
        transfer->gpc = (uint16_t)port->gpc;
        transfer->offset_cycles = (uint8_t)(max_u64(request->cycle, quantum->start_cycle) - quantum->start_cycle);
        transfer->can_join = can_join(interconnect, request);
    }
    return true;
}

/* Books the GPC's port in the direction in which the data goes, and gives the wait. */
static double cross_gpc(struct interconnect *interconnect, const struct transfer *transfer, double now_ns)
{
    const struct request *request = &transfer->request;
    struct gpc_port *gpc = &interconnect->gpcs[transfer->gpc];
    if (request->kind == REQUEST_FETCH || request->kind == REQUEST_PREFETCH)
        return 0;
    if (request->kind == REQUEST_READ) {
        double hold_ns = count_bits(request->sectors) * interconnect->read_sector_ns;
        request->tally->gpc_read_ns += hold_ns;
        return resource_take(&gpc->read_until_ns, now_ns, hold_ns);
    }
    double hold_ns = count_bits(request->sectors) * interconnect->write_sector_ns;
    request->tally->gpc_write_ns += hold_ns;
    return resource_take(&gpc->write_until_ns, now_ns, hold_ns);
}

/* Gives the time of the answer. The waits at the port and in L2 overlap, so the longer one counts. */
static double go_to_l2(struct interconnect *interconnect, const struct transfer *transfer, double now_ns)
{
    struct l2 *l2 = &interconnect->l2;
    double crossed_ns = now_ns + cross_gpc(interconnect, transfer, now_ns) + l2->hit_latency_ns;
    return later(crossed_ns, l2_serve(l2, transfer->route, &transfer->request, now_ns));
}

static struct open_read *open_read_for(const struct interconnect *interconnect, const struct transfer *transfer)
{
    return &interconnect->gpcs[transfer->gpc]
                .reads[(transfer->request.line + transfer->request.line / OPEN_READS * GOLDEN_RATIO_BITS) % OPEN_READS];
}

/* A read of a whole line can join another SM's that is still waiting its turn. */
static double read_or_join(struct interconnect *interconnect, const struct transfer *transfer, double now_ns)
{
    struct open_read *read = open_read_for(interconnect, transfer);
    if (read->line == transfer->request.line && read->joins_left && read->sm != transfer->sm &&
        now_ns + interconnect->l2.hit_latency_ns <= read->done_ns) {
        read->joins_left--;
        return read->done_ns;
    }
    *read = (struct open_read){go_to_l2(interconnect, transfer, now_ns), transfer->request.line,
                               (uint16_t)(interconnect->merged_reads - 1), transfer->sm};
    return read->done_ns;
}

static double serve_transfer(struct interconnect *interconnect, const struct transfer *transfer, double now_ns)
{
    return (transfer->can_join ? read_or_join(interconnect, transfer, now_ns)
                               : go_to_l2(interconnect, transfer, now_ns)) +
           l2_distance_ns(&interconnect->l2, transfer->route, transfer->gpc);
}

/* A counting sort. It is stable, so that requests of one cycle are served in the same order in every run. */
static void sort_by_cycle(const transfer_list *const *lists, size_t list_count, struct sorted_transfer *sorted)
{
    uint32_t places[MAX_QUANTUM_CYCLES + 1] = {0};
    for (size_t list = 0; list < list_count; list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            places[lists[list]->items[i].offset_cycles + 1]++;
    for (unsigned cycle = 1; cycle < MAX_QUANTUM_CYCLES; cycle++)
        places[cycle] += places[cycle - 1];
    for (size_t list = 0; list < list_count; list++)
        for (size_t i = 0; i < lists[list]->count; i++) {
            struct transfer *transfer = &lists[list]->items[i];
            sorted[places[transfer->offset_cycles]++] = (struct sorted_transfer){transfer, transfer->route};
        }
}

static inline void prefetch_ahead(const struct interconnect *interconnect, const struct sorted_transfer *next,
                                  size_t left)
{
    if (left > TAGS_AHEAD) {
        host_prefetch(next[TAGS_AHEAD].transfer);
        host_prefetch(&next[TAGS_AHEAD].transfer->can_join);
        l2_prefetch_tags(&interconnect->l2, next[TAGS_AHEAD].route);
    }
    if (left > LINES_AHEAD) {
        const struct transfer *transfer = next[LINES_AHEAD].transfer;
        if (transfer->can_join)
            host_prefetch(open_read_for(interconnect, transfer));
        l2_prefetch_lines(&interconnect->l2, transfer->route, &transfer->request);
    }
}

bool interconnect_serve(struct interconnect *interconnect, const transfer_list *const *lists, size_t list_count,
                        const struct quantum *quantum, uint64_t least_cycle)
{
    size_t count = 0;
    for (size_t list = 0; list < list_count; list++)
        count += lists[list]->count;
    if (!count)
        return true;
    if (!array_reserve(&interconnect->sorted, count))
        return false;
    const struct sorted_transfer *sorted = interconnect->sorted.items;
    sort_by_cycle(lists, list_count, interconnect->sorted.items);
    dram_update_load(&interconnect->l2.dram, quantum->start_ns);
    for (size_t i = 0; i < count; i++) {
        prefetch_ahead(interconnect, &sorted[i], count - i);
        struct transfer *transfer = sorted[i].transfer;
        double done_ns =
            serve_transfer(interconnect, transfer, quantum->start_ns + transfer->offset_cycles * quantum->cycle_ns);
        transfer->request.done_cycle = max_u64(cycle_at(quantum, done_ns), least_cycle);
    }
    return true;
}
