/* Recurrent layers. */
#include "frontend/emulate/libraries/cudnn/api.h"
#include "frontend/emulate/libraries/cudnn/workspaces.h"

#include <string.h>

/* cudnnRNNBiasMode_t, cudnnMathType_t, cudnnRNNDataLayout_t and cudnnWgradMode_t */
enum {
    TWO_BIASES = 2,
    MATH_WITHOUT_TENSOR_CORES = 3,
    LAYOUT_PACKED = 1,
    LAYOUT_BATCH_FIRST = 2,
    GRADIENT_IS_ADDED = 0
};

/* The reserve starts with dropout's key. */
enum { RESERVE_HEADER_BYTES = 16 };

struct dropout {
    double probability;
    void *generator;
};

struct layers {
    struct network network;
    void *generator;
    int math;
};

struct sequences {
    enum element type;
    int layout;
    int64_t steps, batch, features, tokens;
    int32_t *lengths;
};

static enum status set_dropout(const struct dnn_handle *handle, struct dropout *dropout, float probability,
                               void *states, const uint64_t *seed)
{
    RETURN_IF_REFUSED(answer(dropout, ((struct dropout){probability, states})));
    return states && seed ? generator_seed(tensor_of(ELEMENT_INT64, states, 1), *seed, dnn_stream(handle)) : STATUS_OK;
}

DNN_DESCRIPTOR(Dropout, struct dropout)
DNN_CALL(cudnnDropoutGetStatesSize(struct dnn_handle *handle, size_t *bytes),
         answer(bytes, (size_t)dropout_state_bytes()))
DNN_CALL(cudnnSetDropoutDescriptor(struct dropout *dropout, struct dnn_handle *handle, float probability, void *states,
                                   size_t bytes, uint64_t seed),
         set_dropout(handle, dropout, probability, states, &seed))
DNN_CALL(cudnnRestoreDropoutDescriptor(struct dropout *dropout, struct dnn_handle *handle, float probability,
                                       void *states),
         set_dropout(handle, dropout, probability, states, NULL))

static enum status set_layers(struct layers *layers, struct layers given, bool is_like_pytorch)
{
    const struct network *network = &given.network;
    if (!is_like_pytorch)
        library_unsupported("a recurrent layer of cuDNN that skips its input's matrix or has fewer than two biases");
    if (network->cell > CELL_GRU || network->inputs < 1 || network->layers < 1 || network->outputs < 1 ||
        network->outputs > network->hidden || (network->outputs < network->hidden && network->cell != CELL_LSTM))
        return refuse(STATUS_INVALID_VALUE, "the cell or a size is not possible");
    return answer(layers, given);
}

DNN_DESCRIPTOR(RNN, struct layers)
DNN_CALL_WITHOUT_HANDLE(
    cudnnSetRNNDescriptor_v8(struct layers *layers, int algorithm, enum cell cell, int biases, int is_bidirectional,
                             int skips_input, int type, int sum_type, int math, int32_t inputs, int32_t hidden,
                             int32_t outputs, int32_t count, const struct dropout *dropout),
    set_layers(layers,
               (struct layers){{cell, element_of_dnn(type), inputs, hidden, count, is_bidirectional ? 2 : 1, outputs,
                                dropout ? dropout->probability : 0},
                               dropout ? dropout->generator : NULL,
                               math},
               biases == TWO_BIASES && !skips_input))

static enum status set_sequences(struct sequences *sequences, struct sequences given, const int32_t *lengths)
{
    if (!sequences || !lengths || given.steps < 1 || given.batch < 1 || given.features < 1)
        return refuse(STATUS_INVALID_VALUE, "a pointer is null, or a size is not positive");
    for (int64_t i = 0; i < given.batch; i++) {
        RETURN_IF_REFUSED(check_range("a sequence's length", lengths[i], 0, (int)given.steps));
        given.tokens += given.layout == LAYOUT_PACKED ? lengths[i] : given.steps;
    }
    size_t bytes = (size_t)given.batch * sizeof *lengths;
    given.lengths = memcpy(must_have(realloc(sequences->lengths, bytes)), lengths, bytes);
    *sequences = given;
    return STATUS_OK;
}

DNN_CALL_WITHOUT_HANDLE(cudnnCreateRNNDataDescriptor(struct sequences **sequences),
                        dnn_create(sequences, sizeof **sequences))
DNN_CALL_WITHOUT_HANDLE(cudnnDestroyRNNDataDescriptor(struct sequences *sequences),
                        (free(sequences ? sequences->lengths : NULL), free(sequences), STATUS_OK))
DNN_CALL_WITHOUT_HANDLE(cudnnSetRNNDataDescriptor(struct sequences *sequences, int type, int layout, int steps,
                                                  int batch, int features, const int32_t *lengths),
                        set_sequences(sequences,
                                      (struct sequences){element_of_dnn(type), layout, steps, batch, features, 0, NULL},
                                      lengths))

/* A part with no rows is one that the layer lacks. */
static void tell_part(const struct network *network, char *weights, int64_t place, int64_t rows, int64_t columns,
                      struct tensor *descriptor, void **address)
{
    if (descriptor)
        *descriptor = rows ? tensor_of(network->type, NULL, 1, rows, columns) : (struct tensor){.type = network->type};
    if (address)
        *address = rows ? as_pointer((uintptr_t)weights + (uint64_t)(place * element_bytes(network->type))) : NULL;
}

/* The parts of a pass are each gate's for the input, each gate's for the state, and then the projection. */
static enum status find_weights(const struct layers *layers, int pass, char *weights, int part, struct tensor *matrix,
                                void **matrix_address, struct tensor *bias, void **bias_address)
{
    if (!layers)
        return refuse_null();
    const struct network *network = &layers->network;
    int64_t gates = network_gates(network), hidden = network->hidden, first_row = part % gates * hidden;
    RETURN_IF_REFUSED(check_range("the layer", pass, 0, (int)(network->layers * network->directions - 1)));
    RETURN_IF_REFUSED(check_range("the part", part, 0, (int)(2 * gates - (network->cell != CELL_LSTM))));
    struct weight_places at = network_places(network, pass);
    if (part == 2 * gates)
        tell_part(network, weights, at.projection, network->outputs < hidden ? network->outputs : 0, hidden, matrix,
                  matrix_address);
    else if (part < gates)
        tell_part(network, weights, at.input_matrix + first_row * at.inputs, hidden, at.inputs, matrix, matrix_address);
    else
        tell_part(network, weights, at.state_matrix + first_row * network->outputs, hidden, network->outputs, matrix,
                  matrix_address);
    tell_part(network, weights, at.input_bias + part * hidden, part < 2 * gates ? hidden : 0, 1, bias, bias_address);
    return STATUS_OK;
}

static enum status tell_spaces(const struct layers *layers, bool is_training, const struct sequences *x,
                               size_t *workspace_bytes, size_t *reserve_bytes)
{
    if (!layers || !x)
        return refuse_null();
    const struct network *network = &layers->network;
    uint64_t needed_bytes =
        RESERVE_HEADER_BYTES + (uint64_t)(x->tokens * network_kept_count(network) * element_bytes(network->type));
    if (workspace_bytes)
        *workspace_bytes = (size_t)recurrent_workspace_bytes(network, x->steps, x->batch, is_training);
    if (reserve_bytes)
        *reserve_bytes =
            is_training ? max_u64(needed_bytes, (uint64_t)recurrent_reserve_bytes(network, x->steps, x->batch)) : 0;
    return STATUS_OK;
}

DNN_CALL(cudnnGetRNNWeightSpaceSize(struct dnn_handle *handle, const struct layers *layers, size_t *bytes),
         layers ? answer(bytes, (size_t)(network_weight_count(&layers->network) * element_bytes(layers->network.type)))
                : refuse_null())
DNN_CALL(cudnnGetRNNWeightParams(struct dnn_handle *handle, const struct layers *layers, int32_t pass, size_t bytes,
                                 void *weights, int32_t part, struct tensor *matrix, void **matrix_address,
                                 struct tensor *bias, void **bias_address),
         find_weights(layers, pass, weights, part, matrix, matrix_address, bias, bias_address))
DNN_CALL(cudnnGetRNNTempSpaceSizes(struct dnn_handle *handle, const struct layers *layers, int is_training,
                                   const struct sequences *x, size_t *workspace_bytes, size_t *reserve_bytes),
         tell_spaces(layers, is_training, x, workspace_bytes, reserve_bytes))

/* What the three calls pass: see struct recurrence. */
struct arguments {
    enum recurring kind;
    const struct sequences *xs;
    const void *x, *y, *weights, *reserve;
    const void *first_h, *first_c, *final_h, *final_c, *first_h_gradient, *first_c_gradient, *y_gradient;
};

static struct tensor sequence_tensor(const struct sequences *sequences, const void *data, int64_t features)
{
    if (sequences->layout == LAYOUT_PACKED)
        return tensor_of(sequences->type, data, sequences->tokens, features);
    if (sequences->layout == LAYOUT_BATCH_FIRST)
        return tensor_swapped(tensor_of(sequences->type, data, sequences->batch, sequences->steps, features), 0, 1);
    return tensor_of(sequences->type, data, sequences->steps, sequences->batch, features);
}

static void add_tensors(const struct layers *layers, const struct arguments *given, struct recurrence *recurrence)
{
    const struct network *network = &layers->network;
    int64_t passes = network->layers * network->directions;
    struct tensor h = tensor_of(network->type, NULL, passes, given->xs->batch, network->outputs);
    struct tensor cell = tensor_of(network->type, NULL, passes, given->xs->batch, network->hidden);
    const struct tensor *c = network->cell == CELL_LSTM ? &cell : NULL;
    recurrence->x = sequence_tensor(given->xs, given->x, network->inputs);
    recurrence->y = sequence_tensor(given->xs, given->y, network->directions * network->outputs);
    recurrence->y_gradient = dnn_tensor(&recurrence->y, given->y_gradient);
    recurrence->first_h = dnn_tensor(&h, given->first_h);
    recurrence->first_c = dnn_tensor(c, given->first_c);
    recurrence->final_h = dnn_tensor(&h, given->final_h);
    recurrence->final_c = dnn_tensor(c, given->final_c);
    recurrence->first_h_gradient = dnn_tensor(&h, given->first_h_gradient);
    recurrence->first_c_gradient = dnn_tensor(c, given->first_c_gradient);
    recurrence->weights = tensor_of(network->type, given->weights, network_weight_count(network));
    if (given->reserve)
        recurrence->kept = tensor_of(network->type, (const char *)given->reserve + RESERVE_HEADER_BYTES,
                                     given->xs->tokens * network_kept_count(network));
    if (recurrence->network.dropout > 0)
        recurrence->kept_key = tensor_of(ELEMENT_INT64, given->reserve, 1);
    if (recurrence->network.dropout > 0 && given->kind == RECUR_FORWARD)
        recurrence->generator = tensor_of(ELEMENT_INT64, layers->generator, 1);
}

static enum status recur(const struct dnn_handle *handle, const struct layers *layers, struct arguments given)
{
    const struct sequences *xs = given.xs;
    if (!layers || !xs || !xs->lengths || xs->features != layers->network.inputs ||
        (given.kind != RECUR_FORWARD && !given.reserve) || (given.kind == RECUR_DATA_GRADIENT && !given.y_gradient))
        return refuse(STATUS_INVALID_VALUE, "a descriptor or the reserve is missing, or x does not fit the layers");
    size_t length_bytes = (size_t)xs->batch * sizeof *xs->lengths;
    struct recurrence *recurrence = must_have(calloc(1, sizeof *recurrence + length_bytes));
    recurrence->kind = given.kind;
    recurrence->network = layers->network;
    recurrence->steps = xs->steps;
    recurrence->batch = xs->batch;
    recurrence->is_packed = xs->layout == LAYOUT_PACKED;
    memcpy(recurrence->lengths, xs->lengths, length_bytes);
    if (!given.reserve)
        recurrence->network.dropout = 0;
    if (xs->type == ELEMENT_FP32 && layers->math != MATH_WITHOUT_TENSOR_CORES && call_may_use_tf32())
        recurrence->math = "tf32";
    add_tensors(layers, &given, recurrence);
    enum status status = recurrence_submit(recurrence, dnn_stream(handle));
    free(recurrence);
    return status;
}

DNN_CALL(cudnnRNNForward(struct dnn_handle *handle, const struct layers *layers, int is_training,
                         const int32_t *lengths, const struct sequences *xs, const void *x, const struct sequences *ys,
                         void *y, const void *hs, const void *hx, void *hy, const void *cs, const void *cx, void *cy,
                         size_t weight_bytes, const void *weights, size_t workspace_bytes, void *workspace,
                         size_t reserve_bytes, void *reserve),
         recur(handle, layers,
               (struct arguments){RECUR_FORWARD, xs, x, y, weights, is_training ? reserve : NULL, hx, cx, hy,
                                  .final_c = cy}))
DNN_CALL(cudnnRNNBackwardData_v8(struct dnn_handle *handle, const struct layers *layers, const int32_t *lengths,
                                 const struct sequences *ys, const void *y, const void *dy, const struct sequences *xs,
                                 void *dx, const void *hs, const void *hx, const void *dhy, void *dhx, const void *cs,
                                 const void *cx, const void *dcy, void *dcx, size_t weight_bytes, const void *weights,
                                 size_t workspace_bytes, void *workspace, size_t reserve_bytes, void *reserve),
         recur(handle, layers,
               (struct arguments){RECUR_DATA_GRADIENT, xs, dx, y, weights, reserve, hx, cx, dhy, dcy, dhx, dcx, dy}))
DNN_CALL(cudnnRNNBackwardWeights_v8(struct dnn_handle *handle, const struct layers *layers, int mode,
                                    const int32_t *lengths, const struct sequences *xs, const void *x, const void *hs,
                                    const void *hx, const struct sequences *ys, const void *y, size_t weight_bytes,
                                    void *dweights, size_t workspace_bytes, void *workspace, size_t reserve_bytes,
                                    void *reserve),
         mode == GRADIENT_IS_ADDED
             ? recur(handle, layers,
                     (struct arguments){RECUR_WEIGHT_GRADIENT, xs, x, y, dweights, reserve, .first_h = hx})
             : refuse(STATUS_NOT_SUPPORTED, "it can only add to the weights' gradient"))
