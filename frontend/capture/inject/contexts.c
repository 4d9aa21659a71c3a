/* The driver frees what is allocated here along with its context, whose number it never gives again. */
#include "frontend/capture/inject/contexts.h"

#include "frontend/capture/inject/recording.h"

/* 64 MiB in all. About eight of an H100's resident warps share a ring. */
enum { RING_COUNT = 1024, RING_BYTES = 64 << 10 };

static ARRAY(struct context *) contexts;

bool context_reset_rings(struct context *context, CUstream stream, struct error *error)
{
    const struct ring_layout *layout = &context->rings.layout;
    rings_reset(&context->rings);
    return driver_did(cuda.cuMemsetD8Async(layout->cursors_address, 0, ring_cursors_bytes(layout), stream),
                      "clear the rings", error) &&
           driver_did(cuda.cuStreamSynchronize(stream), "clear the rings", error);
}

static bool allocate_rings(struct rings *rings, struct error *error)
{
    CUdeviceptr cursors = 0, mapped = 0;
    void *memory = NULL;
    rings->layout = (struct ring_layout){RING_COUNT, .bytes = RING_BYTES};
    bool is_done =
        driver_did(cuda.cuMemAlloc(&cursors, ring_cursors_bytes(&rings->layout)), "allocate GPU memory", error) &&
        driver_did(cuda.cuMemHostAlloc(&memory, ring_memory_bytes(&rings->layout), CU_MEMHOSTALLOC_DEVICEMAP),
                   "pin memory for the records", error) &&
        driver_did(cuda.cuMemHostGetDevicePointer(&mapped, memory, 0), "map memory for the records", error);
    rings->layout.cursors_address = cursors;
    rings->layout.rings_address = mapped;
    rings->memory = memory;
    return is_done;
}

bool context_make_empty_graph(struct context *context, struct error *error)
{
    CUgraph graph = NULL;
    if (context->empty_graph)
        return true;
    bool is_done = driver_did(cuda.cuGraphCreate(&graph, 0), "make a graph", error) &&
                   driver_did(cuda.cuGraphInstantiateWithFlags(&context->empty_graph, graph, 0), "make a graph", error);
    if (graph)
        cuda.cuGraphDestroy(graph);
    return is_done;
}

struct context *context_current(CUstream stream, struct error *error)
{
    uint64_t id = recording_context(NULL);
    for (size_t i = 0; i < contexts.count; i++)
        if (contexts.items[i]->id == id)
            return contexts.items[i];
    struct context *context = calloc(1, sizeof *context);
    if ((context || fail_out_of_memory(error)) && allocate_rings(&context->rings, error) &&
        context_reset_rings(context, stream, error) && (array_push(&contexts, context) || fail_out_of_memory(error))) {
        context->id = id;
        return context;
    }
    free(context);
    return NULL;
}
