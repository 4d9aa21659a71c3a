/* Recurrent layers, as cuDNN runs them: one product for a layer's inputs at all steps, and then at each step one for
 * the state and one kernel for the gates. The data's gradient has the same kernels with each product turned round, and
 * the weights' gradient has one product over all steps for each matrix. */
#include "common/text.h"
#include "model/calls/parts.h"

#include <math.h>
#include <string.h>

enum recurrent_pass { PASS_FORWARD, PASS_DGRAD, PASS_WGRAD };

struct network {
    enum recurrent_pass pass;
    enum data_type math, stored;
    double layers, directions, steps;
    double tokens; /* of all the batch at all steps */
    double input_width, hidden_width, gate_width;
    double state_width; /* less than the hidden width if an LSTM projects its state */
};

/* For a matrix that turns `from` values of a token into `to`. */
static struct op product_of(const struct network *network, double tokens, double from, double to)
{
    struct op op = {.kind = OP_GEMM, .dtype = network->math};
    op.m = network->pass == PASS_WGRAD ? to : tokens;
    op.n = network->pass == PASS_FORWARD ? to : from;
    op.k = network->pass == PASS_FORWARD ? from : network->pass == PASS_DGRAD ? to : tokens;
    op.a_is_transposed = network->pass == PASS_WGRAD;
    op.b_is_transposed = network->pass == PASS_FORWARD;
    return op;
}

static void add_input_products(struct call_reading reading, const struct network *network)
{
    struct call_part part = {product_of(network, network->tokens, network->input_width, network->gate_width),
                             network->directions, .inputs = tensors_named(reading.call, "x dy"),
                             .weights = tensors_named(reading.call, "w")};
    add_part(reading, part);
    part.op = product_of(network, network->tokens, network->directions * network->state_width, network->gate_width);
    part.repeats = (network->layers - 1) * network->directions;
    part.inputs = 0;
    if (network->layers > 1)
        add_part(reading, part);
}

/* Every step gets the mean number of sequences. */
static void add_steps(struct call_reading reading, const struct network *network)
{
    double steps = network->pass == PASS_WGRAD ? 1 : network->steps, tokens = ceil(network->tokens / steps);
    double repeats = network->layers * network->directions * steps;
    add_part(reading, (struct call_part){product_of(network, tokens, network->state_width, network->gate_width),
                                         .repeats = repeats});
    if (network->state_width < network->hidden_width)
        add_part(reading, (struct call_part){product_of(network, tokens, network->hidden_width, network->state_width),
                                             .repeats = repeats});
    struct op gates = {.kind = OP_ELEMENTWISE, .dtype = network->stored, .cols = tokens * network->gate_width};
    gates.function = function_named("sigmoid");
    gates.written_bytes = gates.cols * type_bytes(network->stored);
    gates.read_bytes = 2 * gates.written_bytes;
    struct op bias_sums = {
        .kind = OP_REDUCE, .dtype = network->stored, .rows = network->gate_width, .cols = tokens, .outer = 1};
    add_part(reading, (struct call_part){network->pass == PASS_WGRAD ? bias_sums : gates, .repeats = repeats});
}

void read_recurrent(struct call_reading reading)
{
    const struct library_call *call = reading.call;
    const char *cell = call_text(call, "cell");
    const struct call_tensor *x = needed_tensor(reading, call_tensor_of(call, "x") ? "x" : "dx", 3, 3);
    struct network network = {.pass = !strcmp(call->op, "rnn")         ? PASS_FORWARD
                                      : !strcmp(call->op, "rnn_dgrad") ? PASS_DGRAD
                                                                       : PASS_WGRAD,
                              .math = math_type(call, x),
                              .stored = stored_type(x),
                              .layers = whole_setting(reading, "layers", 1),
                              .directions = whole_setting(reading, "directions", 1),
                              .steps = (double)x->sizes[0],
                              .tokens = whole_setting(reading, "tokens", 0),
                              .input_width = (double)x->sizes[2],
                              .hidden_width = whole_setting(reading, "hidden", 1),
                              .state_width = whole_setting(reading, "projection", 0)};
    network.tokens = network.tokens ? network.tokens : network.steps * (double)x->sizes[1];
    network.state_width = network.state_width ? network.state_width : network.hidden_width;
    network.gate_width = network.hidden_width * (!strcmp(cell, "lstm") ? 4 : !strcmp(cell, "gru") ? 3 : 1);
    add_input_products(reading, &network);
    add_steps(reading, &network);
    text_append(reading.parts->text.text, sizeof reading.parts->text.text,
                "%s cell=%.20s steps=%.0f tokens=%.0f inputs=%.0f hidden=%.0f layers=%.0f directions=%.0f dtype=%s",
                call->op, cell, network.steps, network.tokens, network.input_width, network.hidden_width,
                network.layers, network.directions, type_names[network.math]);
}
