/* Takes the code for one GPU out of the fat binary that nvcc puts into a program. */
#ifndef FRONTEND_EMULATE_FATBIN_H
#define FRONTEND_EMULATE_FATBIN_H

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct gpu_code {
    void *cubin; /* to be freed */
    size_t bytes;
    uint32_t virtual_sm; /* what __CUDA_ARCH__ was, divided by 10 */
};

/* As the driver does, it prefers a cubin that runs on `target_sm`, and otherwise compiles PTX. Failing that, it takes
 * the nearest cubin that can be emulated. */
bool fatbin_extract(const void *fatbin, uint32_t target_sm, struct gpu_code *code, struct error *error);

#endif
