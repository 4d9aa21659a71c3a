/* A request between its SM and L2. */
#ifndef SIM_MEMORY_TRANSFER_H
#define SIM_MEMORY_TRANSFER_H

#include "common/array.h"
#include "sim/memory/l2.h"

/* It holds a copy of the request, so that its SM can run on while it is served. */
struct transfer {
    struct request request;
    struct l2_route route;
    uint16_t sm, gpc;
    uint8_t offset_cycles; /* from the quantum's start */
    bool can_join;         /* another SM's read of the same line */
};

typedef ARRAY(struct transfer) transfer_list;

#endif
