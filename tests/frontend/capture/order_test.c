/* The rules are those of the CUDA programming guide, on streams and the legacy default stream. */
#include "frontend/capture/order.h"
#include "tests/support/test.h"

enum { CONTEXT = 1 };

static struct order order;
static uint32_t operation_count;

static struct ordered_stream *new_stream(enum stream_kind kind)
{
    return order_stream(&order, order.streams.count, CONTEXT, kind);
}

static uint32_t bits_of(const struct operation *operation)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < operation->dependence_count; i++)
        bits |= 1U << operation->dependences[i];
    return bits;
}

/* Both return a bit for each dependence. */
static uint32_t launch_on(struct ordered_stream *stream)
{
    struct operation operation;
    order_place(&order, stream, operation_count++, &operation);
    return bits_of(&operation);
}

static uint32_t wait_for_all(void)
{
    struct operation wait;
    milestones set = {0};
    order_gather_context(&order, CONTEXT, &set);
    operation_count += order_place_wait(&order, &set, &wait);
    array_free(&set);
    return bits_of(&wait);
}

static void end_test(void)
{
    CU_ASSERT_FALSE(order.lacked_memory);
    order_free(&order);
    order = (struct order){0};
    operation_count = 0;
}

TEST(the_legacy_stream_orders_blocking_streams_only)
{
    struct ordered_stream *legacy = new_stream(STREAM_LEGACY), *free_running = new_stream(STREAM_NON_BLOCKING);
    struct ordered_stream *first = new_stream(STREAM_BLOCKING), *second = new_stream(STREAM_BLOCKING);
    CU_ASSERT_EQUAL(launch_on(first), 0);
    CU_ASSERT_EQUAL(launch_on(second), 0);
    CU_ASSERT_EQUAL(launch_on(free_running), 0);
    CU_ASSERT_EQUAL(launch_on(legacy), 1 << 0 | 1 << 1);
    CU_ASSERT_EQUAL(launch_on(first), 1 << 3);
    CU_ASSERT_EQUAL(launch_on(first), 0);
    CU_ASSERT_EQUAL(launch_on(free_running), 0);
    end_test();
}

TEST(an_event_stands_for_the_work_before_it_even_through_an_idle_stream)
{
    static const char events[2];
    struct ordered_stream *source = new_stream(STREAM_NON_BLOCKING), *idle = new_stream(STREAM_NON_BLOCKING);
    struct ordered_stream *last = new_stream(STREAM_NON_BLOCKING);
    launch_on(source);
    order_gather(&order, source, order_event(&order, &events[0]));
    launch_on(source);
    order_merge(&order, &idle->awaited, order_event(&order, &events[0]));
    order_gather(&order, idle, order_event(&order, &events[1]));
    order_merge(&order, &last->awaited, order_event(&order, &events[1]));
    CU_ASSERT_EQUAL(launch_on(last), 1 << 0);
    CU_ASSERT_EQUAL(last->number, 1);
    end_test();
}

TEST(the_host_waits_for_each_operation_once)
{
    struct ordered_stream *legacy = new_stream(STREAM_LEGACY), *other = new_stream(STREAM_BLOCKING);
    launch_on(other);
    launch_on(other);
    CU_ASSERT_EQUAL(wait_for_all(), 1 << 1);
    CU_ASSERT_EQUAL(wait_for_all(), 0);
    CU_ASSERT_EQUAL(launch_on(legacy), 0);
    CU_ASSERT_EQUAL(wait_for_all(), 1 << 3);
    end_test();
}
