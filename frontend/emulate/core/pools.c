#include "frontend/emulate/core/pools.h"

#include "frontend/emulate/core/capture.h"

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
    return memory_allocate_from_pool(pointer, bytes, pool, found->capture.graph);
}

enum status pool_release(void *pointer, stream_handle stream)
{
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(check_stream(found));
    return memory_release_in_stream(pointer, found->capture.graph);
}
