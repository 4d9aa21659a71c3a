#include "frontend/emulate/core/graph_memory.h"

#include "common/hash_map.h"

#include <inttypes.h>

struct CUmemPoolHandle_st graph_pool = {.release_threshold_bytes = UINT64_MAX};

static HASH_MAP(uint64_t, bool) has_executable; /* by an allocation's address */

static bool has_node(graph_handle graph, enum work_kind kind, uint64_t address)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->work.kind == kind && graph->nodes.items[i]->work.memory.address == address)
            return true;
    return false;
}

enum status graph_memory_plan(struct graph_memory *memory)
{
    void *pointer;
    RETURN_IF_REFUSED(memory_allocate_from_pool(&pointer, memory->bytes, &graph_pool, true));
    return answer(&memory->address, (uintptr_t)pointer);
}

enum status graph_memory_check_free(graph_handle graph, uint64_t address)
{
    const struct allocation *found = memory_find(address);
    if (!found || !found->is_for_graph || found->address != address || has_node(graph, WORK_FREE, address))
        return refuse(STATUS_INVALID_VALUE, "0x%" PRIx64 " is not from a graph's node, or this graph frees it already",
                      address);
    return STATUS_OK;
}

enum status graph_memory_check_instantiation(graph_handle graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct work *work = &graph->nodes.items[i]->work;
        const bool *found = work->kind == WORK_ALLOCATE ? hash_map_find(&has_executable, &work->memory.address) : NULL;
        if (found && *found)
            return refuse(STATUS_NOT_SUPPORTED, "a graph that allocates has one executable at a time");
    }
    return STATUS_OK;
}

void graph_memory_note_executable(graph_handle copy, bool exists)
{
    for (size_t i = 0; i < copy->nodes.count; i++) {
        const struct work *work = &copy->nodes.items[i]->work;
        if (work->kind == WORK_ALLOCATE)
            *(bool *)must_have(hash_map_insert(&has_executable, &work->memory.address)) = exists;
    }
}

enum status graph_memory_prepare_launch(graph_handle graph, bool frees_on_launch)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct work *work = &graph->nodes.items[i]->work;
        if (work->kind != WORK_ALLOCATE && work->kind != WORK_FREE)
            continue;
        const struct allocation *found = memory_find(work->memory.address);
        if (!found)
            return refuse(STATUS_INVALID_VALUE, "the graph's memory went with its context");
        if (work->kind == WORK_FREE && !found->is_held && !has_node(graph, WORK_ALLOCATE, found->address))
            return refuse(STATUS_INVALID_VALUE, "the graph frees 0x%" PRIx64 ", which is not allocated now",
                          found->address);
        if (work->kind == WORK_ALLOCATE && found->is_held && !frees_on_launch)
            return refuse(STATUS_INVALID_VALUE, "what the last launch allocated must be freed first; or instantiate "
                                                "with cudaGraphInstantiateFlagAutoFreeOnLaunch");
        if (work->kind == WORK_ALLOCATE)
            memory_set_held(found->address, false);
    }
    return STATUS_OK;
}
