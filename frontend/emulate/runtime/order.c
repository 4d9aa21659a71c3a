#include "frontend/emulate/runtime/order.h"

#include "frontend/emulate/runtime/device_printf.h"
#include "frontend/host/ranges.h"

static frontier all_work; /* since the host last waited for all */
static uint64_t wait_count;

static void check_memory(void)
{
    if (runtime.order.lacked_memory)
        must_have(NULL);
}

struct operation queue_next(struct queue *queue, enum operation_kind kind)
{
    struct operation operation = {kind, .range = ranges_now_open()};
    order_place(&runtime.order, queue, trace_writer_operation_count(runtime.writer), &operation);
    order_join(&runtime.order, &all_work, &queue->awaited);
    check_memory();
    return operation;
}

uint64_t host_wait_count(void)
{
    return wait_count;
}

void host_wait(const frontier *awaited)
{
    struct operation wait;
    struct error error;
    wait_count++;
    device_output_flush();
    bool has_to_wait = order_place_wait(&runtime.order, awaited, &wait);
    check_memory();
    wait.range = ranges_now_open();
    if (has_to_wait && !trace_writer_add_operation(runtime.writer, &wait, &error))
        runtime_stop("%s", error.message);
}

void host_wait_for_all(void)
{
    host_wait(&all_work);
    all_work.count = 0;
}
