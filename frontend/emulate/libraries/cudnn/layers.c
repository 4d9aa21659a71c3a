/* Batch normalization, the CTC loss and the spatial transformer. */
#include "frontend/emulate/libraries/cudnn/api.h"
#include "frontend/emulate/libraries/operators/batchnorm.h"
#include "frontend/emulate/libraries/operators/ctc.h"
#include "frontend/emulate/libraries/operators/sampler.h"

#include <string.h>

typedef const struct tensor *described;

static bool have_same_sizes(const struct tensor *one, const struct tensor *other)
{
    return one->type && other->type && memcmp(one->sizes, other->sizes, sizeof one->sizes) == 0;
}

static struct tensor per_channel(described parameters, const void *data)
{
    return parameters && data ? tensor_of(parameters->type, data, parameters->sizes[1]) : (struct tensor){0};
}

static struct blend blend_of(const void *alpha, const void *beta, described x)
{
    return x && alpha && beta ? (struct blend){dnn_scalar(alpha, x->type), dnn_scalar(beta, x->type)}
                              : (struct blend){1, 0};
}

/* `fusion` is a cudnnBatchNormOps_t. */
static enum status normalize(const struct dnn_handle *handle, int fusion, described parameters, struct batchnorm norm)
{
    if (!parameters || !have_same_sizes(&norm.x, &norm.result) || norm.x.sizes[1] != parameters->sizes[1] ||
        (norm.kind == NORMALIZE_BACKWARD && !have_same_sizes(&norm.x, &norm.y_gradient)))
        return refuse(STATUS_INVALID_VALUE, "a tensor is missing, or the sizes do not fit together");
    if (fusion || tensor_count(parameters) != parameters->sizes[1])
        library_unsupported("cuDNN's batch normalization with an activation, or for each position");
    return batchnorm_submit(&norm, dnn_stream(handle));
}

DNN_CALL(cudnnBatchNormalizationForwardTrainingEx(struct dnn_handle *handle, int mode, int fusion, const void *alpha,
                                                  const void *beta, described xs, const void *x, described zs,
                                                  const void *z, described ys, void *y, described parameters,
                                                  const void *scale, const void *bias, double momentum,
                                                  void *running_mean, void *running_variance, double epsilon,
                                                  void *saved_mean, void *saved_inverse_deviation),
         normalize(handle, fusion, parameters,
                   (struct batchnorm){.kind = NORMALIZE_TRAINING,
                                      .x = dnn_tensor(xs, x),
                                      .result = dnn_tensor(ys, y),
                                      .scale = per_channel(parameters, scale),
                                      .bias = per_channel(parameters, bias),
                                      .running_mean = per_channel(parameters, running_mean),
                                      .running_variance = per_channel(parameters, running_variance),
                                      .saved_mean = per_channel(parameters, saved_mean),
                                      .saved_inverse_deviation = per_channel(parameters, saved_inverse_deviation),
                                      .epsilon = epsilon,
                                      .momentum = momentum,
                                      .blend = blend_of(alpha, beta, xs)}))

DNN_CALL(cudnnBatchNormalizationForwardInference(struct dnn_handle *handle, int mode, const void *alpha,
                                                 const void *beta, described xs, const void *x, described ys, void *y,
                                                 described parameters, const void *scale, const void *bias,
                                                 const void *mean, const void *variance, double epsilon),
         normalize(handle, 0, parameters,
                   (struct batchnorm){.kind = NORMALIZE_INFERENCE,
                                      .x = dnn_tensor(xs, x),
                                      .result = dnn_tensor(ys, y),
                                      .scale = per_channel(parameters, scale),
                                      .bias = per_channel(parameters, bias),
                                      .running_mean = per_channel(parameters, mean),
                                      .running_variance = per_channel(parameters, variance),
                                      .epsilon = epsilon,
                                      .blend = blend_of(alpha, beta, xs)}))

DNN_CALL(cudnnBatchNormalizationBackwardEx(struct dnn_handle *handle, int mode, int fusion, const void *alpha,
                                           const void *beta, const void *parameter_alpha, const void *parameter_beta,
                                           described xs, const void *x, described ys, const void *y, described dys,
                                           const void *dy, described dzs, void *dz, described dxs, void *dx,
                                           described parameters, const void *scale, const void *bias, void *dscale,
                                           void *dbias, double epsilon, const void *saved_mean,
                                           const void *saved_inverse_deviation),
         normalize(handle, fusion, parameters,
                   (struct batchnorm){.kind = NORMALIZE_BACKWARD,
                                      .x = dnn_tensor(xs, x),
                                      .y_gradient = dnn_tensor(dys, dy),
                                      .result = dnn_tensor(dxs, dx),
                                      .scale = per_channel(parameters, scale),
                                      .scale_gradient = per_channel(parameters, dscale),
                                      .bias_gradient = per_channel(parameters, dbias),
                                      .saved_mean = per_channel(parameters, saved_mean),
                                      .saved_inverse_deviation = per_channel(parameters, saved_inverse_deviation),
                                      .epsilon = epsilon,
                                      .blend = blend_of(alpha, beta, xs),
                                      .parameter_blend = blend_of(parameter_alpha, parameter_beta, xs)}))

DNN_CALL(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(struct dnn_handle *handle, int mode, int fusion,
                                                                  described xs, described zs, described ys,
                                                                  described parameters, const void *activation,
                                                                  size_t *bytes),
         answer(bytes, 0))
DNN_CALL(cudnnGetBatchNormalizationBackwardExWorkspaceSize(struct dnn_handle *handle, int mode, int fusion,
                                                           described xs, described ys, described dys, described dzs,
                                                           described dxs, described parameters, const void *activation,
                                                           size_t *bytes),
         answer(bytes, 0))
DNN_CALL(cudnnGetBatchNormalizationTrainingExReserveSpaceSize(struct dnn_handle *handle, int mode, int fusion,
                                                              const void *activation, described xs, size_t *bytes),
         answer(bytes, 0))

/* `normalization` is a cudnnLossNormalizationMode_t. PyTorch always asks for softmax. */
static enum status check_ctc_settings(int normalization)
{
    if (!normalization)
        library_unsupported("cuDNN's CTC loss without softmax");
    return STATUS_OK;
}

DNN_DESCRIPTOR(CTCLoss, char)
DNN_CALL_WITHOUT_HANDLE(cudnnSetCTCLossDescriptorEx(void *settings, int type, int normalization),
                        check_ctc_settings(normalization))
DNN_CALL_WITHOUT_HANDLE(cudnnSetCTCLossDescriptor_v9(void *settings, int type, int normalization),
                        check_ctc_settings(normalization))

struct ctc_lists {
    const int32_t *labels, *label_counts, *step_counts;
    bool are_on_host;
};

static enum status ctc_loss(const struct dnn_handle *handle, struct tensor scores, struct ctc_lists lists, void *losses,
                            struct tensor gradients)
{
    if (scores.rank != 3 || !lists.label_counts || !lists.step_counts ||
        (gradients.type && !have_same_sizes(&scores, &gradients)))
        return refuse(STATUS_INVALID_VALUE, "a tensor is missing, or the sizes do not fit together");
    size_t batch = (size_t)scores.sizes[1], label_count = 0;
    for (size_t i = 0; lists.are_on_host && i < batch; i++) {
        RETURN_IF_REFUSED(check_range("a number of labels", lists.label_counts[i], 0, INT_MAX));
        label_count += (size_t)lists.label_counts[i];
    }
    struct ctc *ctc = must_have(calloc(1, sizeof *ctc + (2 * batch + label_count) * sizeof(int32_t)));
    ctc->scores = scores;
    ctc->gradients = gradients;
    ctc->losses = tensor_of(scores.type, losses, scores.sizes[1]);
    if (lists.are_on_host) {
        ctc->copied_count = (int64_t)(2 * batch + label_count);
        memcpy(ctc->copied, lists.step_counts, batch * sizeof(int32_t));
        memcpy(ctc->copied + batch, lists.label_counts, batch * sizeof(int32_t));
        for (size_t i = 0; i < label_count; i++)
            ctc->copied[2 * batch + i] = lists.labels[i];
    } else {
        ctc->step_counts = tensor_of(ELEMENT_INT32, lists.step_counts, scores.sizes[1]);
        ctc->label_counts = tensor_of(ELEMENT_INT32, lists.label_counts, scores.sizes[1]);
        ctc->labels_address = (uintptr_t)lists.labels;
    }
    enum status status = ctc_submit(ctc, dnn_stream(handle));
    free(ctc);
    return status;
}

DNN_CALL(cudnnCTCLoss(struct dnn_handle *handle, described xs, const void *x, const int32_t *labels,
                      const int32_t *label_counts, const int32_t *step_counts, void *losses, described dxs, void *dx),
         ctc_loss(handle, dnn_tensor(xs, x), (struct ctc_lists){labels, label_counts, step_counts, true}, losses,
                  dnn_tensor(dxs, dx)))
DNN_CALL(cudnnCTCLoss_v8(struct dnn_handle *handle, int algorithm, const void *settings, described xs, const void *x,
                         const int32_t *labels, const int32_t *label_counts, const int32_t *step_counts, void *losses,
                         described dxs, void *dx),
         ctc_loss(handle, dnn_tensor(xs, x), (struct ctc_lists){labels, label_counts, step_counts, false}, losses,
                  dnn_tensor(dxs, dx)))
DNN_CALL(cudnnGetCTCLossWorkspaceSize(struct dnn_handle *handle, described xs, described dxs, const int32_t *labels,
                                      const int32_t *label_counts, const int32_t *step_counts, int algorithm,
                                      const void *settings, size_t *bytes),
         answer(bytes, 0))
DNN_CALL(cudnnGetCTCLossWorkspaceSize_v8(struct dnn_handle *handle, int algorithm, const void *settings, described xs,
                                         described dxs, size_t *bytes),
         answer(bytes, 0))

/* A spatial transformer's descriptor is that of its grid. `sizes` are those of the image that it makes. */
static enum status set_transformer(struct tensor *grid, int type, int rank, const int *sizes)
{
    RETURN_IF_REFUSED(grid && sizes ? check_range("the number of dimensions", rank, 4, 4) : refuse_null());
    *grid = tensor_of(element_of_dnn(type), NULL, sizes[0], sizes[2], sizes[3], 2);
    return STATUS_OK;
}

static enum status sample(const struct dnn_handle *handle, struct sampler sampler, struct blend blend,
                          struct blend grid_blend)
{
    const int64_t *x = sampler.x.sizes, *y = sampler.y.sizes, *grid = sampler.grid.sizes;
    if (sampler.x.rank != 4 || sampler.y.rank != 4 || x[0] != y[0] || x[1] != y[1] || grid[0] != y[0] ||
        grid[1] != y[2] || grid[2] != y[3] ||
        (sampler.x_gradient.type && !have_same_sizes(&sampler.x, &sampler.x_gradient)))
        return refuse(STATUS_INVALID_VALUE, "a tensor is missing, or the sizes do not fit together");
    if (blend.alpha != 1 || blend.beta != 0 || grid_blend.alpha != 1 || grid_blend.beta != 0)
        library_unsupported("cuDNN's sampler with an alpha or a beta");
    return sampler_submit(&sampler, dnn_stream(handle));
}

static enum status map_grid(const struct dnn_handle *handle, struct tensor grid, const void *maps, bool is_backward)
{
    struct affine_grid affine = {.maps = tensor_of(grid.type, maps, grid.sizes[0], 2, 3), grid, is_backward};
    return grid.type ? affine_grid_submit(&affine, dnn_stream(handle)) : refuse_null();
}

DNN_DESCRIPTOR(SpatialTransformer, struct tensor)
DNN_CALL_WITHOUT_HANDLE(cudnnSetSpatialTransformerNdDescriptor(struct tensor *grids, int sampler, int type, int rank,
                                                               const int *sizes),
                        set_transformer(grids, type, rank, sizes))
DNN_CALL(cudnnSpatialTfGridGeneratorForward(struct dnn_handle *handle, described grids, const void *maps, void *grid),
         map_grid(handle, dnn_tensor(grids, grid), maps, false))
DNN_CALL(cudnnSpatialTfGridGeneratorBackward(struct dnn_handle *handle, described grids, const void *dgrid,
                                             void *dmaps),
         map_grid(handle, dnn_tensor(grids, dgrid), dmaps, true))
DNN_CALL(cudnnSpatialTfSamplerForward(struct dnn_handle *handle, described grids, const void *alpha, described xs,
                                      const void *x, const void *grid, const void *beta, described ys, void *y),
         sample(handle,
                (struct sampler){.x = dnn_tensor(xs, x), .y = dnn_tensor(ys, y), .grid = dnn_tensor(grids, grid)},
                blend_of(alpha, beta, xs), (struct blend){1, 0}))
DNN_CALL(cudnnSpatialTfSamplerBackward(struct dnn_handle *handle, described grids, const void *alpha, described xs,
                                       const void *x, const void *beta, described dxs, void *dx, const void *grid_alpha,
                                       described dys, const void *dy, const void *grid, const void *grid_beta,
                                       void *dgrid),
         sample(handle,
                (struct sampler){.x = dnn_tensor(xs, x),
                                 .y = dnn_tensor(dys, dy),
                                 .grid = dnn_tensor(grids, grid),
                                 .x_gradient = dnn_tensor(dxs, dx),
                                 .grid_gradient = dnn_tensor(grids, dgrid)},
                blend_of(alpha, beta, xs), blend_of(grid_alpha, grid_beta, xs)))
