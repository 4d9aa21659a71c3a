/* Turns a library call of a trace into the model's operators. */
#ifndef MODEL_CALLS_PARTS_H
#define MODEL_CALLS_PARTS_H

#include "model/op.h"
#include "traces/library_call.h"

#include <stdint.h>

enum { MAX_CALL_PARTS = 12 };

/* The three sets have a bit for each of the call's tensors that is among the operator's inputs, weights or outputs. An
 * empty set stands for data that the call has just made or used itself. */
struct call_part {
    struct op op;
    double repeats;
    uint32_t inputs, weights, outputs;
};

struct call_parts {
    struct call_part items[MAX_CALL_PARTS];
    unsigned count;
    struct op_text text; /* of a call that is several operators; else empty */
    bool is_bound;       /* the model has no such operator, so its one part only moves the tensors */
    const char *fault;   /* what is wrong with the call, or NULL */
};

void call_parts_of(const struct library_call *call, struct call_parts *parts);

/* ---- For the files that translate one family of operators ---- */

struct call_reading {
    const struct library_call *call;
    struct call_parts *parts;
};

/* If the call has no such tensor with a rank in that range, this sets the fault and gives one of a single element. */
const struct call_tensor *needed_tensor(struct call_reading reading, const char *role, uint32_t least_rank,
                                        uint32_t most_rank);

/* A whole number of at least `least`, which is also the default. Any other sets the fault. */
double whole_setting(struct call_reading reading, const char *key, double least);

/* The set of the tensors with these roles, which spaces separate. */
uint32_t tensors_named(const struct library_call *call, const char *roles);

double call_tensor_elements(const struct call_tensor *tensor);
enum data_type stored_type(const struct call_tensor *tensor);

/* The type in which the call multiplies, given its first operand. */
enum data_type math_type(const struct library_call *call, const struct call_tensor *operand);

void add_part(struct call_reading reading, struct call_part part);

/* recurrent.c */
void read_recurrent(struct call_reading reading);

#endif
