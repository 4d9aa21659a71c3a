/* What a kernel needs of an SM. */
#ifndef FRONTEND_EMULATE_RUNTIME_FUNCTIONS_H
#define FRONTEND_EMULATE_RUNTIME_FUNCTIONS_H

#include "frontend/emulate/runtime/modules.h"

enum { DEFAULT_SHARED_BYTES = 48 * 1024, PORTABLE_CLUSTER_BLOCKS = 8 };

uint64_t function_max_dynamic_shared_bytes(const struct CUkern_st *function);
uint32_t function_max_cluster_blocks(const struct CUkern_st *function);

/* 0, with the cause, if not even one block fits. */
uint32_t function_blocks_per_sm(const struct CUkern_st *function, uint64_t threads, uint64_t dynamic_shared_bytes,
                                struct error *cause);

#endif
