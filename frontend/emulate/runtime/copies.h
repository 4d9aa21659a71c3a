/* The cudaMemcpy and cudaMemset families. */
#ifndef FRONTEND_EMULATE_RUNTIME_COPIES_H
#define FRONTEND_EMULATE_RUNTIME_COPIES_H

#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/runtime/api.h"

enum status transfer_of_volume(const struct cudaMemcpy3DParms *volume, struct transfer *transfer);
enum status transfer_of_memset(const struct cudaMemsetParams *fill, struct transfer *transfer);

enum status submit_volume(const struct cudaMemcpy3DParms *volume, cudaStream_t stream, enum blocking blocking);

#endif
