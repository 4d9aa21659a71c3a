/* Recurrent layers, as cuDNN runs them: one product for a layer's inputs at all steps, and then at each step one for
 * the state and one kernel for the gates. */
#include "model/aten/rules.h"

#include <math.h>

enum { MAX_CELL_STEPS = 1 << 17 };

/* A rule's `variant` is its number of gates. */
enum { PLAIN_GATES = 1, GRU_GATES = 3, LSTM_GATES = 4 };

struct network {
    double gates, layers, directions;
    double steps, tokens; /* packed sequences have fewer tokens in their last steps */
    double input_width, hidden_width;
    double state_width; /* less than the hidden width if an LSTM projects its state */
};

static void emit_products(struct translation *translation, double count, double m, double n, double k)
{
    struct op op = linear_op(translation, argument_at(translation, 0), m, n, k);
    op.batch = count;
    op.allows_tf32 = true;
    if (count > 0 && m > 0)
        emit(translation, op);
}

/* Backwards, a product of the forward pass has one for its input's gradient, and one for its weights'. */
static void emit_layer_products(struct translation *translation, bool is_backward, double count, double m, double n,
                                double k)
{
    emit_products(translation, count, m, is_backward ? k : n, is_backward ? n : k);
    if (is_backward)
        emit_products(translation, count, n, k, m);
}

/* The products of the state, which each step has to wait for. */
static void emit_state_products(struct translation *translation, const struct network *network, bool is_backward,
                                double count, double rows)
{
    double gates = network->gates * network->hidden_width, state = network->state_width;
    emit_products(translation, count, rows, is_backward ? state : gates, is_backward ? gates : state);
    if (state < network->hidden_width)
        emit_products(translation, count, rows, state, network->hidden_width);
}

static void emit_network(struct translation *translation, struct network network, bool is_backward)
{
    const struct argument *input = argument_at(translation, 0);
    double cells = network.layers * network.directions, gates = network.gates * network.hidden_width;
    double batch = floor(network.tokens / network.steps),
           state_bytes = batch * gates * element_bytes(translation, input);
    if (!is_floating(input->element) || !(cells >= 1 && batch >= 1 && network.state_width >= 1))
        decline(translation, "unknown arguments");
    if (cells * network.steps > MAX_CELL_STEPS)
        decline(translation, "over 131,072 steps");
    if (translation->declined)
        return;
    emit_layer_products(translation, is_backward, 1, network.tokens, network.directions * gates, network.input_width);
    emit_layer_products(translation, is_backward, network.layers - 1, network.tokens, network.directions * gates,
                        network.directions * network.state_width);
    if (is_backward) {
        emit_products(translation, cells, gates, network.state_width, network.tokens);
        if (network.state_width < network.hidden_width)
            emit_products(translation, cells, network.state_width, network.hidden_width, network.tokens);
    }
    /* Every step gets the mean number of sequences, and these rows are what rounding leaves over. */
    emit_state_products(translation, &network, is_backward, cells, network.tokens - batch * network.steps);
    translation->first_repeated = translation->count;
    translation->repeats = (size_t)(cells * network.steps) - 1;
    emit_state_products(translation, &network, is_backward, 1, batch);
    emit_pass(translation, input, (struct pass){"sigmoid", batch * gates, 2 * state_bytes, state_bytes, false});
}

/* Packed sequences come with the batch size of each step, which moves the other arguments on by one. An LSTM's first
 * state is a list of two tensors, of which the second has the hidden width. */
static struct network whole_network(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    size_t is_packed = input->rank == 2;
    const struct argument *state = argument_at(translation, 1 + is_packed);
    struct network network = {.gates = translation->rule->variant,
                              .layers = argument_value(translation, 4 + is_packed, 0, 0),
                              .directions = 1 + argument_flag(translation, 7 + is_packed),
                              .steps = is_packed ? tensor_elements(argument_at(translation, 1))
                                                 : tensor_size(input, argument_flag(translation, 8)),
                              .tokens = tensor_elements(input) / tensor_size(input, -1),
                              .input_width = tensor_size(input, -1)};
    network.hidden_width = network.state_width = tensor_size(state, -1);
    if (state->element == ELEMENT_LIST) {
        double first = state->sizes[LIST_FIRST_ELEMENTS];
        network.hidden_width = state->sizes[LIST_LAST_SIZE];
        network.state_width = round(network.hidden_width * first / (tensor_elements(state) - first));
    }
    return network;
}

static void layers(struct translation *translation)
{
    emit_network(translation, whole_network(translation), false);
}

static void layers_gradients(struct translation *translation)
{
    emit_network(translation, whole_network(translation), true);
}

/* `variant` is the place of the mode. The batch sizes of packed sequences are recorded only if they are few. */
static void cudnn_layers(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0);
    size_t at = translation->rule->variant;
    double mode = argument_value(translation, at, 0, 0), projection = argument_value(translation, at + 2, 0, 0);
    struct network network = {.gates = mode == 2   ? LSTM_GATES
                                       : mode == 3 ? GRU_GATES
                                                   : PLAIN_GATES,
                              .layers = argument_value(translation, at + 3, 0, 0),
                              .directions = 1 + argument_flag(translation, at + 7),
                              .steps = tensor_size(input, argument_flag(translation, at + 4)),
                              .tokens = tensor_elements(input) / tensor_size(input, -1),
                              .input_width = tensor_size(input, -1),
                              .hidden_width = argument_value(translation, at + 1, 0, 0)};
    network.state_width = projection ? projection : network.hidden_width;
    if (input->rank == 2)
        network.steps = argument_flag(translation, at + 8) ? argument_at(translation, at + 8)->rank : 0;
    if (!network.steps)
        decline(translation, "sequences whose lengths are not recorded");
    emit_network(translation, network, is_tensor(argument_at(translation, 6)));
}

/* One layer and direction on a CPU, whose weights tell its sizes. `variant` is 1 backwards. */
static void one_layer(struct translation *translation)
{
    const struct argument *input = argument_at(translation, 0), *weights = argument_at(translation, 2);
    double hidden = tensor_size(weights, 1);
    emit_network(translation,
                 (struct network){tensor_size(weights, 0) / hidden, 1, 1, tensor_size(input, 0),
                                  tensor_size(input, 0) * tensor_size(input, 1), tensor_size(input, 2), hidden, hidden},
                 translation->rule->variant);
}

/* A cell's products are cuBLAS's, which keeps to FP32. */
static void emit_cell(struct translation *translation, bool is_backward)
{
    const struct argument *input = argument_at(translation, 0);
    double hidden = tensor_size(argument_at(translation, 3), 1);
    emit_network(translation,
                 (struct network){translation->rule->variant, 1, 1, 1, tensor_size(input, -2), tensor_size(input, -1),
                                  hidden, hidden},
                 is_backward);
    for (size_t i = 0; i < translation->count; i++)
        translation->ops[i].allows_tf32 = false;
}

static void cell(struct translation *translation)
{
    emit_cell(translation, false);
}

static void cell_gradients(struct translation *translation)
{
    emit_cell(translation, true);
}

// clang-format off
#define LAYERS(own, signature, gates) {.name = (own), signature, layers, TAKES_INTEGERS, NULL, gates, layers_gradients, own "_backward"}

const struct rule recurrent_rules[] = {
    LAYERS("lstm", "TLL......|TTLL.....", LSTM_GATES),
    LAYERS("gru", "TTL......|TTTL.....", GRU_GATES),
    LAYERS("rnn_tanh", "TTL......|TTTL.....", PLAIN_GATES),
    LAYERS("rnn_relu", "TTL......|TTTL.....", PLAIN_GATES),
    {.name = "lstm_cell", "TLTTtt", cell, 0, NULL, LSTM_GATES, cell_gradients, "lstm_cell_backward"},
    {.name = "gru_cell", "TTTTtt", cell, 0, NULL, GRU_GATES, cell_gradients, "gru_cell_backward"},
    {.name = "_cudnn_rnn", "TL.tTt.........t", cudnn_layers, TAKES_INTEGERS, .variant = 6},
    {.name = "_cudnn_rnn_backward", "TL.TTtTttt.........tT.", cudnn_layers, TAKES_INTEGERS, .variant = 10},
    {.name = "mkldnn_rnn_layer", "TTTTTTT.........", one_layer, .variant = 0},
    {.name = "mkldnn_rnn_layer_backward", "TTTTTTTTTTttt.........t", one_layer, TAKES_INTEGERS, .variant = 1},
    {0},
};
// clang-format on
