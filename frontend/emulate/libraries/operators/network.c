#include "frontend/emulate/libraries/operators/network.h"

#include <math.h>

int64_t network_pass_inputs(const struct network *network, int64_t pass)
{
    return pass < network->directions ? network->inputs : network->directions * network->outputs;
}

static int64_t matrices_before(const struct network *network, int64_t pass)
{
    int64_t count = 0;
    for (int64_t i = 0; i < pass; i++)
        count += network->hidden * (network_gates(network) * (network_pass_inputs(network, i) + network->outputs) +
                                    (network_projects(network) ? network->outputs : 0));
    return count;
}

struct weight_places network_places(const struct network *network, int64_t pass)
{
    int64_t rows = network_gates(network) * network->hidden;
    struct weight_places places = {network_pass_inputs(network, pass), .input_matrix = matrices_before(network, pass)};
    places.state_matrix = places.input_matrix + rows * places.inputs;
    places.projection = places.state_matrix + rows * network->outputs;
    places.input_bias = matrices_before(network, network->layers * network->directions) + 2 * pass * rows;
    places.state_bias = places.input_bias + rows;
    return places;
}

int64_t network_weight_count(const struct network *network)
{
    return network_places(network, network->layers * network->directions).input_bias;
}

int64_t record_output_place(const struct network *network)
{
    return (network_gates(network) + (network->cell >= CELL_LSTM)) * network->hidden;
}

int64_t record_count(const struct network *network)
{
    return record_output_place(network) + (1 + network_projects(network)) * network->outputs;
}

int64_t network_kept_count(const struct network *network)
{
    return network->directions * (network->layers * record_count(network) - network->outputs);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

void cell_run(const struct network *network, const double *x, const double *s, struct cell_state before, double *record,
              double *output)
{
    for (int64_t n = network->hidden, i = 0; i < n; i++) {
        if (network->cell == CELL_LSTM) {
            for (int64_t gate = i; gate < 4 * n; gate += n)
                record[gate] = (gate / n == 2 ? tanh : sigmoid)(x[gate] + s[gate]);
            record[4 * n + i] = record[n + i] * before.c[i] + record[i] * record[2 * n + i];
            output[i] = record[3 * n + i] * tanh(record[4 * n + i]);
        } else if (network->cell == CELL_GRU) {
            double reset = record[i] = sigmoid(x[i] + s[i]), update = record[n + i] = sigmoid(x[n + i] + s[n + i]);
            record[2 * n + i] = tanh(x[2 * n + i] + reset * s[2 * n + i]);
            record[3 * n + i] = s[2 * n + i];
            output[i] = (1 - update) * record[2 * n + i] + update * before.h[i];
        } else {
            double sum = x[i] + s[i];
            output[i] = record[i] = network->cell == CELL_TANH ? tanh(sum) : sum < 0 ? 0 : sum;
        }
    }
}

void cell_run_backward(const struct network *network, struct cell_state before, double *record, double *dh, double *dc)
{
    for (int64_t n = network->hidden, i = 0; i < n; i++) {
        double gradient = dh[i];
        dh[i] = 0;
        if (network->cell == CELL_LSTM) {
            double input = record[i], forget = record[n + i], candidate = record[2 * n + i], output = record[3 * n + i];
            double squashed = tanh(record[4 * n + i]), of_cell = dc[i] + gradient * output * (1 - squashed * squashed);
            record[i] = of_cell * candidate * input * (1 - input);
            record[n + i] = of_cell * before.c[i] * forget * (1 - forget);
            record[2 * n + i] = of_cell * input * (1 - candidate * candidate);
            record[3 * n + i] = gradient * squashed * output * (1 - output);
            record[4 * n + i] = output * squashed;
            dc[i] = of_cell * forget;
        } else if (network->cell == CELL_GRU) {
            double reset = record[i], update = record[n + i], candidate = record[2 * n + i];
            double of_candidate = gradient * (1 - update) * (1 - candidate * candidate);
            record[i] = of_candidate * record[3 * n + i] * reset * (1 - reset);
            record[n + i] = gradient * (before.h[i] - candidate) * update * (1 - update);
            record[2 * n + i] = of_candidate;
            record[3 * n + i] = of_candidate * reset;
            dh[i] = gradient * update;
        } else {
            record[i] = gradient * (network->cell == CELL_TANH ? 1 - record[i] * record[i] : record[i] > 0);
        }
    }
}
