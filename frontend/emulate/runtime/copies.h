/* The cudaMemcpy and cudaMemset families. */
#ifndef FRONTEND_EMULATE_RUNTIME_COPIES_H
#define FRONTEND_EMULATE_RUNTIME_COPIES_H

#include "frontend/emulate/core/work.h"
#include "frontend/emulate/runtime/api.h"

enum status transfer_of_volume(const struct cudaMemcpy3DParms *volume, struct transfer *transfer);

#endif
