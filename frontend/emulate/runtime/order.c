#include "frontend/emulate/runtime/order.h"

#include "frontend/emulate/runtime/device_printf.h"
#include "frontend/emulate/runtime/failure.h"
#include "frontend/host/ranges.h"

static frontier all_work; /* since the host last waited for all */
static uint64_t wait_count;
static ARRAY(double) call_times_us; /* of each operation, on the clock of runtime_host_time_us */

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
    while (call_times_us.count <= trace_writer_operation_count(runtime.writer))
        must_push(&call_times_us, runtime_host_time_us());
    return operation;
}

double host_time_since_us(uint32_t operation)
{
    return runtime_host_time_us() - call_times_us.items[operation];
}

uint64_t host_wait_count(void)
{
    return wait_count;
}

cudaError_t host_wait(const frontier *awaited)
{
    struct operation wait;
    struct error error;
    wait_count++;
    device_output_flush();
    RETURN_IF_REFUSED(failure_reveal());
    bool has_to_wait = order_place_wait(&runtime.order, awaited, &wait);
    check_memory();
    wait.range = ranges_now_open();
    if (has_to_wait && !trace_writer_add_operation(runtime.writer, &wait, &error))
        runtime_stop("%s", error.message);
    return cudaSuccess;
}

cudaError_t host_wait_for_all(void)
{
    RETURN_IF_REFUSED(host_wait(&all_work));
    all_work.count = 0;
    return cudaSuccess;
}
