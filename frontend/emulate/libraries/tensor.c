#include "frontend/emulate/libraries/tensor.h"

#include "frontend/emulate/machine/isa/reals.h"

#include <string.h>

static const struct {
    const char *name;
    int64_t bytes;
} elements[] = {
    [ELEMENT_NONE] = {"unknown", 0},
    [ELEMENT_FP64] = {"fp64", 8},
    [ELEMENT_FP32] = {"fp32", 4},
    [ELEMENT_FP16] = {"fp16", 2},
    [ELEMENT_BF16] = {"bf16", 2},
    [ELEMENT_E4M3] = {"fp8e4m3", 1},
    [ELEMENT_E5M2] = {"fp8e5m2", 1},
    [ELEMENT_INT8] = {"int8", 1},
    [ELEMENT_UINT8] = {"uint8", 1},
    [ELEMENT_INT32] = {"int32", 4},
    [ELEMENT_INT64] = {"int64", 8},
    [ELEMENT_COMPLEX64] = {"complex64", 8},
    [ELEMENT_COMPLEX128] = {"complex128", 16},
};

const char *element_name(enum element type)
{
    return elements[type].name;
}

int64_t element_bytes(enum element type)
{
    return elements[type].bytes;
}

struct tensor tensor_dense(enum element type, const void *address, int64_t rank, const int64_t *sizes)
{
    struct tensor tensor = {type, PLACE_DEVICE, (uintptr_t)address, .rank = rank};
    for (int64_t i = rank - 1, stride = 1; i >= 0; stride *= sizes[i--]) {
        tensor.sizes[i] = sizes[i];
        tensor.strides[i] = stride;
    }
    return tensor;
}

int64_t tensor_count(const struct tensor *tensor)
{
    int64_t count = tensor->type != ELEMENT_NONE;
    for (int i = 0; i < tensor->rank; i++)
        count *= tensor->sizes[i];
    return count;
}

struct tensor tensor_part(struct tensor tensor, int dimension, int64_t first, int64_t count)
{
    tensor.address += (uint64_t)(first * tensor.strides[dimension] * element_bytes(tensor.type));
    tensor.sizes[dimension] = count;
    return tensor;
}

struct tensor tensor_at(struct tensor tensor, int64_t index)
{
    if (!tensor.type)
        return tensor;
    if (tensor.place == PLACE_POINTERS) {
        struct extent pointer = {tensor.address + (uint64_t)index * sizeof(uint64_t), sizeof(uint64_t)};
        memcpy(&tensor.address, must_have(extent_data(pointer)), pointer.bytes);
        tensor.place = PLACE_DEVICE;
    } else {
        tensor = tensor_part(tensor, 0, index, 1);
    }
    tensor.rank--;
    memmove(tensor.sizes, tensor.sizes + 1, (MAX_RANK - 1) * sizeof *tensor.sizes);
    memmove(tensor.strides, tensor.strides + 1, (MAX_RANK - 1) * sizeof *tensor.strides);
    return tensor;
}

struct tensor tensor_swapped(struct tensor tensor, int one, int other)
{
    struct tensor swapped = tensor;
    swapped.sizes[one] = tensor.sizes[other];
    swapped.sizes[other] = tensor.sizes[one];
    swapped.strides[one] = tensor.strides[other];
    swapped.strides[other] = tensor.strides[one];
    return swapped;
}

struct tensor tensor_broadcast(struct tensor tensor, const int64_t *sizes)
{
    for (int i = 0; i < tensor.rank; i++) {
        tensor.strides[i] = tensor.sizes[i] == 1 ? 0 : tensor.strides[i];
        tensor.sizes[i] = sizes[i];
    }
    return tensor;
}

/* Sums are doubles, so that absurd sizes and strides give an absurd extent and do not wrap round to a small one. */
struct extent tensor_extent(const struct tensor *tensor)
{
    double bytes = (double)element_bytes(tensor->type), before = 0, after = bytes;
    for (int i = 0; i < tensor->rank; i++) {
        double reach = (double)(tensor->sizes[i] - 1) * (double)tensor->strides[i] * bytes;
        before += fmax(-reach, 0);
        after += fmax(reach, 0);
    }
    return (struct extent){tensor->address - (uint64_t)fmin(before, 0x1p62), (uint64_t)fmin(before + after, 0x1p62)};
}

uint8_t *extent_data(struct extent extent)
{
    uint64_t bytes_left;
    uint8_t *data = machine_resolve(core.machine, extent.address, &bytes_left);
    return data && extent.bytes <= bytes_left ? data : NULL;
}

/* `count` elements that lie `step` bytes apart. */
struct row {
    uint8_t *data;
    int64_t step, count;
};

/* Looking a narrow number up is several times faster than taking it apart. */
static const float *values_of_codes(enum element element, enum type type)
{
    static float *tables[COUNT_OF(elements)];
    if (!tables[element]) {
        size_t count = (size_t)1 << 8 * element_bytes(element);
        tables[element] = must_have(malloc(count * sizeof(float)));
        for (size_t code = 0; code < count; code++)
            tables[element][code] = (float)widen(code, format_of(type));
    }
    return tables[element];
}

#define LOAD_ROW(stored_type, value)                             \
    for (int64_t i = 0; i < row.count; i++) {                    \
        stored_type stored;                                      \
        memcpy(&stored, row.data + i * row.step, sizeof stored); \
        values[i] = (double)(value);                             \
    }                                                            \
    return

static void load_row(enum element type, struct row row, double *values)
{
    const float *table;
    switch (type) {
    case ELEMENT_FP64:
        LOAD_ROW(double, stored);
    case ELEMENT_FP32:
        LOAD_ROW(float, stored);
    case ELEMENT_FP16:
    case ELEMENT_BF16:
        table = values_of_codes(type, type == ELEMENT_FP16 ? TYPE_F16 : TYPE_BF16);
        LOAD_ROW(uint16_t, table[stored]);
    case ELEMENT_E4M3:
    case ELEMENT_E5M2:
        table = values_of_codes(type, type == ELEMENT_E4M3 ? TYPE_E4M3 : TYPE_E5M2);
        LOAD_ROW(uint8_t, table[stored]);
    case ELEMENT_INT8:
        LOAD_ROW(int8_t, stored);
    case ELEMENT_UINT8:
        LOAD_ROW(uint8_t, stored);
    case ELEMENT_INT32:
        LOAD_ROW(int32_t, stored);
    default:
        LOAD_ROW(int64_t, stored);
    }
}

static double nearest_within(double value, double least, double most)
{
    return isnan(value) ? 0 : rint(fmin(fmax(value, least), most));
}

static uint64_t narrow_saturating(double value, enum type type)
{
    return narrow_with_limit(value, format_of(type), format_of(type).overflow - 1, true);
}

#define STORE_ROW(stored_type, value)                            \
    for (int64_t i = 0; i < row.count; i++) {                    \
        stored_type stored = (stored_type)(value);               \
        memcpy(row.data + i * row.step, &stored, sizeof stored); \
    }                                                            \
    return

static void store_row(enum element type, struct row row, double *values)
{
    switch (type) {
    case ELEMENT_FP64:
        STORE_ROW(double, values[i]);
    case ELEMENT_FP32:
        STORE_ROW(float, values[i]);
    case ELEMENT_FP16:
        STORE_ROW(uint16_t, narrow(values[i], format_of(TYPE_F16)));
    case ELEMENT_BF16:
        STORE_ROW(uint16_t, narrow(values[i], format_of(TYPE_BF16)));
    case ELEMENT_E4M3:
        STORE_ROW(uint8_t, narrow_saturating(values[i], TYPE_E4M3));
    case ELEMENT_E5M2:
        STORE_ROW(uint8_t, narrow_saturating(values[i], TYPE_E5M2));
    case ELEMENT_INT8:
        STORE_ROW(int8_t, nearest_within(values[i], INT8_MIN, INT8_MAX));
    case ELEMENT_UINT8:
        STORE_ROW(uint8_t, nearest_within(values[i], 0, UINT8_MAX));
    case ELEMENT_INT32:
        STORE_ROW(int32_t, nearest_within(values[i], INT32_MIN, INT32_MAX));
    default:
        STORE_ROW(int64_t, nearest_within(values[i], -0x1p62, 0x1p62));
    }
}

/* The same memory as real numbers, with a last dimension for a complex number's two parts. */
static struct tensor as_real(struct tensor tensor)
{
    if (element_parts(tensor.type) == 1)
        return tensor;
    tensor.type = tensor.type == ELEMENT_COMPLEX64 ? ELEMENT_FP32 : ELEMENT_FP64;
    for (int i = 0; i < tensor.rank; i++)
        tensor.strides[i] *= 2;
    tensor.sizes[tensor.rank] = 2;
    tensor.strides[tensor.rank++] = 1;
    return tensor;
}

typedef void row_mover(enum element type, struct row row, double *values);

/* Returns the end of the values that it has moved. */
static double *move_rows(const struct tensor *tensor, int dimension, uint8_t *data, double *values, row_mover *move)
{
    struct row row = {data, 0, 1};
    if (dimension < tensor->rank)
        row = (struct row){data, tensor->strides[dimension] * element_bytes(tensor->type), tensor->sizes[dimension]};
    if (dimension + 1 >= tensor->rank) {
        move(tensor->type, row, values);
        return values + row.count;
    }
    for (int64_t i = 0; i < row.count; i++)
        values = move_rows(tensor, dimension + 1, data + i * row.step, values, move);
    return values;
}

static void move_all(struct tensor tensor, double *values, row_mover *move)
{
    if (!tensor_count(&tensor))
        return;
    tensor = as_real(tensor);
    uint8_t *data = as_pointer(tensor.address);
    if (tensor.place != PLACE_HOST) {
        struct extent extent = tensor_extent(&tensor);
        data = (uint8_t *)must_have(extent_data(extent)) + (tensor.address - extent.address);
    }
    move_rows(&tensor, 0, data, values, move);
}

void tensor_read(struct tensor tensor, double *values)
{
    move_all(tensor, values, load_row);
}

void tensor_write(struct tensor tensor, const double *values)
{
    move_all(tensor, (double *)values, store_row);
}

double *values_new(int64_t count)
{
    return must_have(calloc((size_t)count + 1, sizeof(double)));
}

void values_free(double **values)
{
    free(*values);
}

double *tensor_values(struct tensor tensor)
{
    if (!tensor.type)
        return NULL;
    double *values = values_new(tensor_count(&tensor) * element_parts(tensor.type));
    tensor_read(tensor, values);
    return values;
}

double tensor_scalar(struct tensor tensor, double otherwise)
{
    tensor.rank = 0;
    tensor_read(tensor, &otherwise);
    return otherwise;
}

uint64_t tensor_bits(struct tensor tensor)
{
    struct extent first = {tensor.address, (uint64_t)element_bytes(tensor.type)};
    uint64_t bits = 0;
    if (tensor.type)
        memcpy(&bits, tensor.place == PLACE_HOST ? as_pointer(first.address) : must_have(extent_data(first)),
               first.bytes);
    return bits;
}

void tensor_blend(struct tensor tensor, double alpha, const double *values, double beta)
{
    int64_t count = tensor_count(&tensor);
    TEMPORARY double *sums = values_new(count);
    if (beta != 0)
        tensor_read(tensor, sums);
    for (int64_t i = 0; i < count; i++)
        sums[i] = alpha * values[i] + beta * sums[i];
    tensor_write(tensor, sums);
}
