/* The cuMemcpy and cuMemset families. */
#ifndef FRONTEND_EMULATE_DRIVER_COPIES_H
#define FRONTEND_EMULATE_DRIVER_COPIES_H

#include "frontend/emulate/driver/api.h"

/* The runtime's description of the same copy. */
enum status volume_of_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *volume);

#endif
