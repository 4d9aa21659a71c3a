// The Mandelbrot set's escape time, which two lessons draw.
#pragma once

#ifndef MAX_STEPS
#define MAX_STEPS 128
#endif

constexpr int SIDE = 512; // of the picture, in pixels

// Every rounding is spelt out, so that the CPU and the GPU agree on each pixel.
__host__ __device__ inline int escape_steps(int column, int row)
{
    float real = fmaf(column, 2.5f / SIDE, -2.0f), imaginary = fmaf(row, 2.5f / SIDE, -1.25f), x = 0, y = 0;
    int steps = 0;
    while (steps < MAX_STEPS && fmaf(x, x, y * y) < 4) {
        float next_x = fmaf(x, x, fmaf(-y, y, real));
        y = fmaf(x + x, y, imaginary);
        x = next_x;
        steps++;
    }
    return steps;
}
