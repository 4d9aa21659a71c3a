/* The pools from which stream-ordered allocations come, in streams and in graphs. */
#ifndef FRONTEND_EMULATE_CORE_POOLS_H
#define FRONTEND_EMULATE_CORE_POOLS_H

#include "frontend/emulate/core/memory.h"

/* The current pool serves allocations that name none. */
extern struct CUmemPoolHandle_st default_pool, *current_pool;

enum status pool_destroy(pool_handle pool);
/* In a stream that is capturing, these add a node. */
enum status pool_allocate(void **pointer, size_t bytes, pool_handle pool, stream_handle stream);
enum status pool_release(void *pointer, stream_handle stream);

/* A pool keeps what is freed. It gives back all beyond its threshold when the host next waits, or when it is trimmed.
 */
uint64_t pool_reserved_bytes(pool_handle pool);
void pool_trim(pool_handle pool, uint64_t kept_bytes);

#endif
