#include "frontend/emulate/libraries/operators/sampler.h"

#include "frontend/emulate/libraries/operators/multiply.h"

#include <math.h>

/* Dense copies of one image's tensors. Results start as zeros. */
struct image {
    int64_t channels, height, width, points;
    double *x, *y, *x_gradient;
};

/* Each of the four pixels around the point has its share. */
static void sample_point(const struct image *image, int64_t index, const double *point, double *point_gradient)
{
    double half_width = (double)(image->width - 1) / 2, half_height = (double)(image->height - 1) / 2;
    double across = (point[0] + 1) * half_width, down = (point[1] + 1) * half_height;
    for (int corner = 0; corner < 4; corner++) {
        int right = corner % 2, below = corner / 2;
        double column = floor(across) + right, row = floor(down) + below;
        if (!(column >= 0 && column < (double)image->width && row >= 0 && row < (double)image->height))
            continue;
        double column_share = 1 - fabs(across - column), row_share = 1 - fabs(down - row);
        for (int64_t channel = 0; channel < image->channels; channel++) {
            int64_t pixel = (channel * image->height + (int64_t)row) * image->width + (int64_t)column;
            double *y = &image->y[channel * image->points + index];
            if (!image->x_gradient) {
                *y += image->x[pixel] * column_share * row_share;
                continue;
            }
            image->x_gradient[pixel] += *y * column_share * row_share;
            point_gradient[0] += *y * image->x[pixel] * row_share * (right ? half_width : -half_width);
            point_gradient[1] += *y * image->x[pixel] * column_share * (below ? half_height : -half_height);
        }
    }
}

static void sample(const struct call *call)
{
    const struct sampler *sampler = (const struct sampler *)call;
    const int64_t *sizes = sampler->x.sizes, points = sampler->y.sizes[2] * sampler->y.sizes[3];
    bool is_backward = sampler->x_gradient.type;
    for (int64_t batch = 0; batch < sizes[0]; batch++) {
        TEMPORARY double *x = tensor_values(tensor_at(sampler->x, batch));
        TEMPORARY double *y = is_backward ? tensor_values(tensor_at(sampler->y, batch)) : values_new(sizes[1] * points);
        TEMPORARY double *grid = tensor_values(tensor_at(sampler->grid, batch));
        TEMPORARY double *x_gradient = is_backward ? values_new(sizes[1] * sizes[2] * sizes[3]) : NULL;
        TEMPORARY double *grid_gradient = values_new(2 * points);
        struct image image = {sizes[1], sizes[2], sizes[3], points, x, y, x_gradient};
        for (int64_t i = 0; i < points; i++)
            sample_point(&image, i, &grid[2 * i], &grid_gradient[2 * i]);
        tensor_write(tensor_at(is_backward ? sampler->x_gradient : sampler->y, batch), is_backward ? x_gradient : y);
        tensor_write(tensor_at(sampler->grid_gradient, batch), grid_gradient);
    }
}

enum status sampler_submit(struct sampler *sampler, stream_handle stream)
{
    struct call *call = &sampler->call;
    bool is_backward = sampler->x_gradient.type;
    *call = (struct call){"cudnn", "elementwise", .compute = sample};
    call_reads(call, "x", sampler->x);
    call_reads(call, "grid", sampler->grid);
    (is_backward ? call_reads : call_writes)(call, is_backward ? "dy" : "y", sampler->y);
    call_writes(call, "dx", sampler->x_gradient);
    call_writes(call, "dgrid", sampler->grid_gradient);
    return call_submit(call, sizeof *sampler, stream);
}

static double coordinate(int64_t index, int64_t count)
{
    return count > 1 ? 2 * (double)index / (double)(count - 1) - 1 : 0;
}

static void map_grid(const struct call *call)
{
    const struct affine_grid *affine = (const struct affine_grid *)call;
    int64_t height = affine->grid.sizes[1], width = affine->grid.sizes[2], points = height * width;
    TEMPORARY double *unmapped = values_new(3 * points);
    for (int64_t i = 0; i < points; i++) {
        unmapped[3 * i] = coordinate(i % width, width);
        unmapped[3 * i + 1] = coordinate(i / width, height);
        unmapped[3 * i + 2] = 1;
    }
    for (int64_t batch = 0; batch < affine->grid.sizes[0]; batch++) {
        struct tensor map = tensor_at(affine->maps, batch), grid = tensor_at(affine->grid, batch);
        TEMPORARY double *given = tensor_values(affine->is_backward ? grid : map);
        TEMPORARY double *result = values_new(tensor_count(affine->is_backward ? &map : &grid));
        if (affine->is_backward)
            multiply_add(2, 3, points, transposed(given), plain(unmapped), result);
        else
            multiply_add(points, 2, 3, plain(unmapped), transposed(given), result);
        tensor_write(affine->is_backward ? map : grid, result);
    }
}

enum status affine_grid_submit(struct affine_grid *affine, stream_handle stream)
{
    struct call *call = &affine->call;
    *call = (struct call){"cudnn", "elementwise", .compute = map_grid};
    call_reads(call, "x", affine->is_backward ? affine->grid : affine->maps);
    call_writes(call, "y", affine->is_backward ? affine->maps : affine->grid);
    return call_submit(call, sizeof *affine, stream);
}
