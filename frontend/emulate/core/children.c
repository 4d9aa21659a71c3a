#include "frontend/emulate/core/children.h"

#include "frontend/emulate/core/launch.h"
#include "frontend/emulate/core/launch_check.h"
#include "frontend/emulate/core/modules.h"

#include <inttypes.h>
#include <string.h>

/* The handles of cudaStreamTailLaunch and cudaStreamFireAndForget, and the first of those that kernels create. */
enum { TAIL_STREAM = 3, FIRE_AND_FORGET_STREAM = 4, FIRST_CREATED_STREAM = 16 };
enum { MAX_NESTING = 4096, MAX_WAITING_CHILDREN = 1 << 20 };

struct child {
    struct launch_request request;
    uint64_t buffer; /* where the parent writes the parameters */
    uint64_t stream;
    struct dimensions block; /* of the thread that launched it: each block has a default stream of its own */
    struct queue queue;
};

typedef ARRAY(struct child) child_list;

static child_list prepared, launched;

static struct dimensions dimensions_at(const struct system_call *call, unsigned first)
{
    return (struct dimensions){call->arguments[first], call->arguments[first + 1], call->arguments[first + 2]};
}

/* The arguments are the kernel, the grid, the block and the dynamic shared bytes. */
bool child_prepare(struct system_call *call, struct error *error)
{
    const struct machine_kernel *kernel = machine_kernel_at(core.machine, wide_argument(call, 0));
    struct CUkern_st *function = kernel ? function_of_kernel(kernel) : NULL;
    if (!function)
        return fail(error, "a launch from the device names 0x%" PRIx64 ", which is none of the program's kernels",
                    wide_argument(call, 0));
    struct child child = {.request = launch_of_block(function, 0, call->arguments[8])};
    child.request.grid = dimensions_at(call, 2);
    child.request.block = dimensions_at(call, 5);
    if (launch_check(&child.request, error))
        return false;
    call->result = child.buffer = machine_allocate(core.machine, launch_parameter_bytes(&child.request) + 1);
    return (child.buffer && array_push(&prepared, child)) || fail_out_of_memory(error);
}

bool child_launch(struct system_call *call, struct error *error)
{
    size_t index = 0;
    while (index < prepared.count && prepared.items[index].buffer != wide_argument(call, 0))
        index++;
    if (index == prepared.count)
        return fail(error,
                    "a launch from the device has a parameter buffer that cudaGetParameterBufferV2 did not give");
    if (launched.count == MAX_WAITING_CHILDREN)
        return fail(error, "it launches over %d kernels, which is more than a trace holds", MAX_WAITING_CHILDREN);
    struct child child = prepared.items[index];
    prepared.items[index] = prepared.items[--prepared.count];
    size_t bytes = launch_parameter_bytes(&child.request);
    child.request.parameters =
        memcpy(must_have(malloc(bytes + 1)), machine_find_region(core.machine, child.buffer)->data, bytes);
    machine_release(core.machine, child.buffer);
    child.stream = wide_argument(call, 2);
    child.block = call->block;
    must_push(&launched, child);
    return true;
}

bool child_create_stream(struct system_call *call, struct error *error)
{
    static uint64_t next_handle = FIRST_CREATED_STREAM;
    uint64_t bytes_left = 0;
    uint8_t *place = machine_resolve(core.machine, wide_argument(call, 0), &bytes_left);
    if (!place || bytes_left < sizeof next_handle)
        return fail(error, "cudaStreamCreateWithFlags cannot write to 0x%" PRIx64, wide_argument(call, 0));
    memcpy(place, &next_handle, sizeof next_handle);
    next_handle++;
    return true;
}

/* A stream's queue is kept by its first child. */
static struct queue *queue_of(struct child *children, size_t index)
{
    struct child *child = &children[index];
    for (struct child *other = children; child->stream != FIRE_AND_FORGET_STREAM && other < child; other++)
        if (other->stream == child->stream &&
            (child->stream >= FIRST_CREATED_STREAM || !memcmp(&other->block, &child->block, sizeof child->block)))
            return &other->queue;
    return &child->queue;
}

static void run_child(struct queue *queue, struct child *child, uint32_t parent)
{
    children_run(queue, launch_run(queue, &child->request, parent));
    free(child->request.parameters);
}

void children_run(struct queue *queue, uint32_t parent)
{
    static unsigned nesting;
    child_list children = launched;
    launched = (child_list){0};
    if (++nesting > MAX_NESTING)
        core_stop("kernels launch each other from the device more than %d deep; check what ends the recursion",
                  MAX_NESTING);
    for (size_t i = 0; i < children.count; i++)
        if (children.items[i].stream != TAIL_STREAM)
            run_child(queue_of(children.items, i), &children.items[i], parent);
    for (size_t i = 0; i < children.count; i++) {
        order_join(&core.order, &queue->awaited, &children.items[i].queue.awaited);
        array_free(&children.items[i].queue.awaited);
    }
    for (size_t i = 0; i < children.count; i++)
        if (children.items[i].stream == TAIL_STREAM)
            run_child(queue, &children.items[i], parent);
    array_free(&children);
    nesting--;
}
