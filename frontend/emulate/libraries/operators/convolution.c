/* The inputs under the filter at each output pixel are laid out as a column of a matrix, the patches. Each of the three
 * results is then a product of two matrices. */
#include "frontend/emulate/libraries/operators/convolution.h"

#include "frontend/emulate/libraries/operators/multiply.h"

#include <string.h>

enum { PIXELS_AT_ONCE = 1024, IN_PADDING = -1 };

/* Dense copies of the three tensors, and the patches of a run of output pixels. Counts are those of one group. */
struct workbench {
    double *x, *w, *y;
    int64_t channels, filters, taps, input_pixels, output_pixels;
    int64_t first_pixel, pixel_count;
    int64_t *sources; /* for each tap and pixel, the input pixel or IN_PADDING */
    double *patches, *outputs;
};

static int64_t pixels_of(const struct tensor *tensor)
{
    return tensor_count(tensor) / (tensor->sizes[0] * tensor->sizes[1]);
}

static int64_t source_of(const struct convolution *convolution, int64_t tap, int64_t pixel)
{
    int64_t source = 0, step = 1;
    for (int64_t i = convolution->x.rank - 1; i >= 2; i--) {
        int64_t at = pixel % convolution->y.sizes[i] * convolution->stride[i - 2] - convolution->padding[i - 2] +
                     tap % convolution->w.sizes[i] * convolution->dilation[i - 2];
        if (at < 0 || at >= convolution->x.sizes[i])
            return IN_PADDING;
        source += at * step;
        step *= convolution->x.sizes[i];
        pixel /= convolution->y.sizes[i];
        tap /= convolution->w.sizes[i];
    }
    return source;
}

static void gather_patches(const struct workbench *bench, const double *x)
{
    int64_t count = bench->taps * bench->pixel_count;
    for (int64_t channel = 0; channel < bench->channels; channel++, x += bench->input_pixels)
        for (int64_t i = 0; i < count; i++)
            bench->patches[channel * count + i] = bench->sources[i] == IN_PADDING ? 0 : x[bench->sources[i]];
}

static void scatter_patches(const struct workbench *bench, double *x)
{
    int64_t count = bench->taps * bench->pixel_count;
    for (int64_t channel = 0; channel < bench->channels; channel++, x += bench->input_pixels)
        for (int64_t i = 0; i < count; i++)
            if (bench->sources[i] != IN_PADDING)
                x[bench->sources[i]] += bench->patches[channel * count + i];
}

/* `index` counts the groups of all images. */
static void convolve_group(enum convolving kind, const struct workbench *bench, int64_t index, int64_t group)
{
    int64_t filters = bench->filters, depth = bench->channels * bench->taps, pixels = bench->pixel_count;
    double *x = bench->x + index * bench->channels * bench->input_pixels, *w = bench->w + group * filters * depth;
    double *y = bench->y + index * filters * bench->output_pixels + bench->first_pixel;
    size_t row_bytes = (size_t)pixels * sizeof(double);
    for (int64_t filter = 0; filter < filters; filter++)
        memcpy(bench->outputs + filter * pixels, y + filter * bench->output_pixels, row_bytes);
    if (kind == CONVOLVE_INTO_X) {
        memset(bench->patches, 0, (size_t)depth * row_bytes);
        multiply_add(depth, pixels, filters, transposed(w), plain(bench->outputs), bench->patches);
        scatter_patches(bench, x);
        return;
    }
    gather_patches(bench, x);
    if (kind == CONVOLVE_INTO_W) {
        multiply_add(filters, depth, pixels, plain(bench->outputs), transposed(bench->patches), w);
        return;
    }
    multiply_add(filters, pixels, depth, plain(w), plain(bench->patches), bench->outputs);
    for (int64_t filter = 0; filter < filters; filter++)
        memcpy(y + filter * bench->output_pixels, bench->outputs + filter * pixels, row_bytes);
}

static void add_scaled(double *sums, double scale, struct tensor tensor, const struct tensor *result)
{
    if (!tensor.type || scale == 0)
        return;
    TEMPORARY double *values = tensor_values(tensor_broadcast(tensor, result->sizes));
    for (int64_t i = 0, count = tensor_count(result); i < count; i++)
        sums[i] += scale * values[i];
}

static void finish(const struct convolution *convolution, double *sums)
{
    const struct tensor *result = convolution_result(convolution);
    int64_t count = tensor_count(result);
    for (int64_t i = 0; i < count; i++)
        sums[i] *= convolution->alpha;
    add_scaled(sums, convolution->beta, *result, result);
    add_scaled(sums, convolution->z_scale, convolution->z, result);
    add_scaled(sums, 1, convolution->bias, result);
    for (int64_t i = 0; convolution->has_relu && i < count; i++)
        sums[i] = sums[i] < 0 ? 0 : sums[i];
    tensor_write(*result, sums);
}

static double *values_unless_result(const struct tensor *tensor, const struct tensor *result)
{
    return tensor == result ? values_new(tensor_count(tensor)) : tensor_values(*tensor);
}

static void compute(const struct call *call)
{
    const struct convolution *convolution = (const struct convolution *)call;
    const struct tensor *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    const struct tensor *result = convolution_result(convolution);
    int64_t groups = x->sizes[1] / w->sizes[1], taps = pixels_of(w);
    int64_t most_pixels = (int64_t)min_u64(PIXELS_AT_ONCE, (uint64_t)pixels_of(y));
    TEMPORARY double *xs = values_unless_result(x, result);
    TEMPORARY double *ws = values_unless_result(w, result);
    TEMPORARY double *ys = values_unless_result(y, result);
    TEMPORARY double *patches = values_new(w->sizes[1] * taps * most_pixels);
    TEMPORARY double *outputs = values_new(w->sizes[0] / groups * most_pixels);
    int64_t *sources = must_have(calloc((size_t)(taps * most_pixels), sizeof *sources));
    struct workbench bench = {xs,      ws,           ys,           w->sizes[1], w->sizes[0] / groups,
                              taps,    pixels_of(x), pixels_of(y), 0,           0,
                              sources, patches,      outputs};
    for (; bench.first_pixel < bench.output_pixels; bench.first_pixel += most_pixels) {
        bench.pixel_count =
            (int64_t)min_u64((uint64_t)most_pixels, (uint64_t)(bench.output_pixels - bench.first_pixel));
        for (int64_t i = 0; i < taps * bench.pixel_count; i++)
            sources[i] = source_of(convolution, i / bench.pixel_count, bench.first_pixel + i % bench.pixel_count);
        for (int64_t index = 0; index < x->sizes[0] * groups; index++)
            convolve_group(convolution->kind, &bench, index, index % groups);
    }
    free(sources);
    finish(convolution, result == x ? xs : result == w ? ws : ys);
}

enum status convolution_submit(struct convolution *convolution, stream_handle stream)
{
    static const char *const ops[] = {"conv", "conv_dgrad", "conv_wgrad"}, *const results[] = {"y", "dx", "dw"};
    static const char *const keys[][3] = {
        {"pad_d", "stride_d", "dilation_d"}, {"pad_h", "stride_h", "dilation_h"}, {"pad_w", "stride_w", "dilation_w"}};
    struct call *call = &convolution->call;
    enum convolving kind = convolution->kind;
    *call = (struct call){"cudnn", ops[kind], .compute = compute};
    call->multiply_adds =
        (double)tensor_count(&convolution->y) * (double)tensor_count(&convolution->w) / (double)convolution->w.sizes[0];
    if (kind != CONVOLVE_INTO_X)
        call_reads(call, "x", convolution->x);
    if (kind != CONVOLVE_INTO_W)
        call_reads(call, "w", convolution->w);
    if (kind != CONVOLVE_INTO_Y)
        call_reads(call, "dy", convolution->y);
    (convolution->beta != 0 ? call_updates : call_writes)(call, results[kind], *convolution_result(convolution));
    if (convolution->z_scale != 0)
        call_reads(call, "z", convolution->z);
    call_reads(call, "bias", convolution->bias);
    for (int64_t rank = convolution->x.rank - 2, i = 0; i < rank; i++) {
        const char *const *names = keys[MAX_SPATIAL_RANK - rank + i];
        call_set(call, names[0], (double)convolution->padding[i]);
        call_set(call, names[1], (double)convolution->stride[i]);
        call_set(call, names[2], (double)convolution->dilation[i]);
    }
    call_set_text(call, "activation", convolution->has_relu ? "relu" : NULL);
    call_set_text(call, "math", convolution->math);
    return call_submit(call, sizeof *convolution, stream);
}
