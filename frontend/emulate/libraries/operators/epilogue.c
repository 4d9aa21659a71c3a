#include "frontend/emulate/libraries/operators/epilogue.h"

#include <math.h>

/* cuBLASLt's GELU is the approximation by tanh. */
#define GELU_SLOPE (M_2_SQRTPI * M_SQRT1_2)
#define GELU_CUBIC 0.044715

void epilogue_list(const struct epilogue *epilogue, struct call *call)
{
    static const char *const names[] = {NULL, "relu", "gelu", "relu_backward", "gelu_backward"};
    if (epilogue->bias_use == BIAS_ADDED)
        call_reads(call, "bias", epilogue->bias);
    else
        call_writes(call, "dbias", epilogue->bias);
    (epilogue->activation >= ACTIVATION_DRELU ? call_reads : call_writes)(call, "aux", epilogue->aux);
    call_reads(call, "c_scale", epilogue->c_scale);
    call_reads(call, "d_scale", epilogue->d_scale);
    call_reads(call, "aux_scale", epilogue->aux_scale);
    call_writes(call, "d_amax", epilogue->d_amax);
    call_writes(call, "aux_amax", epilogue->aux_amax);
    call_set_text(call, "activation", names[epilogue->activation]);
}

static double gelu_tanh(double x)
{
    return tanh(GELU_SLOPE * (x + GELU_CUBIC * x * x * x));
}

static double gelu_derivative(double x)
{
    double t = gelu_tanh(x);
    return (1 + t) / 2 + x / 2 * (1 - t * t) * GELU_SLOPE * (1 + 3 * GELU_CUBIC * x * x);
}

static void note_largest(struct tensor amax, int64_t batch, const double *values, int64_t count)
{
    double largest = batch ? tensor_scalar(amax, 0) : 0;
    for (int64_t i = 0; amax.type && i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    tensor_write(amax, &largest);
}

static void write_row_sums(struct tensor bias, const double *values, int64_t columns)
{
    int64_t rows = bias.sizes[0];
    TEMPORARY double *sums = values_new(rows);
    for (int64_t i = 0; i < rows * columns; i++)
        sums[i % rows] += values[i];
    tensor_write(bias, sums);
}

static void apply_relu(struct tensor aux, bool is_gradient, double *sums, int64_t rows, int64_t columns)
{
    TEMPORARY double *masks = is_gradient ? tensor_values(aux) : values_new((rows + 7) / 8 * columns);
    for (int64_t column = 0; column < columns; column++) {
        double *mask = masks + column * ((rows + 7) / 8), *values = sums + column * rows;
        for (int64_t i = 0; i < rows; i++) {
            bool passes = is_gradient ? (int)mask[i / 8] >> i % 8 & 1 : !(values[i] < 0);
            mask[i / 8] += !is_gradient && passes ? 1 << i % 8 : 0;
            values[i] = passes ? values[i] : 0;
        }
    }
    if (!is_gradient)
        tensor_write(aux, masks);
}

static void activate(const struct epilogue *epilogue, int64_t batch, double *sums, int64_t rows, int64_t columns)
{
    struct tensor aux = tensor_swapped(tensor_at(epilogue->aux, batch), 0, 1);
    if (epilogue->activation == ACTIVATION_GELU) {
        note_largest(epilogue->aux_amax, batch, sums, rows * columns);
        tensor_blend(aux, tensor_scalar(epilogue->aux_scale, 1), sums, 0);
        for (int64_t i = 0; i < rows * columns; i++)
            sums[i] *= (1 + gelu_tanh(sums[i])) / 2;
    } else if (epilogue->activation == ACTIVATION_DGELU) {
        TEMPORARY double *inputs = tensor_values(aux);
        for (int64_t i = 0; i < rows * columns; i++)
            sums[i] *= gelu_derivative(inputs[i]);
    } else if (epilogue->activation) {
        apply_relu(aux, epilogue->activation == ACTIVATION_DRELU, sums, rows, columns);
    }
}

void epilogue_apply(const struct product *product, int64_t batch, double *sums)
{
    const struct epilogue *epilogue = &product->epilogue;
    int64_t rows = product->d.sizes[1], columns = product->d.sizes[2];
    struct tensor bias = tensor_at(epilogue->bias, batch);
    if (bias.type && epilogue->bias_use == BIAS_ADDED) {
        TEMPORARY double *added = tensor_values(bias);
        for (int64_t column = 0; column < columns; column++)
            for (int64_t i = 0; i < rows; i++)
                sums[column * rows + i] += added[i];
    }
    activate(epilogue, batch, sums, rows, columns);
    if (epilogue->bias_use == BIAS_GRADIENT_OF_D) {
        write_row_sums(bias, sums, columns);
    } else if (epilogue->bias_use != BIAS_ADDED) {
        struct tensor a_columns = tensor_swapped(tensor_at(product->a.tensor, batch), 0, 1);
        TEMPORARY double *values =
            tensor_values(epilogue->bias_use == BIAS_GRADIENT_OF_A ? a_columns : tensor_at(product->b.tensor, batch));
        write_row_sums(bias, values, product->a.tensor.sizes[2]);
    }
    note_largest(epilogue->d_amax, batch, sums, rows * columns);
    double scale = tensor_scalar(epilogue->d_scale, 1);
    for (int64_t i = 0; epilogue->d_scale.type && i < rows * columns; i++)
        sums[i] *= scale;
}
