/* The pools from which stream-ordered allocations come. */
#ifndef FRONTEND_EMULATE_CORE_POOLS_H
#define FRONTEND_EMULATE_CORE_POOLS_H

#include "frontend/emulate/core/memory.h"

/* The current pool serves allocations that name none. */
extern struct CUmemPoolHandle_st default_pool, *current_pool;

enum status pool_destroy(pool_handle pool);
enum status pool_allocate(void **pointer, size_t bytes, pool_handle pool, stream_handle stream);
enum status pool_release(void *pointer, stream_handle stream);

#endif
