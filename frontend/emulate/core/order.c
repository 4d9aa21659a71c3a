#include "frontend/emulate/core/order.h"

#include "frontend/emulate/core/failure.h"
#include "frontend/host/marks.h"
#include "frontend/host/ranges.h"

static frontier all_work; /* since the host last waited for all */
static uint64_t wait_count;
static ARRAY(double) call_times_us; /* of each operation, on the clock of core.host_time_us */
static const struct marks *replayed_marks;

struct marks marks_now(void)
{
    bool has_replayed = replayed_marks && (replayed_marks->operator_name || replayed_marks->module);
    return has_replayed ? *replayed_marks : (struct marks){marks_operator(), marks_module()};
}

void marks_replay(const struct marks *captured)
{
    replayed_marks = captured;
}

static void check_memory(void)
{
    if (core.order.lacked_memory)
        must_have(NULL);
}

struct operation queue_next(struct queue *queue, enum operation_kind kind)
{
    struct marks marks = marks_now();
    struct operation operation = {kind, .range = ranges_now_open(), .operator_name = marks.operator_name,
                                  .module = marks.module};
    order_place(&core.order, queue, trace_writer_operation_count(core.writer), &operation);
    order_join(&core.order, &all_work, &queue->awaited);
    check_memory();
    while (call_times_us.count <= trace_writer_operation_count(core.writer))
        must_push(&call_times_us, core.host_time_us);
    return operation;
}

double host_time_since_us(uint32_t operation)
{
    return core.host_time_us - call_times_us.items[operation];
}

uint64_t host_wait_count(void)
{
    return wait_count;
}

enum status host_wait(const frontier *awaited)
{
    struct operation wait;
    struct error error;
    wait_count++;
    device_output_flush();
    RETURN_IF_REFUSED(failure_reveal());
    bool has_to_wait = order_place_wait(&core.order, awaited, &wait);
    check_memory();
    wait.range = ranges_now_open();
    if (has_to_wait && !trace_writer_add_operation(core.writer, &wait, &error))
        core_stop("%s", error.message);
    return STATUS_OK;
}

enum status host_wait_for_all(void)
{
    RETURN_IF_REFUSED(host_wait(&all_work));
    all_work.count = 0;
    return STATUS_OK;
}
