/* The program's allocations: device, pinned, registered and managed. */
#ifndef FRONTEND_EMULATE_CORE_MEMORY_H
#define FRONTEND_EMULATE_CORE_MEMORY_H

#include "frontend/emulate/core/contexts.h"
#include "frontend/emulate/core/work.h"

enum allocation_kind {
    ALLOCATION_DEVICE,
    ALLOCATION_HEAP,
    ALLOCATION_MANAGED,
    ALLOCATION_PINNED,
    ALLOCATION_REGISTERED,
    ALLOCATION_MANAGED_VARIABLE,
    ALLOCATION_KIND_COUNT
};

enum memory_type { MEMORY_UNREGISTERED, MEMORY_HOST, MEMORY_DEVICE, MEMORY_MANAGED };
enum attachment { ATTACH_GLOBAL = 1, ATTACH_HOST = 2 };
enum host_memory_flag { HOST_PORTABLE = 1, HOST_MAPPED = 2, HOST_IO_MEMORY = 4, HOST_READ_ONLY = 8 };

enum { POOL_CHUNK_BYTES = 32 << 20 }; /* a pool reserves memory in these */

/* A pool is never freed, since its allocations may outlive it. */
struct CUmemPoolHandle_st {
    uint64_t max_bytes; /* 0 for no limit */
    uint64_t used_bytes, most_used_bytes, reserved_bytes, most_reserved_bytes, release_threshold_bytes;
    uint64_t wait_count;   /* of the host, when the pool last changed */
    bool forbids_reuse[4]; /* by the numbers of CUDA's three attributes, which start at 1 */
};

struct allocation {
    uint64_t address, bytes;
    enum allocation_kind kind;
    unsigned flags;
    pool_handle pool; /* NULL unless it is stream-ordered */
    bool is_for_graph;
    bool is_held; /* it takes room on the card; a graph's allocation does so only for a time */
    context_handle context;
    uint64_t number; /* no two allocations of a run have the same */
};

/* The one that holds the address, or NULL. Variables are in none. */
const struct allocation *memory_find(uint64_t address);

/* Whether any allocation overlaps these addresses. */
bool memory_is_known_at(uint64_t address, uint64_t bytes);

/* Variables count as device memory, and what CUDA does not know as unregistered. */
enum memory_type memory_type(uint64_t address);

uint64_t memory_free_bytes(void);
enum status memory_check_room(uint64_t bytes);
/* For the card's memory that lies in no allocation. Negative bytes are given back. */
void memory_count_taken(int64_t bytes);

enum status memory_allocate(void **pointer, size_t bytes, enum allocation_kind kind, unsigned flags);
enum status memory_allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height);
enum status memory_allocate_managed(void **pointer, size_t bytes, unsigned flags);
/* Takes the kinds from `first` to `last`. `giver` names the call that allocates those, for the refusal of any other. */
enum status memory_release(void *pointer, enum allocation_kind first, enum allocation_kind last, const char *giver);

enum status memory_register(void *pointer, size_t bytes, unsigned flags);
enum status memory_unregister(void *pointer);
enum status memory_host_flags(unsigned *flags, void *pointer);

/* What a kernel's malloc and free do. 0 once the heap is full; false for an address that malloc did not give. */
uint64_t memory_heap_allocate(uint64_t bytes);
bool memory_heap_release(uint64_t address);

/* Stream-ordered allocations. One for a graph is not held yet, and keeps its address when it is freed. */
enum status memory_allocate_from_pool(void **pointer, size_t bytes, pool_handle pool, bool is_for_graph);
enum status memory_release_in_stream(void *pointer);
void memory_set_held(uint64_t address, bool is_held);

void memory_add_managed_variable(uint8_t *data, uint64_t bytes);
/* All that belongs to the context. */
void memory_release_all(context_handle context);

#endif
