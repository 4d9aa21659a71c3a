#include "frontend/emulate/libraries/cudnn/graph.h"

/* cudnnBackendAttributeName_t */
enum { POINTWISE_MODE = 0, POINTWISE_SETTINGS = 750, GRAPH_OPERATIONS = 801, PACK_IDS = 1000, PACK_ADDRESSES };
enum { TENSOR_TYPE = 901, TENSOR_SIZES, TENSOR_STRIDES, TENSOR_ID = 906, TENSOR_IS_VIRTUAL, TENSOR_IS_BY_VALUE };
enum { TENSOR_CONSTANT = 910, TENSOR_RAGGED_OFFSETS = 913 };

void graph_unsupported(void)
{
    core_stop("the program gives cuDNN a graph that is not emulated, such as attention over sequences of different "
              "lengths; in PyTorch, choose another kernel with torch.backends.cuda.enable_cudnn_sdp(False)");
}

const struct descriptor *operation_at(const struct dnn_graph *graph, int64_t index)
{
    return child_at(graph->operations, GRAPH_OPERATIONS, index);
}

const struct descriptor *operation_with(const struct dnn_graph *graph, int name, const struct descriptor *tensor)
{
    const struct descriptor *operation;
    for (int64_t i = 0; (operation = operation_at(graph, i)); i++)
        if (tensors_are_same(child_of(operation, name), tensor))
            break;
    return operation;
}

const struct descriptor *pointwise_settings(const struct descriptor *operation)
{
    return child_of(operation, POINTWISE_SETTINGS);
}

enum pointwise pointwise_of(const struct descriptor *operation)
{
    const struct descriptor *settings = pointwise_settings(operation);
    return settings ? (enum pointwise)integer_of(settings, POINTWISE_MODE) : NOT_POINTWISE;
}

bool tensors_are_same(const struct descriptor *one, const struct descriptor *other)
{
    return one && other && integer_of(one, TENSOR_ID) == integer_of(other, TENSOR_ID);
}

bool tensor_is_stored(const struct descriptor *tensor)
{
    return tensor && !integer_of(tensor, TENSOR_IS_VIRTUAL) && !integer_of(tensor, TENSOR_IS_BY_VALUE);
}

struct tensor graph_tensor(const struct dnn_graph *graph, const struct descriptor *tensor)
{
    if (!tensor)
        return (struct tensor){0};
    struct tensor made = {element_of_dnn(integer_of(tensor, TENSOR_TYPE)),
                          integer_of(tensor, TENSOR_IS_BY_VALUE) ? PLACE_HOST : PLACE_DEVICE,
                          .rank = attribute_of(tensor, TENSOR_SIZES).count};
    if (made.rank > MAX_RANK || child_of(tensor, TENSOR_RAGGED_OFFSETS))
        graph_unsupported();
    for (int i = 0; i < made.rank; i++) {
        made.sizes[i] = integer_at(tensor, TENSOR_SIZES, i);
        made.strides[i] = integer_at(tensor, TENSOR_STRIDES, i);
    }
    made.address = (uintptr_t)attribute_of(tensor, TENSOR_CONSTANT).values;
    for (int64_t i = 0; i < attribute_of(graph->pack, PACK_IDS).count; i++)
        if (integer_at(graph->pack, PACK_IDS, i) == integer_of(tensor, TENSOR_ID))
            made.address = (uint64_t)integer_at(graph->pack, PACK_ADDRESSES, i);
    return made;
}
