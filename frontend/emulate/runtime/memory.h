/* The program's allocations: device, pinned, registered and managed. */
#ifndef FRONTEND_EMULATE_RUNTIME_MEMORY_H
#define FRONTEND_EMULATE_RUNTIME_MEMORY_H

#include "frontend/emulate/runtime/modules.h"

/* Variables count as device memory, and what CUDA does not know as unregistered. */
enum cudaMemoryType memory_type(uint64_t address);

/* What a kernel's malloc and free do. 0 once the heap is full; false for an address that malloc did not give. */
uint64_t memory_heap_allocate(uint64_t bytes);
bool memory_heap_release(uint64_t address);

/* Stream-ordered allocations. What a graph allocates or frees stays, for all of its launches. */
cudaError_t memory_allocate_from_pool(void **pointer, size_t bytes, cudaMemPool_t pool, bool is_for_graph);
cudaError_t memory_release_in_stream(void *pointer, bool is_for_graph);

void memory_add_managed_variable(uint8_t *data, uint64_t bytes);
void memory_visit(memory_visitor *visit, void *context);
/* Changes with every allocation and release. */
uint64_t memory_layout_version(void);
void memory_release_all(void);

#endif
