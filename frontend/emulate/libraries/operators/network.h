/* A stack of recurrent layers: where its weights lie, and one step of a cell. A pass is one layer in one direction. */
#ifndef FRONTEND_EMULATE_LIBRARIES_OPERATORS_NETWORK_H
#define FRONTEND_EMULATE_LIBRARIES_OPERATORS_NETWORK_H

#include "frontend/emulate/libraries/tensor.h"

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

static inline bool network_projects(const struct network *network)
{
    return network->outputs != network->hidden;
}

int64_t network_pass_inputs(const struct network *network, int64_t pass);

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

/* The record of one step starts with the gates. After them a GRU has the state's share of its new gate, and an LSTM its
 * cell. Then comes the output, and room for its gradient if it is projected. */
int64_t record_output_place(const struct network *network);
int64_t record_count(const struct network *network);

struct cell_state {
    const double *h, *c;
};

/* `x` and `s` are the input's and the state's shares of the gates. `output` is not yet projected. */
void cell_run(const struct network *network, const double *x, const double *s, struct cell_state before, double *record,
              double *output);

/* Turns the record's gates into their gradients, and an LSTM's cell into its output before projection. `dh` and `dc` go
 * from the gradients of this step's states to what the earlier step's get besides the matrix's share. */
void cell_run_backward(const struct network *network, struct cell_state before, double *record, double *dh, double *dc);

#endif
