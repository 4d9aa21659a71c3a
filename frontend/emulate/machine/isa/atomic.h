/* The updates of memory that atomics make, for the copies that reduce in the same ways. */
#ifndef FRONTEND_EMULATE_MACHINE_ISA_ATOMIC_H
#define FRONTEND_EMULATE_MACHINE_ISA_ATOMIC_H

#include "frontend/emulate/machine/op.h"

enum update {
    UPDATE_ADD,
    UPDATE_MIN,
    UPDATE_MAX,
    UPDATE_INCREMENT,
    UPDATE_DECREMENT,
    UPDATE_AND,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_EXCHANGE,
    UPDATE_SWAP_IF_EQUAL,
    UPDATE_TRY_STORE, /* the same, but the result is whether it stored */
    UPDATE_ADD_ONE,
    UPDATE_ARRIVE,
};

struct reduction {
    enum update update; /* up to UPDATE_XOR */
    enum type type;
    bool flushes_subnormals; /* of FP32 */
};

/* Updates each element at `place` with its counterpart in `values`. */
void atomic_reduce(struct reduction reduction, uint8_t *place, const uint8_t *values, size_t bytes);

#endif
