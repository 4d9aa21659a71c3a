#include "frontend/emulate/libraries/cublas/descriptors.h"

#include <inttypes.h>
#include <string.h>

struct lt_preference {
    uint32_t search_mode, reduction_schemes, alignment_bytes[4];
    float most_waves;
    uint64_t workspace_bytes, implementations;
};

/* One algorithm computes everything. Its settings are kept for the program to read back, and change nothing. */
struct lt_algorithm {
    int32_t id, split_count;
    uint32_t tile, reduction_scheme, swizzling, custom_option, stages;
    uint16_t inner_shape, cluster_shape;
};

_Static_assert(sizeof(struct lt_layout) <= sizeof(cublasLtMatrixLayoutOpaque_t) &&
                   sizeof(struct lt_operation) <= sizeof(cublasLtMatmulDescOpaque_t) &&
                   sizeof(struct lt_preference) <= sizeof(cublasLtMatmulPreferenceOpaque_t) &&
                   sizeof(struct lt_algorithm) <= sizeof(cublasLtMatmulAlgo_t),
               "a descriptor must fit in the header's opaque struct");

/* Where a descriptor keeps an attribute. Each table has a row for each number, and an unused number has no bytes. */
struct attribute {
    size_t offset, bytes;
};

#define FIELD(type, field)                                              \
    {                                                                   \
        offsetof(struct type, field), sizeof(((struct type *)0)->field) \
    }
#define LAYOUT(name, field) [CUBLASLT_MATRIX_LAYOUT_##name] = FIELD(lt_layout, field)
#define OPERATION(name, field) [CUBLASLT_MATMUL_DESC_##name] = FIELD(lt_operation, field)
#define TRANSFORM(name, field) [CUBLASLT_MATRIX_TRANSFORM_DESC_##name] = FIELD(lt_transform, field)
#define PREFERENCE(name, field) [CUBLASLT_MATMUL_PREF_##name] = FIELD(lt_preference, field)
#define ALGORITHM(name, field) [CUBLASLT_ALGO_CONFIG_##name] = FIELD(lt_algorithm, field)

static const struct attribute layout_attributes[] = {
    LAYOUT(TYPE, type),
    LAYOUT(ORDER, order),
    LAYOUT(ROWS, rows),
    LAYOUT(COLS, columns),
    LAYOUT(LD, ld),
    LAYOUT(BATCH_COUNT, batch_count),
    LAYOUT(STRIDED_BATCH_OFFSET, batch_stride),
    LAYOUT(PLANE_OFFSET, plane_offset),
    LAYOUT(BATCH_MODE, batch_mode),
};

static const struct attribute operation_attributes[] = {
    OPERATION(COMPUTE_TYPE, compute),
    OPERATION(SCALE_TYPE, scale_type),
    OPERATION(POINTER_MODE, pointer_mode),
    OPERATION(TRANSA, transa),
    OPERATION(TRANSB, transb),
    OPERATION(TRANSC, transc),
    OPERATION(FILL_MODE, fill_mode),
    OPERATION(EPILOGUE, epilogue),
    OPERATION(BIAS_POINTER, bias),
    OPERATION(BIAS_BATCH_STRIDE, bias_batch_stride),
    OPERATION(BIAS_DATA_TYPE, bias_type),
    OPERATION(EPILOGUE_AUX_POINTER, aux),
    OPERATION(EPILOGUE_AUX_LD, aux_ld),
    OPERATION(EPILOGUE_AUX_BATCH_STRIDE, aux_batch_stride),
    OPERATION(EPILOGUE_AUX_DATA_TYPE, aux_type),
    OPERATION(EPILOGUE_AUX_SCALE_POINTER, aux_scale.pointer),
    OPERATION(EPILOGUE_AUX_SCALE_MODE, aux_scale.mode),
    OPERATION(EPILOGUE_AUX_AMAX_POINTER, aux_amax),
    OPERATION(ALPHA_VECTOR_BATCH_STRIDE, alpha_batch_stride),
    OPERATION(SM_COUNT_TARGET, sm_count_target),
    OPERATION(A_SCALE_POINTER, a_scale.pointer),
    OPERATION(A_SCALE_MODE, a_scale.mode),
    OPERATION(B_SCALE_POINTER, b_scale.pointer),
    OPERATION(B_SCALE_MODE, b_scale.mode),
    OPERATION(C_SCALE_POINTER, c_scale.pointer),
    OPERATION(C_SCALE_MODE, c_scale.mode),
    OPERATION(D_SCALE_POINTER, d_scale.pointer),
    OPERATION(D_SCALE_MODE, d_scale.mode),
    OPERATION(D_OUT_SCALE_POINTER, d_out_scale.pointer),
    OPERATION(D_OUT_SCALE_MODE, d_out_scale.mode),
    OPERATION(AMAX_D_POINTER, d_amax),
    OPERATION(FAST_ACCUM, has_fast_sums),
};

static const struct attribute transform_attributes[] = {
    TRANSFORM(SCALE_TYPE, scale_type),
    TRANSFORM(POINTER_MODE, pointer_mode),
    TRANSFORM(TRANSA, transa),
    TRANSFORM(TRANSB, transb),
};

static const struct attribute preference_attributes[] = {
    PREFERENCE(SEARCH_MODE, search_mode),
    PREFERENCE(MAX_WORKSPACE_BYTES, workspace_bytes),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes),
    PREFERENCE(MIN_ALIGNMENT_A_BYTES, alignment_bytes[0]),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, alignment_bytes[1]),
    PREFERENCE(MIN_ALIGNMENT_C_BYTES, alignment_bytes[2]),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, alignment_bytes[3]),
    PREFERENCE(MAX_WAVES_COUNT, most_waves),
    PREFERENCE(IMPL_MASK, implementations),
};

static const struct attribute algorithm_attributes[] = {
    ALGORITHM(ID, id),
    ALGORITHM(TILE_ID, tile),
    ALGORITHM(SPLITK_NUM, split_count),
    ALGORITHM(REDUCTION_SCHEME, reduction_scheme),
    ALGORITHM(CTA_SWIZZLING, swizzling),
    ALGORITHM(CUSTOM_OPTION, custom_option),
    ALGORITHM(STAGES_ID, stages),
    ALGORITHM(INNER_SHAPE_ID, inner_shape),
    ALGORITHM(CLUSTER_SHAPE_ID, cluster_shape),
};

static enum status check_attribute(const void *descriptor, struct attribute attribute, const void *value, size_t bytes)
{
    if (!descriptor || !value)
        return refuse_null();
    if (!attribute.bytes)
        return refuse(STATUS_INVALID_VALUE, "it has no such attribute");
    if (bytes != attribute.bytes)
        return refuse(STATUS_INVALID_VALUE, "the attribute has %zu B, not %zu", attribute.bytes, bytes);
    return STATUS_OK;
}

static enum status set_attribute(void *descriptor, struct attribute attribute, const void *value, size_t bytes)
{
    RETURN_IF_REFUSED(check_attribute(descriptor, attribute, value, bytes));
    memcpy((char *)descriptor + attribute.offset, value, bytes);
    return STATUS_OK;
}

/* With no room for the value, the program is asking for its size. */
static enum status get_attribute(const void *descriptor, struct attribute attribute, void *value, size_t bytes,
                                 size_t *written_bytes)
{
    if (written_bytes)
        *written_bytes = attribute.bytes;
    if (!bytes && written_bytes && attribute.bytes)
        return STATUS_OK;
    RETURN_IF_REFUSED(check_attribute(descriptor, attribute, value, bytes));
    memcpy(value, (const char *)descriptor + attribute.offset, bytes);
    return STATUS_OK;
}

#define ROW_OF(table, number) ((size_t)(number) < COUNT_OF(table) ? (table)[number] : (struct attribute){0})
#define ATTRIBUTE_CALLS(name, Handle, ConstHandle, Number, table)                                                     \
    BLAS_CALL_WITHOUT_HANDLE(name##SetAttribute(Handle descriptor, Number attr, const void *buf, size_t sizeInBytes), \
                             set_attribute(descriptor, ROW_OF(table, attr), buf, sizeInBytes))                        \
    BLAS_CALL_WITHOUT_HANDLE(                                                                                         \
        name##GetAttribute(ConstHandle descriptor, Number attr, void *buf, size_t sizeInBytes, size_t *sizeWritten),  \
        get_attribute(descriptor, ROW_OF(table, attr), buf, sizeInBytes, sizeWritten))

static enum status initialize(void *descriptor, size_t room_bytes, const void *first, size_t bytes)
{
    if (!descriptor || room_bytes < bytes)
        return refuse_null();
    memcpy(descriptor, first, bytes);
    return STATUS_OK;
}

/* `handle` points at the program's pointer to a descriptor. */
static enum status create(void *handle, size_t opaque_bytes, const void *first, size_t bytes)
{
    if (!handle)
        return refuse_null();
    void *descriptor = memcpy(must_have(calloc(1, opaque_bytes)), first, bytes);
    memcpy(handle, &descriptor, sizeof descriptor);
    return STATUS_OK;
}

/* `first` is what a new descriptor holds, and what follows are the parameters that it is made from. */
#define DESCRIPTOR_CALLS(name, Number, table, first, ...)                                          \
    ATTRIBUTE_CALLS(name, name##_t, name##_t, Number, table)                                       \
    BLAS_CALL_WITHOUT_HANDLE(name##Create(name##_t *descriptor, ##__VA_ARGS__),                    \
                             create(descriptor, sizeof **descriptor, &(first), sizeof(first)))     \
    BLAS_CALL_WITHOUT_HANDLE(name##Init_internal(name##_t descriptor, size_t size, ##__VA_ARGS__), \
                             initialize(descriptor, size, &(first), sizeof(first)))                \
    BLAS_CALL_WITHOUT_HANDLE(name##Destroy(name##_t descriptor), (free(descriptor), STATUS_OK))

DESCRIPTOR_CALLS(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_attributes,
                 ((struct lt_layout){type, CUBLASLT_ORDER_COL, rows, cols, ld, .batch_count = 1}), cudaDataType type,
                 uint64_t rows, uint64_t cols, int64_t ld)
DESCRIPTOR_CALLS(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation_attributes,
                 ((struct lt_operation){computeType, scaleType, .fill_mode = CUBLAS_FILL_MODE_FULL,
                                        .epilogue = CUBLASLT_EPILOGUE_DEFAULT, .bias_type = -1, .aux_type = -1}),
                 cublasComputeType_t computeType, cudaDataType_t scaleType)
DESCRIPTOR_CALLS(cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t, transform_attributes,
                 ((struct lt_transform){.scale_type = scaleType}), cudaDataType scaleType)
DESCRIPTOR_CALLS(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_attributes,
                 ((struct lt_preference){.reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK,
                                         .alignment_bytes = {256, 256, 256, 256},
                                         .implementations = UINT64_MAX}))
ATTRIBUTE_CALLS(cublasLtMatmulAlgoConfig, cublasLtMatmulAlgo_t *, const cublasLtMatmulAlgo_t *,
                cublasLtMatmulAlgoConfigAttributes_t, algorithm_attributes)

enum status lt_matrix(char name, cublasLtMatrixLayout_t layout, const void *data, cublasOperation_t op,
                      struct matrix *matrix)
{
    const struct lt_layout *own = (const struct lt_layout *)layout;
    if (!own)
        return refuse(STATUS_INVALID_VALUE, "matrix %c has no layout", name);
    if (own->order > CUBLASLT_ORDER_ROW || own->plane_offset)
        library_unsupported("a layout of cuBLASLt in tiles or in planes");
    RETURN_IF_REFUSED(check_range("the operation", (int)op, CUBLAS_OP_N, CUBLAS_OP_C));
    bool is_by_rows = own->order == CUBLASLT_ORDER_ROW;
    struct batch batch = {own->batch_count, own->batch_mode ? PLACE_POINTERS : PLACE_DEVICE};
    RETURN_IF_REFUSED(blas_matrix(name, (struct stored){data, own->type, own->ld, own->batch_stride},
                                  is_by_rows ? CUBLAS_OP_T : CUBLAS_OP_N, (int64_t)own->rows, (int64_t)own->columns,
                                  batch, matrix));
    if (op != CUBLAS_OP_N)
        *matrix = matrix_transposed(*matrix, op == CUBLAS_OP_C);
    return STATUS_OK;
}
