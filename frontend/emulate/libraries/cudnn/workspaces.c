#include "frontend/emulate/libraries/cudnn/workspaces.h"

/* Tensor cores take a pixel's channels in pieces of this size. */
enum { CHANNEL_PIECE_BYTES = 16 };

static int64_t padded_bytes(const struct tensor *tensor)
{
    int64_t channels = tensor->sizes[1];
    return tensor_count(tensor) / channels *
           (int64_t)round_up((uint64_t)(channels * element_bytes(tensor->type)), CHANNEL_PIECE_BYTES);
}

int64_t convolution_workspace_bytes(const struct convolution *convolution, bool uses_tensor_cores)
{
    const struct tensor *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    if (!uses_tensor_cores || x->strides[1] == 1)
        return 0;
    return padded_bytes(x) + padded_bytes(w) + padded_bytes(y);
}

int64_t attention_workspace_bytes(const struct attention *attention)
{
    return attention->q.sizes[2] > 1 ? 256 : 0;
}

int64_t recurrent_workspace_bytes(const struct network *network, int64_t steps, int64_t batch, bool is_training)
{
    return (16 << 20) + (1 + !is_training) * recurrent_reserve_bytes(network, steps, batch);
}

int64_t recurrent_reserve_bytes(const struct network *network, int64_t steps, int64_t batch)
{
    return steps * batch * network_kept_count(network) * element_bytes(network->type);
}

int64_t dropout_state_bytes(void)
{
    return 1024;
}
