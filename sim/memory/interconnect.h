/* The crossbar. Between quanta it gathers what the SMs sent, and takes it through L2 in time order. */
#ifndef SIM_MEMORY_INTERCONNECT_H
#define SIM_MEMORY_INTERCONNECT_H

#include "sim/memory/port.h"
#include "sim/quantum.h"

enum { OPEN_READS = 8192 }; /* the size of a hash table, and no limit of the hardware */

/* A read that others from the same GPC can join while it is under way. */
struct open_read {
    double done_ns;
    uint32_t line;
    uint16_t joins_left, sm;
};

/* All the SMs of a GPC share it. */
struct gpc_port {
    double read_until_ns, write_until_ns;
    struct open_read reads[OPEN_READS];
};

/* The route is copied here, so that the host's cache can be asked for L2's tags before the transfer itself is read. */
struct sorted_transfer {
    struct transfer *transfer;
    struct l2_route route;
};

struct interconnect {
    double read_sector_ns, write_sector_ns;
    uint32_t merged_reads;
    struct gpc_port *gpcs;
    ARRAY(struct sorted_transfer) sorted;
    struct l2 l2;
};

bool interconnect_init(struct interconnect *interconnect, const struct arch *arch, uint32_t gpc_count,
                       uint8_t **storage, struct error *error);
void interconnect_free(struct interconnect *interconnect);

/* Adds what the port sends in the quantum. Threads may gather at once. False when memory ran out. */
bool interconnect_gather(const struct interconnect *interconnect, struct port *port, const struct quantum *quantum,
                         transfer_list *transfers);

/* Sets the done_cycle of each transfer of `quantum`, to `least_cycle` or later. False when memory ran out. */
bool interconnect_serve(struct interconnect *interconnect, const transfer_list *const *lists, size_t list_count,
                        const struct quantum *quantum, uint64_t least_cycle);

#endif
