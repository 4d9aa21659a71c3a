// The Mandelbrot set is connected, so a square whose border has one escape time can be filled without computing it.
// Each block tests one square's border, then launches what it needs: a fill, four smaller tests, or every pixel.
#include "../lesson.cuh"

#include "../escape.cuh"

#ifndef SMALLEST
#define SMALLEST 32 // squares of this side are not split again
#endif

constexpr int FIRST_SIDE = 64, PATCH = 16, BORDER_THREADS = 128;
static_assert(SMALLEST >= PATCH, "a square holds at least one block of 16 x 16 pixels");

__global__ void every_pixel(int *picture, int left, int top)
{
    int column = left + thread_index(), row = top + blockIdx.y * blockDim.y + threadIdx.y;
    picture[row * SIDE + column] = escape_steps(column, row);
}

__global__ void fill(int *picture, int left, int top, int steps)
{
    picture[(top + blockIdx.y * blockDim.y + threadIdx.y) * SIDE + left + thread_index()] = steps;
}

__global__ void subdivide(int *picture, int left, int top, int side)
{
    left += blockIdx.x * side, top += blockIdx.y * side;
    int corner = escape_steps(left, top), differs = false;
    for (int i = threadIdx.x; i < 4 * side; i += BORDER_THREADS) {
        int along = i % side, edge = i / side % 2 * (side - 1);
        differs |=
            corner != (i < 2 * side ? escape_steps(left + along, top + edge) : escape_steps(left + edge, top + along));
    }
    differs = __syncthreads_or(differs);
    if (threadIdx.x > 0)
        return;
    dim3 patches(side / PATCH, side / PATCH), patch(PATCH, PATCH);
    if (!differs)
        fill<<<patches, patch>>>(picture, left, top, corner);
    else if (side > SMALLEST)
        subdivide<<<dim3(2, 2), BORDER_THREADS>>>(picture, left, top, side / 2);
    else
        every_pixel<<<patches, patch>>>(picture, left, top);
}

int main()
{
    std::vector<int> expected(SIDE * SIDE);
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
        expected[pixel] = escape_steps(pixel % SIDE, pixel / SIDE);
    DeviceArray<int> picture(SIDE * SIDE);
    auto run = [&](const char *name, auto launch) {
        picture.clear();
        float time_us = microseconds_of(launch);
        verify(name, picture.download(), expected);
        printf("%s: %.1f us\n", name, time_us);
    };
    run("flat", [&] { every_pixel<<<dim3(SIDE / PATCH, SIDE / PATCH), dim3(PATCH, PATCH)>>>(picture, 0, 0); });
    run("subdivided",
        [&] { subdivide<<<dim3(SIDE / FIRST_SIDE, SIDE / FIRST_SIDE), BORDER_THREADS>>>(picture, 0, 0, FIRST_SIDE); });
}
