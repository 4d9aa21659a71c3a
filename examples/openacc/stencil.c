/* A stencil in OpenACC: with the compiler's own choice of threads, then with the programmer's. */
#include "stencil.h"

#include <stdio.h>
#include <string.h>

#ifndef _OPENACC /* the loops then run on the CPU */
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif

static float heat[SIDE * SIDE], smoothed[SIDE * SIDE], expected[SIDE * SIDE];

static void as_it_comes(float *restrict out, const float *restrict in)
{
#pragma acc parallel loop collapse(2) copyin(in [0:SIDE * SIDE]) copy(out [0:SIDE * SIDE])
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++)
            out[y * SIDE + x] = MEAN_AROUND(in, y * SIDE + x);
}

/* A gang is a block, and a vector lane a thread. */
static void gang_per_row(float *restrict out, const float *restrict in)
{
#pragma acc parallel loop gang num_gangs(SIDE - 2) vector_length(128) copyin(in [0:SIDE * SIDE]) \
    copy(out [0:SIDE * SIDE])
    for (int y = 1; y < SIDE - 1; y++) {
#pragma acc loop vector
        for (int x = 1; x < SIDE - 1; x++)
            out[y * SIDE + x] = MEAN_AROUND(in, y * SIDE + x);
    }
}

static int count_wrong(const char *name, void (*smooth)(float *, const float *))
{
    int wrong = 0;
    memset(smoothed, 0, sizeof smoothed);
    smooth(smoothed, heat);
    for (int at = 0; at < SIDE * SIDE; at++)
        wrong += smoothed[at] != expected[at];
    printf("%s: %s\n", name, wrong ? "WRONG" : "correct");
    return wrong;
}

int main(void)
{
    prepare(heat, expected);
    return count_wrong("as_it_comes", as_it_comes) || count_wrong("gang_per_row", gang_per_row);
}
