/* Copies and memsets take a time by formula. */
#ifndef PREDICT_COPIES_H
#define PREDICT_COPIES_H

#include "archs/arch.h"
#include "common/cache_state.h"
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

struct copy_residue copy_residue_of(const struct arch *arch, const struct operation *copy);

/* As a result names it: "host_to_device". */
const char *copy_kind_name(const struct operation *copy);

#endif
