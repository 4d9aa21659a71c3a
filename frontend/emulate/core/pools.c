#include "frontend/emulate/core/pools.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/graph_memory.h"
#include "frontend/emulate/core/submit.h"

struct CUmemPoolHandle_st default_pool, *current_pool = &default_pool;

enum status pool_destroy(pool_handle pool)
{
    if (!pool || pool == &default_pool)
        return refuse(STATUS_INVALID_VALUE, "only a pool from cudaMemPoolCreate can be destroyed");
    current_pool = current_pool == pool ? &default_pool : current_pool;
    return STATUS_OK;
}

/* A stream-ordered call joins its stream's capture, and must not disturb any other. */
static enum status check_stream(struct CUstream_st *stream)
{
    if (!stream)
        return STATUS_INVALID_HANDLE;
    if (stream->capture.graph)
        return capture_check_intact(stream->capture.graph);
    RETURN_IF_REFUSED(capture_check_stream(stream));
    return capture_check_unsafe_call();
}

enum status pool_allocate(void **pointer, size_t bytes, pool_handle pool, stream_handle stream)
{
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_stream(found));
    if (!pool)
        return refuse_null();
    if (pool->max_bytes && bytes > pool->max_bytes - pool->used_bytes)
        return refuse(STATUS_OUT_OF_MEMORY, "the pool has no room for %zu B more within its maxSize", bytes);
    pool->reserved_bytes = pool_reserved_bytes(pool);
    if (!found->capture.graph || !bytes || !pointer)
        return memory_allocate_from_pool(pointer, bytes, pool, false);
    struct work work = {WORK_ALLOCATE, .memory.bytes = bytes};
    RETURN_IF_REFUSED(graph_memory_plan(&work.memory));
    *pointer = as_pointer(work.memory.address);
    return work_submit(stream, &work);
}

enum status pool_release(void *pointer, stream_handle stream)
{
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_stream(found));
    if (!found->capture.graph || !pointer)
        return memory_release_in_stream(pointer);
    RETURN_IF_REFUSED(graph_memory_check_free(found->capture.graph, (uintptr_t)pointer));
    return work_submit(stream, &(struct work){WORK_FREE, .memory.address = (uintptr_t)pointer});
}

void pool_trim(pool_handle pool, uint64_t kept_bytes)
{
    uint64_t needed_bytes = max_u64(pool->used_bytes, min_u64(kept_bytes, pool->reserved_bytes));
    pool->reserved_bytes = round_up(needed_bytes, POOL_CHUNK_BYTES);
}

uint64_t pool_reserved_bytes(pool_handle pool)
{
    if (pool->wait_count != host_wait_count())
        pool_trim(pool, pool->release_threshold_bytes);
    return pool->reserved_bytes;
}
