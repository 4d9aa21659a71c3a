/* Estimates the device memory that a profiled program's tensors hold at once. */
#ifndef FRONTEND_PROFILE_FOOTPRINT_H
#define FRONTEND_PROFILE_FOOTPRINT_H

#include "model/aten/rules.h"

/* The weights of one size. */
struct weight_class {
    double bytes;
    uint64_t uses;      /* in this pass through the model */
    uint64_t most_uses; /* in any pass */
};

/* Starts zeroed, and needs footprint_free. */
struct footprint {
    ARRAY(struct weight_class) weights;
    bool has_entry, has_left_entry; /* the pass has layers that take the model's input, and is beyond them */
    bool is_recomputed, is_out_of_memory;
    double largest_call_bytes;            /* beyond its weights */
    double saved_bytes, most_saved_bytes; /* that a backward pass reads from the forward one */
    double gradient_bytes, most_gradient_bytes;
    double state_copies; /* that the optimizer keeps of each parameter */
};

/* For a call that does work. */
void footprint_add_call(struct footprint *footprint, const struct translation *call, const char *short_name,
                        bool is_in_linear, bool is_forward);
void footprint_add_gradient_op(struct footprint *footprint, const struct op *op);
void footprint_add_optimizer(struct footprint *footprint, const char *label);

/* What follows may use the same tensors again. */
void footprint_end_pass(struct footprint *footprint);

struct footprint_sum {
    double bytes;
    double least_bytes; /* if all weights of one size were the same tensor */
};

struct footprint_sum footprint_sum(struct footprint *footprint);
void footprint_free(struct footprint *footprint);

#endif
