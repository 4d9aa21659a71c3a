/* cuBLASLt's product, and the questions that a program asks before it. */
#include "frontend/emulate/libraries/cublas/descriptors.h"
#include "frontend/emulate/libraries/operators/vectors.h"

#include <string.h>

enum { SCALE_BLOCK = 128, FP8_ALIGNMENT_BYTES = 16 };

/* The bits of cublasLtEpilogue_t that have no name in the header. */
enum { EPILOGUE_DRELU = 8, EPILOGUE_BGRAD = 16, EPILOGUE_DGELU = 64, EPILOGUE_AUX = 128 };

#define SET_OF(element) (1u << ELEMENT_##element)
#define FP8 (SET_OF(E4M3) | SET_OF(E5M2))

/* The combinations of types that cublasLtMatmul documents. D has C's type, or one of `other_results`. */
static const struct type_row {
    cublasComputeType_t compute;
    cudaDataType scale;
    unsigned factors, addends, other_results;
} type_rows[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, SET_OF(FP16), SET_OF(FP16), 0},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, SET_OF(INT8), SET_OF(INT32), 0},
    {CUBLAS_COMPUTE_32I, CUDA_R_32F, SET_OF(INT8), SET_OF(INT8), 0},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, SET_OF(BF16), SET_OF(BF16) | SET_OF(FP32), 0},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, SET_OF(FP16), SET_OF(FP16) | SET_OF(FP32), 0},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, SET_OF(INT8), SET_OF(FP32), 0},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, SET_OF(FP32), SET_OF(FP32), 0},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, FP8, SET_OF(BF16) | SET_OF(FP16), FP8},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, FP8, SET_OF(FP32), 0},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, SET_OF(COMPLEX64), SET_OF(COMPLEX64), 0},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, SET_OF(FP64), SET_OF(FP64), 0},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, SET_OF(COMPLEX128), SET_OF(COMPLEX128), 0},
};

static enum status check_types(cublasComputeType_t compute, cudaDataType scale, enum element a, enum element b,
                               enum element c, enum element d)
{
    if (element_is_fp8(a) && !core.settings.arch.tensor.fp8)
        return refuse(STATUS_NOT_SUPPORTED, "this card has no FP8 tensor cores");
    for (const struct type_row *row = type_rows; row < type_rows + COUNT_OF(type_rows); row++)
        if (row->compute == blas_plain_compute(compute) && row->scale == scale && row->factors >> a & 1 &&
            row->factors >> b & 1 && row->addends >> c & 1 && (d == c || row->other_results >> d & 1) &&
            !(a == ELEMENT_E5M2 && b == ELEMENT_E5M2))
            return STATUS_OK;
    return refuse(STATUS_NOT_SUPPORTED,
                  "it has no product of %s and %s, plus %s, into %s with compute type %d and scales of %s",
                  element_name(a), element_name(b), element_name(c), element_name(d), compute,
                  element_name(element_of_cuda(scale)));
}

static bool is_aligned(const struct tensor *matrix, int64_t bytes)
{
    int64_t step = matrix->strides[1] == 1 ? matrix->strides[2] : matrix->strides[1];
    return ((int64_t)matrix->address | step * element_bytes(matrix->type)) % bytes == 0;
}

static enum status check_layouts(const struct product *product)
{
    const struct tensor *a = &product->a.tensor, *b = &product->b.tensor, *c = &product->c, *d = &product->d;
    if (a->sizes[1] != d->sizes[1] || b->sizes[2] != d->sizes[2] || a->sizes[2] != b->sizes[1] ||
        memcmp(c->sizes, d->sizes, sizeof c->sizes) != 0 || a->sizes[0] != d->sizes[0] || b->sizes[0] != d->sizes[0])
        return refuse(STATUS_INVALID_VALUE, "the sizes or the batch counts of A, B, C and D do not fit together");
    if (a->type == ELEMENT_INT8 && d->type != ELEMENT_FP32 && !(is_aligned(a, 4) && is_aligned(b, 4)))
        return refuse(STATUS_NOT_SUPPORTED, "with 8-bit integers, A, B, lda and ldb must be multiples of 4");
    if (!element_is_fp8(a->type))
        return STATUS_OK;
    if (a->strides[2] != 1 || b->strides[1] != 1)
        return refuse(STATUS_NOT_SUPPORTED, "with FP8, A must be transposed and B must not");
    if (!is_aligned(a, FP8_ALIGNMENT_BYTES) || !is_aligned(b, FP8_ALIGNMENT_BYTES) ||
        !is_aligned(d, FP8_ALIGNMENT_BYTES))
        return refuse(STATUS_NOT_SUPPORTED, "with FP8, every column must be aligned to 16 B");
    return STATUS_OK;
}

static struct tensor scalar_at(const void *pointer)
{
    return pointer ? tensor_of(ELEMENT_FP32, pointer, 1) : (struct tensor){0};
}

/* For a matrix whose columns are the ones that are summed over, as a's are. */
static enum status add_scales(struct lt_scale scale, struct matrix *matrix)
{
    int64_t rows = matrix->tensor.sizes[1], columns = matrix->tensor.sizes[2];
    bool is_blocked = scale.mode >= CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
    if (scale.mode && (scale.mode < CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F ||
                       scale.mode > CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F ||
                       !core.settings.arch.tensor.has_wgmma || !element_is_fp8(matrix->tensor.type)))
        return refuse(STATUS_NOT_SUPPORTED, "this card has no scale mode %d for %s", scale.mode,
                      element_name(matrix->tensor.type));
    if (!scale.pointer || !rows || !columns)
        return STATUS_OK;
    matrix->block_rows = !scale.mode                                                 ? rows
                         : scale.mode == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F ? SCALE_BLOCK
                                                                                     : 1;
    matrix->block_columns = is_blocked ? SCALE_BLOCK : columns;
    int64_t down = (rows - 1) / matrix->block_rows + 1, across = (columns - 1) / matrix->block_columns + 1;
    matrix->scales = (struct tensor){
        ELEMENT_FP32, PLACE_DEVICE, (uintptr_t)scale.pointer, 3, {matrix->tensor.sizes[0], down, across}, {0, 1, down}};
    if (scale.mode == CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F) {
        matrix->scales.strides[1] = (int64_t)round_up((uint64_t)across, 4);
        matrix->scales.strides[2] = 1;
    }
    if (scale.mode && matrix->tensor.sizes[0] > 1)
        library_unsupported("a batch of FP8 products with scales for rows or blocks");
    return STATUS_OK;
}

static enum status read_scales(const struct lt_operation *operation, struct product *product)
{
    struct matrix b_turned = matrix_transposed(product->b, false);
    RETURN_IF_REFUSED(add_scales(operation->a_scale, &product->a));
    RETURN_IF_REFUSED(add_scales(operation->b_scale, &b_turned));
    product->b = matrix_transposed(b_turned, false);
    if (operation->c_scale.mode || operation->d_scale.mode || operation->aux_scale.mode ||
        operation->d_out_scale.pointer)
        return refuse(STATUS_NOT_SUPPORTED, "this card has no scales for the blocks of a result");
    product->epilogue.c_scale = scalar_at(operation->c_scale.pointer);
    product->epilogue.d_scale = scalar_at(element_is_fp8(product->d.type) ? operation->d_scale.pointer : NULL);
    product->epilogue.d_amax = scalar_at(operation->d_amax);
    return STATUS_OK;
}

static enum status read_aux(const struct lt_operation *operation, const struct tensor *d, struct epilogue *epilogue)
{
    bool is_mask = epilogue->activation == ACTIVATION_RELU || epilogue->activation == ACTIVATION_DRELU;
    int64_t unit = is_mask ? 8 : 1, alignment = is_mask ? 128 : 8;
    if (operation->aux_ld < d->sizes[1] || operation->aux_ld % alignment)
        return refuse(STATUS_INVALID_VALUE, "the auxiliary matrix's ld must cover D's rows, and be a multiple of %d",
                      (int)alignment);
    enum element type = operation->aux_type < 0 ? d->type : element_of_cuda((cudaDataType)operation->aux_type);
    epilogue->aux = (struct tensor){is_mask ? ELEMENT_UINT8 : type,
                                    PLACE_DEVICE,
                                    (uintptr_t)operation->aux,
                                    3,
                                    {d->sizes[0], (d->sizes[1] + unit - 1) / unit, d->sizes[2]},
                                    {operation->aux_batch_stride / unit, 1, operation->aux_ld / unit}};
    if (element_is_fp8(epilogue->aux.type)) {
        epilogue->aux_scale = scalar_at(operation->aux_scale.pointer);
        epilogue->aux_amax = scalar_at(operation->aux_amax);
    }
    return type ? STATUS_OK : refuse(STATUS_NOT_SUPPORTED, "it has no auxiliary matrix of that type");
}

static enum element bias_type_of(const struct lt_operation *operation, const struct product *product)
{
    if (operation->bias_type >= 0)
        return element_of_cuda((cudaDataType)operation->bias_type);
    if (element_is_fp8(product->a.tensor.type))
        return product->d.type == ELEMENT_FP32 ? ELEMENT_BF16 : product->c.type;
    return product->d.type == ELEMENT_INT8 ? ELEMENT_FP32 : product->d.type;
}

static enum status read_epilogue(const struct lt_operation *operation, struct product *product)
{
    struct epilogue *epilogue = &product->epilogue;
    unsigned bits = operation->epilogue;
    if (bits <= CUBLASLT_EPILOGUE_DEFAULT)
        return STATUS_OK;
    if (bits & CUBLASLT_EPILOGUE_DEFAULT || bits > CUBLASLT_EPILOGUE_BGRADB)
        return refuse(STATUS_INVALID_VALUE, "it has no epilogue %u", bits);
    if (element_parts(product->d.type) == 2 || product->d.type == ELEMENT_INT32 || product->d.strides[1] != 1)
        return refuse(STATUS_NOT_SUPPORTED, "an epilogue needs a D of real numbers that is stored column by column");
    epilogue->activation = bits & CUBLASLT_EPILOGUE_RELU   ? ACTIVATION_RELU
                           : bits & CUBLASLT_EPILOGUE_GELU ? ACTIVATION_GELU
                           : bits & EPILOGUE_DRELU         ? ACTIVATION_DRELU
                           : bits & EPILOGUE_DGELU         ? ACTIVATION_DGELU
                                                           : ACTIVATION_NONE;
    epilogue->bias_use = bits & EPILOGUE_BGRAD             ? BIAS_GRADIENT_OF_D
                         : bits & CUBLASLT_EPILOGUE_BGRADA ? BIAS_GRADIENT_OF_A
                         : bits & CUBLASLT_EPILOGUE_BGRADB ? BIAS_GRADIENT_OF_B
                                                           : BIAS_ADDED;
    if (bits & CUBLASLT_EPILOGUE_BIAS || epilogue->bias_use) {
        int64_t length = product->d.sizes[epilogue->bias_use == BIAS_GRADIENT_OF_B ? 2 : 1];
        epilogue->bias = tensor_of(bias_type_of(operation, product), operation->bias, product->d.sizes[0], length);
        epilogue->bias.strides[0] = operation->bias_batch_stride;
        if (!epilogue->bias.type)
            return refuse(STATUS_NOT_SUPPORTED, "it has no bias of that type");
    }
    return bits & EPILOGUE_AUX || epilogue->activation >= ACTIVATION_DRELU ? read_aux(operation, &product->d, epilogue)
                                                                           : STATUS_OK;
}

struct lt_operand {
    const void *data;
    cublasLtMatrixLayout_t layout;
};

/* All but alpha and beta. The operands' data may be null, when the program only asks. */
static enum status read_product(cublasLtMatmulDesc_t descriptor, const struct lt_operand operands[4],
                                struct product *product)
{
    const struct lt_operation *operation = (const struct lt_operation *)descriptor;
    struct matrix c, d;
    if (!operation)
        return refuse_null();
    RETURN_IF_REFUSED(lt_matrix('a', operands[0].layout, operands[0].data, operation->transa, &product->a));
    RETURN_IF_REFUSED(lt_matrix('b', operands[1].layout, operands[1].data, operation->transb, &product->b));
    RETURN_IF_REFUSED(lt_matrix('c', operands[2].layout, operands[2].data, CUBLAS_OP_N, &c));
    RETURN_IF_REFUSED(lt_matrix('d', operands[3].layout, operands[3].data, CUBLAS_OP_N, &d));
    product->c = c.tensor;
    product->d = d.tensor;
    if (operation->transc != CUBLAS_OP_N || operation->fill_mode != CUBLAS_FILL_MODE_FULL)
        return refuse(STATUS_NOT_SUPPORTED, "C must be whole, and must not be transposed");
    RETURN_IF_REFUSED(check_types(operation->compute, operation->scale_type, product->a.tensor.type,
                                  product->b.tensor.type, product->c.type, product->d.type));
    RETURN_IF_REFUSED(check_layouts(product));
    RETURN_IF_REFUSED(read_scales(operation, product));
    product->math = blas_math(operation->compute, product->a.tensor.type);
    return read_epilogue(operation, product);
}

static enum status read_coefficients(const struct lt_operation *operation, const void *alpha, const void *beta,
                                     struct product *product)
{
    cublasLtPointerMode_t mode = operation->pointer_mode;
    enum element type = element_of_cuda(operation->scale_type);
    bool has_beta = mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO;
    RETURN_IF_REFUSED(
        check_range("the pointer mode", (int)mode, 0, CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST));
    if (!alpha || (has_beta && !beta))
        return refuse(STATUS_INVALID_VALUE, "alpha or beta is a null pointer");
    product->alpha = coefficient_at(alpha, type, mode != CUBLASLT_POINTER_MODE_HOST);
    if (has_beta)
        product->beta = coefficient_at(
            beta, type, mode == CUBLASLT_POINTER_MODE_DEVICE || mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR);
    product->alpha.on_device.strides[0] = mode > CUBLASLT_POINTER_MODE_DEVICE ? operation->alpha_batch_stride : 0;
    product->alpha.on_device.strides[1] = mode > CUBLASLT_POINTER_MODE_DEVICE;
    product->beta.on_device.strides[1] = mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
    return STATUS_OK;
}

static enum status matmul(cublasLtMatmulDesc_t descriptor, const struct lt_operand operands[4], const void *alpha,
                          const void *beta, cudaStream_t stream)
{
    struct product product = {0};
    const struct epilogue *epilogue = &product.epilogue;
    RETURN_IF_REFUSED(read_product(descriptor, operands, &product));
    RETURN_IF_REFUSED(read_coefficients((const struct lt_operation *)descriptor, alpha, beta, &product));
    if ((epilogue->bias.type && !epilogue->bias.address) || (epilogue->aux.type && !epilogue->aux.address))
        return refuse(STATUS_INVALID_VALUE, "the epilogue's bias or auxiliary matrix has no pointer");
    return product_submit(&product, "cublaslt", blas_stream(stream));
}

/* The algorithm and the workspace change nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
BLAS_CALL(cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t computeDesc, const void *alpha, const void *A,
                         cublasLtMatrixLayout_t Adesc, const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                         const void *C, cublasLtMatrixLayout_t Cdesc, void *D, cublasLtMatrixLayout_t Ddesc,
                         const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspaceSizeInBytes,
                         cudaStream_t stream),
          matmul(computeDesc, (struct lt_operand[]){{A, Adesc}, {B, Bdesc}, {C, Cdesc}, {D, Ddesc}}, alpha, beta,
                 stream))

/* There is one algorithm, and it needs no workspace. */
static enum status propose(cublasLtMatmulDesc_t descriptor, const struct lt_operand operands[4], int wanted_count,
                           cublasLtMatmulHeuristicResult_t *results, int *count)
{
    struct product product = {0};
    if (wanted_count <= 0 || !results || !count)
        return refuse(STATUS_INVALID_VALUE, "it needs room for at least one result");
    *count = 0;
    RETURN_IF_REFUSED(read_product(descriptor, operands, &product));
    for (int i = 0; i < wanted_count; i++)
        results[i] = (cublasLtMatmulHeuristicResult_t){
            .state = i ? CUBLAS_STATUS_NOT_INITIALIZED : CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
    *count = 1;
    return STATUS_OK;
}

#define LAYOUTS                                                                               \
    cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, \
        cublasLtMatrixLayout_t Ddesc
#define OPERANDS_WITHOUT_DATA ((struct lt_operand[]){{NULL, Adesc}, {NULL, Bdesc}, {NULL, Cdesc}, {NULL, Ddesc}})
#define TYPES                                                                                              \
    cublasComputeType_t computeType, cudaDataType_t scaleType, cudaDataType_t Atype, cudaDataType_t Btype, \
        cudaDataType_t Ctype, cudaDataType_t Dtype
#define CHECK_TYPES                                                                                             \
    check_types(computeType, scaleType, element_of_cuda(Atype), element_of_cuda(Btype), element_of_cuda(Ctype), \
                element_of_cuda(Dtype))

BLAS_CALL(cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc, LAYOUTS,
                                         cublasLtMatmulPreference_t preference, int requestedAlgoCount,
                                         cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount),
          propose(operationDesc, OPERANDS_WITHOUT_DATA, requestedAlgoCount, heuristicResultsArray, returnAlgoCount))
BLAS_CALL(cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc, LAYOUTS,
                                  const cublasLtMatmulAlgo_t *algo, cublasLtMatmulHeuristicResult_t *result),
          propose(operationDesc, OPERANDS_WITHOUT_DATA, 1, result, &(int){0}))
BLAS_CALL(cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, TYPES, int requestedAlgoCount, int algoIdsArray[],
                                   int *returnAlgoCount),
          requestedAlgoCount <= 0 || answer(algoIdsArray, 0) ? STATUS_INVALID_VALUE
                                                             : answer(returnAlgoCount, CHECK_TYPES == STATUS_OK))
BLAS_CALL(cublasLtMatmulAlgoInit(cublasLtHandle_t handle, TYPES, int algoId, cublasLtMatmulAlgo_t *algo),
          CHECK_TYPES ? STATUS_NOT_SUPPORTED : answer(algo, (cublasLtMatmulAlgo_t){0}))
/* NOLINTEND(misc-unused-parameters) */

static enum status read_term(char name, struct lt_operand operand, cublasOperation_t op, const struct tensor *out,
                             struct matrix *term)
{
    if (!operand.data)
        return STATUS_OK;
    RETURN_IF_REFUSED(lt_matrix(name, operand.layout, operand.data, op, term));
    if (memcmp(term->tensor.sizes, out->sizes, sizeof out->sizes) != 0)
        return refuse(STATUS_INVALID_VALUE, "the sizes of matrix %c are not C's", name);
    if (!term->tensor.type || element_parts(term->tensor.type) != element_parts(out->type))
        return refuse(STATUS_NOT_SUPPORTED, "it does not turn the type of matrix %c into C's", name);
    return STATUS_OK;
}

static enum status transform(const struct lt_transform *transform, const struct lt_operand operands[3],
                             const void *alpha, const void *beta, cudaStream_t stream)
{
    struct combination sum = {.kind = COMBINE_SUM};
    struct matrix c;
    if (!transform || !alpha)
        return refuse_null();
    RETURN_IF_REFUSED(lt_matrix('c', operands[2].layout, operands[2].data, CUBLAS_OP_N, &c));
    enum element type = element_of_cuda(transform->scale_type);
    if (!type || !c.tensor.type || transform->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
        library_unsupported("cublasLtMatrixTransform with these types or with a vector for alpha");
    sum.out = c.tensor;
    sum.alpha = coefficient_at(alpha, type, transform->pointer_mode);
    if (beta)
        sum.beta = coefficient_at(beta, type, transform->pointer_mode);
    if (!coefficient_is_zero(&sum.alpha))
        RETURN_IF_REFUSED(read_term('a', operands[0], transform->transa, &sum.out, &sum.x));
    if (!coefficient_is_zero(&sum.beta))
        RETURN_IF_REFUSED(read_term('b', operands[1], transform->transb, &sum.out, &sum.y));
    return combination_submit(&sum, "cublaslt", blas_stream(stream));
}

BLAS_CALL(cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t transformDesc,
                                  const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc, const void *beta,
                                  const void *B, cublasLtMatrixLayout_t Bdesc, void *C, cublasLtMatrixLayout_t Cdesc,
                                  cudaStream_t stream),
          transform((const struct lt_transform *)transformDesc,
                    (struct lt_operand[]){{A, Adesc}, {B, Bdesc}, {C, Cdesc}}, alpha, beta, stream))
