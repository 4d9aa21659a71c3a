/* o = dropout(softmax(scale * q * k' + bias)) * v, and its gradients. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_ATTENTION_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_ATTENTION_H

#include "frontend/emulate/libraries/call.h"

/* Tensors have a batch, heads, positions and features. Several heads of q may share one of k or v. */
struct attention {
    struct call call;
    struct tensor q, k, v, o;
    struct tensor bias;     /* batch, heads, queries, keys; any size may be 1 */
    struct tensor log_sums; /* for each query, the logarithm of softmax's denominator; the gradients need it */
    struct tensor o_gradient, q_gradient, k_gradient, v_gradient; /* all absent in the forward pass */
    struct tensor seed, offset;                                   /* integers that choose dropout's mask */
    double scale, dropout;
    bool is_causal; /* query i sees the keys up to i */
};

enum status attention_submit(struct attention *attention, stream_handle stream);

#endif
