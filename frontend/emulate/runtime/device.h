/* The one device that the program sees. */
#ifndef FRONTEND_EMULATE_RUNTIME_DEVICE_H
#define FRONTEND_EMULATE_RUNTIME_DEVICE_H

#include "frontend/emulate/runtime/runtime.h"

/* The same on every GPU that CUDA 13 serves. */
enum { MAX_BLOCK_Z = 64, MAX_GRID_X = INT32_MAX, MAX_GRID_YZ = 65535, TEXTURE_ALIGNMENT_BYTES = 512 };

size_t device_limit(enum cudaLimit limit);

#endif
