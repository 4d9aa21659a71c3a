/* Copies and memsets take a time by formula, and leave their lines in L2. */
#ifndef SIM_GPU_COPIES_H
#define SIM_GPU_COPIES_H

#include "sim/memory/l2.h"
#include "traces/operation.h"

/* Memsets and copies within the GPU are kernels of the driver's. With one copy engine, ENGINE_IN serves both ways of
 * the host link. */
enum engine { ENGINE_IN, ENGINE_OUT, ENGINE_PEER_IN, ENGINE_PEER_OUT, ENGINE_SMS, COPY_ENGINES };

/* Until when each engine of one GPU is busy. Copies of one engine take turns. */
struct copy_engines {
    double free_ns[COPY_ENGINES];
};

/* The engines that a copy holds: two for a peer copy, and otherwise the same one twice. */
struct copy_route {
    struct copy_end {
        uint32_t device;
        enum engine engine;
    } from, to;
};

struct copy_span {
    double start_ns, end_ns;
};

struct copy_route copy_route(const struct arch *arch, const struct operation *copy);

/* Gives the copy the next turn on its engines. `engines` has an item for each GPU. */
struct copy_span copy_take_turn(const struct arch *arch, const struct operation *copy, double ready_ns,
                                struct copy_engines *engines);

/* How much of the copy's end can still be in L2 after it. */
uint64_t copy_residue_bytes(const struct arch *arch, const struct operation *copy);
void copy_leave_lines(const struct arch *arch, const struct operation *copy, struct l2 *source_l2,
                      struct l2 *destination_l2);

/* As a result names it: "host_to_device". */
const char *copy_kind_name(const struct operation *copy);

#endif
