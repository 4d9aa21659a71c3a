/* The rules are those of the CUDA programming guide, on streams and the legacy default stream. */
#include "frontend/capture/streams.h"
#include "tests/support/test.h"

enum { CONTEXT = 1 };

static struct streams streams;
static uint32_t operation_count;

static struct ordered_stream *new_stream(enum stream_kind kind)
{
    return streams_find(&streams, streams.list.count, CONTEXT, kind);
}

static frontier *event(uint64_t key)
{
    return &streams_event(&streams, key)->recorded;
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
    order_place(&streams.order, streams_queue(&streams, stream), operation_count++, &operation);
    return bits_of(&operation);
}

static uint32_t wait_for_all(void)
{
    struct operation wait;
    frontier set = {0};
    streams_gather_context(&streams, CONTEXT, &set);
    operation_count += order_place_wait(&streams.order, &set, &wait);
    array_free(&set);
    return bits_of(&wait);
}

static void end_test(void)
{
    CU_ASSERT_FALSE(streams.order.lacked_memory);
    streams_free(&streams);
    streams = (struct streams){0};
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
    CU_ASSERT_EQUAL(launch_on(free_running), 0);
    end_test();
}

TEST(an_event_stands_for_the_work_before_it_even_through_an_idle_stream)
{
    struct ordered_stream *source = new_stream(STREAM_NON_BLOCKING), *idle = new_stream(STREAM_NON_BLOCKING);
    struct ordered_stream *last = new_stream(STREAM_NON_BLOCKING);
    launch_on(source);
    order_copy(&streams.order, event(0), &source->queue.awaited);
    launch_on(source);
    order_join(&streams.order, &idle->queue.awaited, event(0));
    order_copy(&streams.order, event(1), &idle->queue.awaited);
    order_join(&streams.order, &last->queue.awaited, event(1));
    CU_ASSERT_EQUAL(launch_on(last), 1 << 0);
    CU_ASSERT_EQUAL(last->queue.number, 2);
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

TEST(a_wait_for_an_event_does_not_come_after_its_streams_later_work)
{
    struct ordered_stream *busy = new_stream(STREAM_NON_BLOCKING);
    struct operation wait;
    launch_on(busy);
    order_copy(&streams.order, event(0), &busy->queue.awaited);
    launch_on(busy);
    CU_ASSERT(order_place_wait(&streams.order, event(0), &wait));
    CU_ASSERT_EQUAL(bits_of(&wait), 1 << 0);
    CU_ASSERT_NOT_EQUAL(wait.stream, busy->queue.number - 1);
    end_test();
}
