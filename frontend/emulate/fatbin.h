/* Takes the code for one GPU out of the fat binary that nvcc puts into a program. */
#ifndef FRONTEND_EMULATE_FATBIN_H
#define FRONTEND_EMULATE_FATBIN_H

#include "frontend/emulate/jit.h"

struct gpu_code {
    struct code_file cubin;
    uint32_t virtual_sm; /* what __CUDA_ARCH__ was, divided by 10 */
};

/* The fat binary that `image` is or wraps, or NULL if it is something else. */
const void *fatbin_of_image(const void *image);

/* False if a file of this size starts as a fat binary, but is too short for it. */
bool fatbin_fits(const void *image, size_t bytes);

/* As the driver does, it prefers a cubin that runs on `target_sm`, and otherwise compiles PTX. Failing that, it takes
 * the nearest cubin that can be emulated. */
bool fatbin_extract(const void *fatbin, uint32_t target_sm, struct jit_options options, struct gpu_code *code,
                    struct error *error);

/* A cubin runs on GPUs of its own major version that are not older. */
static inline bool cubin_runs_on(uint32_t cubin_sm, uint32_t target_sm)
{
    return cubin_sm <= target_sm && cubin_sm / 10 == target_sm / 10;
}

#endif
