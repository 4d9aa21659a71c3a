/* Dense arrays here hold a matrix column by column, as cuBLAS does. */
#include "frontend/emulate/libraries/operators/product.h"

#include "frontend/emulate/libraries/operators/epilogue.h"
#include "frontend/emulate/libraries/operators/multiply.h"

#include <complex.h>
#include <math.h>

/* The factors are widened to doubles in panels of this depth, so that large weights take little more memory. */
enum { PANEL_DEPTH = 256 };

struct coefficient coefficient_at(const void *pointer, enum element type, bool is_on_device)
{
    struct tensor tensor = {type, is_on_device ? PLACE_DEVICE : PLACE_HOST, (uintptr_t)pointer, 2, {1, 1}, {0, 0}};
    if (is_on_device)
        return (struct coefficient){.on_device = tensor};
    double parts[2] = {0};
    tensor_read(tensor, parts);
    return (struct coefficient){parts[0], .imaginary = parts[1]};
}

bool coefficient_is_zero(const struct coefficient *coefficient)
{
    return !coefficient->on_device.type && coefficient->real == 0 && coefficient->imaginary == 0;
}

double *coefficient_values(const struct coefficient *coefficient, int64_t batch, int64_t rows)
{
    struct tensor tensor = tensor_at(coefficient->on_device, batch);
    double *values = values_new(2 * rows);
    for (int64_t i = 0; i < rows; i++) {
        values[2 * i] = coefficient->real;
        values[2 * i + 1] = coefficient->imaginary;
        if (tensor.type)
            tensor_read(tensor_at(tensor, i), &values[2 * i]);
        values[2 * i + 1] *= coefficient->is_conjugated ? -1 : 1;
    }
    return values;
}

struct matrix matrix_transposed(struct matrix matrix, bool conjugates)
{
    struct matrix turned = matrix;
    turned.tensor = tensor_swapped(matrix.tensor, 1, 2);
    turned.scales = tensor_swapped(matrix.scales, 1, 2);
    turned.block_rows = matrix.block_columns;
    turned.block_columns = matrix.block_rows;
    turned.stored = matrix.stored ? TRIANGLE_LOWER + TRIANGLE_UPPER - matrix.stored : TRIANGLE_BOTH;
    turned.is_conjugated ^= conjugates;
    return turned;
}

static bool triangle_holds(enum triangle triangle, int64_t row, int64_t column)
{
    return triangle == TRIANGLE_BOTH || (triangle == TRIANGLE_LOWER ? row >= column : row <= column);
}

/* Some of a matrix's columns, in the order that is the faster to read. */
struct panel {
    double *values;
    int64_t first, rows, columns, parts;
    bool is_by_rows;
};

static double *panel_at(const struct panel *panel, int64_t row, int64_t column)
{
    return panel->values +
           (panel->is_by_rows ? row * panel->columns + column : column * panel->rows + row) * panel->parts;
}

static void panel_read(struct tensor whole, struct panel *panel)
{
    struct tensor part = tensor_part(whole, 1, panel->first, panel->columns);
    panel->values = tensor_values(panel->is_by_rows ? part : tensor_swapped(part, 0, 1));
}

static void complete_triangle(const struct matrix *matrix, struct tensor whole, const struct panel *panel)
{
    struct panel mirror = *panel;
    panel_read(tensor_swapped(whole, 0, 1), &mirror);
    for (int64_t row = 0; row < panel->rows; row++) {
        for (int64_t j = 0; j < panel->columns; j++) {
            double *value = panel_at(panel, row, j), *other = panel_at(&mirror, row, j);
            bool is_diagonal = row == panel->first + j;
            bool is_stored = triangle_holds(matrix->stored, row, panel->first + j);
            for (int64_t part = 0; part < panel->parts; part++) {
                if (is_diagonal && matrix->form == FORM_UNIT_TRIANGULAR)
                    value[part] = part == 0;
                else if (part == 1 && matrix->form == FORM_HERMITIAN && (is_diagonal || !is_stored))
                    value[part] = is_diagonal ? 0 : -other[part];
                else if (!is_stored)
                    value[part] = matrix->form >= FORM_TRIANGULAR ? 0 : other[part];
            }
        }
    }
    free(mirror.values);
}

static void apply_scales(const struct matrix *matrix, int64_t batch, const struct panel *panel)
{
    TEMPORARY double *scales = tensor_values(tensor_at(matrix->scales, batch));
    for (int64_t row = 0; row < panel->rows; row++) {
        const double *of_row = scales + row / matrix->block_rows * matrix->scales.sizes[2];
        for (int64_t j = 0; j < panel->columns; j++)
            *panel_at(panel, row, j) *= of_row[(panel->first + j) / matrix->block_columns];
    }
}

static struct panel panel_of(const struct matrix *matrix, int64_t batch, int64_t first)
{
    struct tensor whole = tensor_at(matrix->tensor, batch);
    struct panel panel = {NULL,
                          first,
                          whole.sizes[0],
                          (int64_t)min_u64(PANEL_DEPTH, (uint64_t)(whole.sizes[1] - first)),
                          element_parts(whole.type),
                          llabs(whole.strides[1]) < llabs(whole.strides[0])};
    panel_read(whole, &panel);
    if (matrix->stored)
        complete_triangle(matrix, whole, &panel);
    if (matrix->scales.type)
        apply_scales(matrix, batch, &panel);
    for (int64_t i = 0; matrix->is_conjugated && panel.parts == 2 && i < panel.rows * panel.columns; i++)
        panel.values[2 * i + 1] *= -1;
    return panel;
}

static void multiply(const struct product *product, int64_t batch, double *sums)
{
    struct matrix b_turned = matrix_transposed(product->b, false);
    for (int64_t first = 0; first < product->a.tensor.sizes[2]; first += PANEL_DEPTH) {
        struct panel a = panel_of(&product->a, batch, first), b = panel_of(&b_turned, batch, first);
        (a.parts == 2 ? multiply_add_complex : multiply_add)(b.rows, a.rows, a.columns,
                                                             (struct factor){b.values, !b.is_by_rows},
                                                             (struct factor){a.values, a.is_by_rows}, sums);
        free(a.values);
        free(b.values);
    }
}

/* As in any BLAS, what is multiplied by 0 is not looked at, and so may hold NaNs. */
static void scale_and_add(double *sum, const double *alpha, const double *old, const double *beta, int64_t parts)
{
    if (parts == 1) {
        *sum = (*alpha != 0 ? *alpha * *sum : 0) + (old && *beta != 0 ? *beta * *old : 0);
        return;
    }
    double complex a = __builtin_complex(alpha[0], alpha[1]), b = __builtin_complex(beta[0], beta[1]);
    double complex total = (a != 0 ? a * __builtin_complex(sum[0], sum[1]) : 0) +
                           (old && b != 0 ? b * __builtin_complex(old[0], old[1]) : 0);
    sum[0] = creal(total);
    sum[1] = cimag(total);
}

static void add_c(const struct product *product, int64_t batch, double *sums)
{
    int64_t m = product->d.sizes[1], parts = element_parts(product->d.type);
    TEMPORARY double *alpha = coefficient_values(&product->alpha, batch, m);
    TEMPORARY double *beta = coefficient_values(&product->beta, batch, m);
    TEMPORARY double *old = product->c.type ? values_new(m * parts) : NULL;
    struct tensor columns = tensor_swapped(tensor_at(product->c, batch), 0, 1);
    double c_scale = tensor_scalar(product->epilogue.c_scale, 1);
    for (int64_t i = 0; i < m; i++)
        beta[2 * i] *= c_scale;
    for (int64_t column = 0; column < product->d.sizes[2]; column++, sums += m * parts) {
        tensor_read(tensor_at(columns, column), old);
        for (int64_t i = 0; i < m; i++)
            scale_and_add(&sums[i * parts], &alpha[2 * i], old ? &old[i * parts] : NULL, &beta[2 * i], parts);
    }
}

static void write_d(const struct product *product, int64_t batch, double *sums)
{
    int64_t m = product->d.sizes[1], parts = element_parts(product->d.type);
    struct tensor columns = tensor_swapped(tensor_at(product->d, batch), 0, 1);
    for (int64_t column = 0; column < product->d.sizes[2]; column++, sums += m * parts) {
        int64_t first = product->written == TRIANGLE_LOWER ? column : 0;
        int64_t end = product->written == TRIANGLE_UPPER ? column + 1 : m;
        if (product->has_real_diagonal)
            sums[2 * column + 1] = 0;
        tensor_write(tensor_part(tensor_at(columns, column), 0, first, end - first), sums + first * parts);
    }
}

static void compute(const struct call *call)
{
    const struct product *product = (const struct product *)call;
    const struct tensor *d = &product->d;
    for (int64_t batch = 0; batch < d->sizes[0]; batch++) {
        TEMPORARY double *sums = values_new(d->sizes[1] * d->sizes[2] * element_parts(d->type));
        if (tensor_count(&product->a.tensor))
            multiply(product, batch, sums);
        add_c(product, batch, sums);
        epilogue_apply(product, batch, sums);
        write_d(product, batch, sums);
    }
}

static struct tensor for_each_row(struct tensor coefficients, const struct tensor *d)
{
    coefficients.sizes[0] = d->sizes[0];
    coefficients.sizes[1] = d->sizes[1];
    return coefficients;
}

enum status product_submit(struct product *product, const char *library, stream_handle stream)
{
    struct call *call = &product->call;
    if (!tensor_count(&product->d))
        return STATUS_OK;
    if (coefficient_is_zero(&product->alpha) && product->epilogue.bias_use < BIAS_GRADIENT_OF_A)
        product->a = product->b = (struct matrix){0};
    if (coefficient_is_zero(&product->beta) || !product->c.address)
        product->c = (struct tensor){0};
    product->alpha.on_device = for_each_row(product->alpha.on_device, &product->d);
    product->beta.on_device = for_each_row(product->beta.on_device, &product->d);
    *call = (struct call){library, tensor_count(&product->a.tensor) ? "gemm" : "elementwise", .compute = compute};
    call->multiply_adds = (double)tensor_count(&product->a.tensor) * (double)product->d.sizes[2];
    call_reads(call, "a", product->a.tensor);
    call_reads(call, "b", product->b.tensor);
    call_reads(call, "c", product->c);
    call_writes(call, "d", product->d);
    call_reads(call, "a_scale", product->a.scales);
    call_reads(call, "b_scale", product->b.scales);
    call_reads(call, "alpha", product->alpha.on_device);
    call_reads(call, "beta", product->beta.on_device);
    epilogue_list(&product->epilogue, call);
    if (product->written || product->a.form >= FORM_TRIANGULAR || product->b.form >= FORM_TRIANGULAR)
        core_note_once("%s needs only a triangle of a product, but is timed as the whole product", current_call.name);
    call_set_text(call, "math", product->math);
    return call_submit(call, sizeof *product, stream);
}
