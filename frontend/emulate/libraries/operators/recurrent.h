/* A stack of recurrent layers in one or two directions, and its two gradients. A pass is one layer in one direction. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_RECURRENT_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_RECURRENT_H

#include "frontend/emulate/libraries/call.h"

enum cell { CELL_RELU, CELL_TANH, CELL_LSTM, CELL_GRU };

struct network {
    enum cell cell;
    enum element type;
    int64_t inputs, hidden, layers, directions;
    int64_t outputs; /* of a pass: fewer than `hidden` if an LSTM projects them */
    double dropout;  /* between layers */
};

/* An LSTM's gates are input, forget, cell and output; a GRU's are reset, update and new. */
static inline int64_t network_gates(const struct network *network)
{
    return network->cell == CELL_LSTM ? 4 : network->cell == CELL_GRU ? 3 : 1;
}

/* Where a pass's weights start, in elements. The matrices of all passes come first, and then all biases. Each of these
 * has its gates one after another. */
struct weight_places {
    int64_t inputs; /* the columns of the first matrix */
    int64_t input_matrix, state_matrix, projection, input_bias, state_bias;
};

struct weight_places network_places(const struct network *network, int64_t pass);
int64_t network_weight_count(const struct network *network);

/* What the forward pass of training keeps for the gradients, in elements for each token. */
int64_t network_kept_count(const struct network *network);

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
