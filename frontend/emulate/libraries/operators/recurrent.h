/* Recurrent layers run over a batch of sequences, and their two gradients. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_RECURRENT_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_RECURRENT_H

#include "frontend/emulate/libraries/call.h"
#include "frontend/emulate/libraries/operators/network.h"

enum recurring { RECUR_FORWARD, RECUR_DATA_GRADIENT, RECUR_WEIGHT_GRADIENT };

struct recurrence {
    struct call call;
    enum recurring kind;
    struct network network;
    int64_t steps, batch;
    /* Sequences are (steps, batch, features). If packed they are (tokens, features), and each step holds only the
     * sequences that last so long. For the data's gradient, x and `final_*` are gradients. */
    bool is_packed;
    struct tensor x, y, y_gradient;
    struct tensor first_h, first_c, final_h, final_c; /* passes, batch, features; zeros if absent */
    struct tensor first_h_gradient, first_c_gradient;
    struct tensor weights; /* or their gradient, which is added to */
    struct tensor kept;    /* absent in inference */
    /* A number that chooses dropout's masks and goes up with each forward pass, and the copy that is kept of it. */
    struct tensor generator, kept_key;
    const char *math;
    int32_t lengths[]; /* of each sequence */
};

enum status recurrence_submit(struct recurrence *recurrence, stream_handle stream);

/* Gives a generator its first number. */
enum status generator_seed(struct tensor generator, uint64_t seed, stream_handle stream);

#endif
