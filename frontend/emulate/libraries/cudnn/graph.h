/* Reads a graph of cuDNN's operations as one operator. A graph that is none of them stops the program. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUDNN_GRAPH_H
#define FRONTEND_EMULATE_LIBRARIES_CUDNN_GRAPH_H

#include "frontend/emulate/libraries/cudnn/descriptors.h"
#include "frontend/emulate/libraries/operators/attention.h"
#include "frontend/emulate/libraries/operators/convolution.h"

/* cudnnBackendAttributeName_t, for the operations that both operators have. */
enum { POINTWISE_X = 751, POINTWISE_B, POINTWISE_Y, POINTWISE_X_SCALE, POINTWISE_B_SCALE, POINTWISE_CONDITION = 758 };

/* cudnnPointwiseMode_t */
enum pointwise {
    NOT_POINTWISE = -1,
    POINTWISE_ADD = 0,
    POINTWISE_MULTIPLY = 1,
    POINTWISE_SUBTRACT = 9,
    POINTWISE_EXP = 13,
    POINTWISE_IDENTITY = 21,
    POINTWISE_RELU = 100,
    POINTWISE_AT_LEAST = 303,
    POINTWISE_INDEX = 501,
    POINTWISE_SELECT = 601,
};

struct dnn_graph {
    const struct descriptor *operations;
    const struct descriptor *pack; /* NULL while the program only plans; tensors then have no addresses */
};

_Noreturn void graph_unsupported(void);

/* NULL after the last. */
const struct descriptor *operation_at(const struct dnn_graph *graph, int64_t index);

/* The first operation that has this tensor as its attribute `name`, or NULL. */
const struct descriptor *operation_with(const struct dnn_graph *graph, int name, const struct descriptor *tensor);

/* These take NULL too. The second gives the settings of a pointwise operation. */
enum pointwise pointwise_of(const struct descriptor *operation);
const struct descriptor *pointwise_settings(const struct descriptor *operation);
bool tensors_are_same(const struct descriptor *one, const struct descriptor *other);

/* Whether it lies in the device's memory, and is not passed between operations or by value. */
bool tensor_is_stored(const struct descriptor *tensor);

/* Absent for a null descriptor. One that is passed by value is on the host. */
struct tensor graph_tensor(const struct dnn_graph *graph, const struct descriptor *tensor);

/* False for a graph that has no convolution. */
bool graph_read_convolution(const struct dnn_graph *graph, struct convolution *convolution);
enum status graph_check_convolution(const struct convolution *convolution);
void graph_read_attention(const struct dnn_graph *graph, struct attention *attention);

#endif
