/* These rules follow what cuDNN 9.19 asked for on an H200, and stand for every card. docs/libraries.md has their error.
 */
#include "frontend/emulate/libraries/cudnn/workspaces.h"

/* Tensor cores take a pixel's channels, or a channel's pixels, in pieces of this size. */
enum { PIECE_BYTES = 16 };
enum { ATTENTION_BYTES = 256, RESERVE_SPARE_BYTES = 256, DROPOUT_STATE_BYTES_PER_SM = 48 << 10 };
enum { PASS_BYTES = 8 << 20 }; /* of a recurrent layer in one direction */

static int64_t bytes_of(const struct tensor *tensor)
{
    return tensor_count(tensor) * element_bytes(tensor->type);
}

/* With its channels padded to whole pieces. */
static int64_t padded_bytes(const struct tensor *tensor)
{
    int64_t channels = tensor->sizes[1];
    return tensor_count(tensor) / channels *
           (int64_t)round_up((uint64_t)(channels * element_bytes(tensor->type)), PIECE_BYTES);
}

static bool has_unit_strides(const struct convolution *convolution)
{
    bool has_them = true;
    for (int i = 0; i < convolution->x.rank - 2; i++)
        has_them &= convolution->stride[i] == 1;
    return has_them;
}

/* Most of a workspace holds copies of the tensors in another layout: tensor cores need the channels last, and the other
 * kernels need them first. */
int64_t convolution_workspace_bytes(const struct convolution *convolution, bool uses_tensor_cores)
{
    const struct tensor *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    int64_t taps = tensor_count(w) / (w->sizes[0] * w->sizes[1]), plain_bytes = bytes_of(x) + bytes_of(w) + bytes_of(y);
    bool is_last = x->strides[1] == 1, is_grouped = w->sizes[1] < x->sizes[1], has_few_channels = x->sizes[1] <= 4;
    bool is_of_weights = convolution->kind == CONVOLVE_INTO_W, is_unstrided = has_unit_strides(convolution);
    if (is_grouped && w->sizes[1] == 1)
        return 0;
    if (!uses_tensor_cores) {
        /* Winograd's method turns tiles of 4 x 4 into tiles of 6 x 6, and keeps the sums apart too. */
        if (is_of_weights && taps == 9 && is_unstrided && !has_few_channels)
            return plain_bytes * 7 / 2;
        return is_last && !is_of_weights && (!has_few_channels || convolution->kind == CONVOLVE_INTO_X) ? plain_bytes
                                                                                                        : 0;
    }
    if (is_last)
        return is_grouped ? plain_bytes : padded_bytes(x) > bytes_of(x) ? padded_bytes(x) : 0;
    /* With one tap it is a product of matrices, if their rows are aligned. */
    if (taps == 1 && is_unstrided && x->strides[1] % 2 == 0 && !(is_of_weights && x->sizes[1] > y->sizes[1]))
        return 0;
    if (has_few_channels && convolution->kind == CONVOLVE_INTO_Y && taps != 49)
        return 0;
    return padded_bytes(x) + (taps > 1 ? padded_bytes(w) : 0) + padded_bytes(y);
}

/* The gradient of a shared head is first found for each head of q. The program's own front end adds the other buffers.
 */
int64_t attention_workspace_bytes(const struct attention *attention)
{
    const struct tensor *shared[] = {&attention->k_gradient, &attention->v_gradient};
    int64_t bytes = ATTENTION_BYTES, heads = attention->q.sizes[1];
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (shared[i]->type && shared[i]->sizes[1] < heads)
            bytes += bytes_of(shared[i]) * (heads / shared[i]->sizes[1]);
    return bytes;
}

/* It holds a copy of the weights, and one layer's gates and outputs. The numbers of further outputs are fitted. */
int64_t recurrent_workspace_bytes(const struct network *network, int64_t steps, int64_t batch, bool is_training)
{
    int64_t directions = network->directions, passes = network->layers * directions,
            width = directions * network->hidden;
    double outputs = (directions == 1 ? 1.5 : 3.25) + (is_training && network->cell < CELL_LSTM ? 1.5 : 0);
    int64_t excess_inputs = network->inputs > width ? network->inputs - width : 0;
    double token_elements = ((double)network_gates(network) + outputs) * (double)width +
                            (double)((is_training ? 4 : 2) * directions * excess_inputs);
    int64_t elements = network_weight_count(network) + (int64_t)(token_elements * (double)(steps * batch)) +
                       6 * passes * batch * network->hidden;
    return passes * PASS_BYTES + elements * element_bytes(network->type);
}

/* Each pass keeps its gates and cells, and each layer but the last its outputs, with bits for dropout's mask. */
int64_t recurrent_reserve_bytes(const struct network *network, int64_t steps, int64_t batch)
{
    int64_t kept = network->cell == CELL_GRU ? 6 : network->cell == CELL_LSTM ? 5 : 1;
    int64_t layer_elements = steps * batch * network->directions * network->hidden, inner_layers = network->layers - 1;
    return layer_elements * (network->layers * kept + inner_layers) * element_bytes(network->type) +
           (network->dropout > 0 ? inner_layers * network->directions * layer_elements / 8 : 0) + RESERVE_SPARE_BYTES;
}

int64_t dropout_state_bytes(void)
{
    return (int64_t)core.settings.arch.sm.count * DROPOUT_STATE_BYTES_PER_SM;
}
