/* What a kernel needs of an SM. */
#ifndef FRONTEND_EMULATE_RUNTIME_FUNCTIONS_H
#define FRONTEND_EMULATE_RUNTIME_FUNCTIONS_H

#include "frontend/emulate/runtime/modules.h"

enum { DEFAULT_SHARED_BYTES = 48 * 1024, PORTABLE_CLUSTER_BLOCKS = 8 };

uint64_t function_max_dynamic_shared_bytes(const struct CUkern_st *function);
uint32_t function_max_cluster_blocks(const struct CUkern_st *function);
/* By its own wishes, or else the device's cache preference. */
int function_carveout_percent(const struct CUkern_st *function);

#endif
