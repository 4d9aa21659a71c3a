/* One Jacobi step of heat flow, for both programs. */
#ifndef STENCIL_H
#define STENCIL_H

enum { SIDE = 1024 };

#define MEAN_AROUND(grid, at) (((grid)[(at)-1] + (grid)[(at) + 1] + (grid)[(at)-SIDE] + (grid)[(at) + SIDE]) / 4)

/* Whole numbers, so that the means are exact. */
static inline void prepare(float *heat, float *expected)
{
    for (int at = 0; at < SIDE * SIDE; at++)
        heat[at] = (float)(at * 7 % 101);
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            expected[y * SIDE + x] = MEAN_AROUND(heat, y * SIDE + x);
}

#endif
